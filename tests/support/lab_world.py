"""The same whole bot as `World`, on a lab's IMAP and SMTP servers in place of Maildirs."""

from itertools import count

from bot.trials import stage
from bot.workflow.cycle import Cycle
from tests.support.world import BOT, World

_ACCOUNTS = count()


class LabWorld(World):
    def __init__(self, lab, folder, **settings):
        self.lab, self._taken, self._cycle = lab, len(lab.accepted), None
        super().__init__(folder, **settings | self._connection(settings))

    def _connection(self, settings):
        # A mailbox of its own, so that tests can share one lab.
        self.account = f"mailbox{next(_ACCOUNTS)}@owner.example"
        given = self.lab.settings()
        return {
            "imap": given["imap"] | {"username": self.account} | settings.get("imap", {}),
            "smtp": given["smtp"] | settings.get("smtp", {}),
        }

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


class GraphWorld(LabWorld):
    """On a `graph_lab` of its own, which keeps the world's time."""

    account = BOT

    def _connection(self, settings):
        self.lab.keep_time_by(lambda: self.clock.now)
        return self.lab.settings(**settings.get("graph", {}))
