"""The same whole bot as `World`, on a lab's IMAP and SMTP servers in place of Maildirs."""

from itertools import count

from bot.trials import stage
from bot.workflow.cycle import Cycle
from tests.support.world import World

_ACCOUNTS = count()


class LabWorld(World):
    def __init__(self, lab, folder, imap=(), smtp=(), **settings):
        self.lab, self._taken, self._cycle = lab, len(lab.accepted), None
        # A mailbox of its own, so that tests can share one lab.
        self.account = f"mailbox{next(_ACCOUNTS)}@owner.example"
        given = lab.settings()
        servers = {
            "imap": given["imap"] | {"username": self.account} | dict(imap),
            "smtp": given["smtp"] | dict(smtp),
        }
        super().__init__(folder, **servers, **settings)

    def deliver(self, mail, folder="INBOX"):
        self.lab.deliver(mail if isinstance(mail, bytes) else mail.as_bytes(), folder, user=self.account)

    def folder_of(self, name):
        return self.lab.messages(self.account, name)

    def run(self):
        """One `Cycle` serves throughout, as in the daemon. Its result is kept in `done`."""
        self._cycle = self._cycle or Cycle(self.app)
        self.done = self._cycle.run()
        fresh = [stage.parsed(each.raw) for each in self.lab.accepted[self._taken :]]
        self._taken += len(fresh)
        self.sent += fresh
        return fresh

    def restart(self):
        self._cycle = None
        self.app.mailbox.close()
