"""Bytes to a `Letter`."""

from bot.mail.reading.letters import read_letter, sender_of, thread_ids_of
from bot.mail.reading.limits import MAX_MESSAGE_BYTES, Unreadable

__all__ = ["MAX_MESSAGE_BYTES", "Unreadable", "read_letter", "sender_of", "thread_ids_of"]
