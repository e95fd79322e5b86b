"""`login`."""

import argparse

from bot.mail.oauth import sign_in
from bot.mail.ports import MailError
from bot.model.errors import UserError
from bot.workflow.home.settings import home_folder, load_settings


def run_command(options: argparse.Namespace) -> None:
    home = home_folder()
    try:
        sign_in(load_settings(home), home, lambda words: print(words, flush=True))
    except MailError as error:
        raise UserError(str(error)) from None
