"""`init` and `login`."""

import argparse
import os
import sys
from collections.abc import Iterator
from getpass import getpass
from pathlib import Path
from typing import Any

from bot.cli.output import show
from bot.mail.oauth import sign_in
from bot.mail.ports import MailError
from bot.model.errors import UserError
from bot.workflow.home.settings import TRIAL_ADDRESS, checked_settings, home_folder, load_settings
from bot.workflow.operations.first_settings import refuse_to_overwrite, variable_for, write_settings

_PROVIDERS = ("gmail", "microsoft", "imap", "maildir")
_ROUTES = ("graph", "imap")
_FLAGS = {
    "address": "the bot's own mail address",
    "imap-host": "the IMAP server",
    "smtp-host": "the SMTP server (default: the IMAP server)",
    "username": "the login (default: the address)",
    "ca-file": "a PEM file of certificates to trust",
    "trusted-authserv-id": "the name in your server's Authentication-Results; `doctor` shows it",
    "tenant": "Microsoft's directory (tenant) ID",
    "client-id": "the OAuth client's ID",
    "authority": "another sign-in host, such as a national cloud's",
    "graph-url": "another host for Microsoft Graph, such as a national cloud's",
    "operator": "who is told of faults (default: each project's lead)",
    "public-url": "where members reach the pages, for one-click approval",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "At a terminal, with no --address, it asks. No flag takes a secret, since others can see flags."
    )
    add = parser.add_argument
    add("--provider", choices=_PROVIDERS, help="default: imap with --imap-host, else maildir")
    add("--transport", choices=_ROUTES, help="Microsoft: graph (the default), or imap for IMAP and SMTP")
    for name, words in _FLAGS.items():
        add(f"--{name}", help=words)
    for name, usual in (("imap", 993), ("smtp", 587)):
        add(f"--{name}-port", type=int, help=f"default: {usual}")
    add("--delegated", action="store_true", help="Microsoft: a person signs in; there is no secret")
    add("--secret-stdin", action="store_true", help="read the password or client secret from standard input")


def run_command(options: argparse.Namespace) -> None:
    home = home_folder()
    refuse_to_overwrite(home)
    asks = not options.address
    if asks and (options.secret_stdin or not sys.stdin.isatty()):
        raise UserError(
            "there is no terminal to ask at: give --address and the other flags in `groundwork init --help`"
        )
    try:
        if asks:
            _ask(options)
        values = _values(options)
        wanted = _secrets(values, options.delegated)
        missing = [place for place in wanted if not os.environ.get(variable_for(*place))]
        secret = _read_secret(missing[0][1], options, asks) if missing else ""
    except EOFError:
        raise UserError("the answers ended early, and nothing was written") from None
    for section, key in wanted:
        values.setdefault(section, {})[key] = secret if secret and (section, key) in missing else None
    path = write_settings(home, values)
    show(f"Wrote {path}. What is left to do:\n")
    for number, step in enumerate(_left_to_do(values, wanted, options.delegated), 1):
        show(f"{number}. {step}")


def login_command(options: argparse.Namespace) -> None:
    home = home_folder()
    try:
        sign_in(load_settings(home), home, lambda words: print(words, flush=True))
    except MailError as error:
        raise UserError(str(error)) from None


def _ask(options: argparse.Namespace) -> None:
    def ask(name: str, question: str, default: str = "", needed: bool = False) -> None:
        while not getattr(options, name):
            answer = input(f"{question}{f' [{default}]' if default else ''}: ").strip() or default
            host, _, port = answer.partition(":")
            if name.endswith("_host") and port.isdecimal():
                answer = host
                setattr(options, name.replace("host", "port"), int(port))
            if answer and (problem := _problem_with(name, answer)):
                show(f"  {problem}")
            elif answer or not needed:
                setattr(options, name, answer)
                return

    ask("address", "The bot's own mail address", needed=True)
    while options.provider not in _PROVIDERS:
        options.provider = _choice("Where is its mailbox? gmail, microsoft, imap, or maildir for a trial")
    if options.provider == "imap":
        ask("imap_host", "IMAP server (host, or host:port)", needed=True)
        ask("smtp_host", "SMTP server", options.imap_host)
        ask("username", "Login", options.address)
    elif options.provider == "gmail":
        ask("client_id", "OAuth client ID (empty to use an app password)")
    elif options.provider == "microsoft":
        while options.transport not in _ROUTES:
            question = "By which route? graph works with SMTP turned off; imap needs it on [graph]"
            options.transport = _choice(question) or "graph"
        ask("tenant", "Directory (tenant) ID", needed=True)
        ask("client_id", "Application (client) ID", needed=True)
        if not options.delegated:
            options.delegated = _choice("App-only, with a client secret? [Y/n]").startswith("n")
    ask("operator", "Who is told of faults (empty for each project's lead)")
    ask("public_url", "Public https:// address for one-click approval (empty to approve by reply)")


def _choice(question: str) -> str:
    return input(f"{question}: ").strip().lower()


def _problem_with(name: str, answer: str) -> str:
    """Checked at once, so that one slip does not cost every other answer."""
    server = {"host": answer, "password": "to come"}
    alone: dict[str, dict[str, Any]] = {
        "imap_host": {"imap": server},
        "smtp_host": {"smtp": server},
        "public_url": {"web": {name: answer}},
    }
    try:
        values = alone.get(name, {name: answer} if name in ("address", "operator") else {})
        checked_settings({"address": TRIAL_ADDRESS} | values, "Not taken")
    except UserError as error:
        return str(error)
    return ""


def _values(options: argparse.Namespace) -> dict[str, Any]:
    by_flags = "microsoft" if options.transport == "graph" else "imap" if options.imap_host else "maildir"
    provider = options.provider or by_flags
    if provider == "imap" and not options.imap_host:
        raise UserError("--provider imap needs --imap-host")
    if provider == "microsoft" and not (options.client_id and options.tenant):
        raise UserError("--provider microsoft needs --tenant and --client-id; see deploy/microsoft-365.md")
    names_a_server = any(
        (options.imap_host, options.smtp_host, options.imap_port, options.smtp_port, options.username)
    )
    usual = "graph" if provider == "microsoft" and not names_a_server else None
    transport = options.transport or usual
    ca_file = options.ca_file and str(Path(options.ca_file).expanduser().absolute())
    shared = {"username": options.username, "ca_file": None if transport == "graph" else ca_file}
    oauth = {"tenant": options.tenant, "client_id": options.client_id, "authority": options.authority}
    smtp_host = options.smtp_host or (options.imap_host if provider == "imap" else None)
    values = {
        "address": options.address,
        "provider": provider if provider in ("gmail", "microsoft") else None,
        "transport": transport,
        "trusted_authserv_id": options.trusted_authserv_id,
        "operator": options.operator,
        "imap": _given({"host": options.imap_host, "port": options.imap_port} | shared),
        "smtp": _given({"host": smtp_host, "port": options.smtp_port} | shared),
        "graph": _given({"url": options.graph_url}),
        "oauth": _given(oauth | {"ca_file": ca_file if transport == "graph" or options.authority else None}),
        "web": _given({"public_url": options.public_url}),
    }
    return _given(values)


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def _secrets(values: dict[str, Any], delegated: bool) -> list[tuple[str, str]]:
    """The section and key of each secret that these settings need."""
    if "oauth" in values:
        return [] if delegated else [("oauth", "client_secret")]
    if "provider" in values:
        return [("imap", "password")]
    return [(section, "password") for section in ("imap", "smtp") if section in values]


def _read_secret(key: str, options: argparse.Namespace, asks: bool) -> str:
    if options.secret_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    name = key.replace("_", " ").capitalize()
    return getpass(f"{name} (not shown; empty to set it later): ") if asks else ""


def _left_to_do(values: dict[str, Any], secrets: list[tuple[str, str]], delegated: bool) -> Iterator[str]:
    if provider := values.get("provider"):
        yield f"Prepare the account as deploy/{'gmail' if provider == 'gmail' else 'microsoft-365'}.md shows."
    elif "imap" not in values:
        yield "No mailbox was named, so the home's mail/inbox stands in. Add [imap] and [smtp] for real mail."
    for section, key in secrets:
        if values[section][key] is None:
            variable = variable_for(section, key)
            yield f"Set {variable} wherever the daemon runs, or fill in `{key}` under [{section}]."
    if "oauth" in values and (delegated or provider == "gmail"):
        yield "Run `groundwork login`, and sign in as the bot."
    if "web" in values:
        yield f"Point {values['web']['public_url']} at 127.0.0.1:8080; deploy/Caddyfile does that."
    needs_id = "imap" in values and not provider and "trusted_authserv_id" not in values
    also = " It shows the name to put in `trusted_authserv_id`." if needs_id else ""
    yield f"Run `groundwork doctor`.{also}"
    daemon = "Start `groundwork run`; deploy/groundwork.service keeps it running."
    yield f"{daemon} Mail that came before is history."
    yield "Load a project with `groundwork add SITE`. It starts in dry run."
