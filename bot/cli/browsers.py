"""`groundwork browsers`: who can answer with one click, and taking that away."""

import argparse

from bot.cli.output import json_option, print_json, print_table, show
from bot.model.wording import day
from bot.workflow.home.app import open_app
from bot.workflow.pages.enrolment import all_browsers, revoke_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--revoke", metavar="WHICH", help="a browser's number, or a member's address for all theirs"
    )
    json_option(parser)


def run_command(options: argparse.Namespace) -> None:
    is_revoking = options.revoke is not None
    with open_app() as app:
        browsers = revoke_named(app, options.revoke) if is_revoking else all_browsers(app)
    if options.json:
        for browser in browsers:
            print_json(browser.model_dump(exclude={"hash"}))
    elif is_revoking:
        for browser in browsers:
            show(f"Revoked {browser.id}: {browser.agent}, of {browser.member}.")
    elif browsers:
        rows = [(b.id, b.member, b.agent, day(b.enrolled_at), day(b.expires_at)) for b in browsers]
        print_table(("Number", "Member", "Browser", "Enrolled", "Until"), rows)
    else:
        show("No browser is enrolled.")
