"""Helpers for the tests of mailboxes and senders."""

import threading
from contextlib import closing, contextmanager

from bot.mail.connect import open_mailbox, open_sender
from bot.mail.headers import header_of
from bot.mail.settings import MailSettings
from bot.model.clock import system_clock


def mail(label, body="Hello", stamp=""):
    stamped = f"X-Groundwork: {stamp}\r\n" if stamp else ""
    return f"Subject: {label}\r\nFrom: ann@vendor.example\r\n{stamped}\r\n{body}\r\n".encode()


def labels(batches):
    return [header_of(each.raw, "Subject") for batch in batches for each in batch.messages]


def lab_settings(lab, address, **changes):
    """The lab's settings, with the same changes to [imap] and [smtp]."""
    given = lab.settings(address)
    return MailSettings(**given | {name: given[name] | changes for name in ("imap", "smtp")})


def sender_for(settings, home):
    return closing(open_sender(settings, home))


class Reader:
    """Stores each batch's position, as the daemon does."""

    def __init__(self, settings, home, clock=system_clock):
        self._opening = settings, home, clock
        self.mailbox = open_mailbox(*self._opening)
        self.positions = {}

    def batches(self):
        for batch in self.mailbox.fetch(self.positions):
            self.positions[batch.folder] = batch.position
            yield batch

    def read(self):
        return list(self.batches())

    def restart(self):
        self.close()
        self.mailbox = open_mailbox(*self._opening)

    def close(self):
        self.mailbox.close()


@contextmanager
def watching(mailbox):
    """Run `watch` on a thread, and yield a list that grows with each wake."""
    wakes, stop = [], threading.Event()
    thread = threading.Thread(target=mailbox.watch, args=(lambda: wakes.append(1), stop), daemon=True)
    thread.start()
    try:
        yield wakes
    finally:
        stop.set()
        thread.join(20)
        assert not thread.is_alive()
