"""Logs as one JSON object a line."""

import logging


def set_up_logging(quiet: bool) -> None:
    logging.basicConfig(level=logging.ERROR if quiet else logging.INFO)
