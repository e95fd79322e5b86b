"""What one message may cost. Past a limit the refusal is quick and names it."""

from bot.model.errors import UserError

MAX_MESSAGE_BYTES = 50 * 1024 * 1024
MAX_DEPTH = 30
MAX_PARTS = 1000
MAX_PAGES = 500


class Unreadable(UserError):
    """These bytes cannot be read as mail. The text names the limit or the cause."""
