"""Whom an assistant works for, and the one way in which its proposals reach a person."""

from dataclasses import dataclass

from bot.approvals.authority import Authority
from bot.ledger.records import HOME_CHAIN, Value
from bot.model.errors import UserError
from bot.model.notice import Text
from bot.model.project import Role
from bot.model.wording import listed
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.home.daily_limits import within_daily_limit
from bot.workflow.home.members import named_project, projects_of
from bot.workflow.home.settings import trial_warning

MAX_A_DAY = 20  # Proposals in one member's name. They fit into one mail.
MAILED_AT_ONCE_A_DAY = 6  # Fewer than the asks that parties' news may bring, as these count against those.
_ADD_STARTER = 'add starters = ["{}"] at the top of groundwork.toml'
_NAME = "give `groundwork mcp` --as {} (in the plugin, by the variable GROUNDWORK_MEMBER)"
_RESTART = "and start Groundwork again."


@dataclass(frozen=True, slots=True)
class Assistant:
    """One call from a member's assistant."""

    app: App
    tx: Tx
    member: str
    name: str  # What the client calls itself.

    @property
    def mark(self) -> str:
        """In `Item.outsider`, on the asks that it raises. No party has such a key."""
        return f"assistant of {self.member}"

    @property
    def byline(self) -> Text:
        return Text(f"Proposed by {self.name}, an AI assistant that works for {self.member}.", "muted")

    def projects(self) -> list[ProjectRow]:
        return projects_of(self.tx, self.member)

    def project(self, words: str) -> ProjectRow:
        if not (rows := self.projects()):
            raise UserError(f"{self.member} has no project yet. Propose one.")
        return named_project(rows, words)

    def addressee(self, key: str | None) -> str:
        """The member, unless it needs an approver and they are none: then empty, for any approver."""
        terms = self.tx.one(ProjectRow, key).terms if key else None
        may_approve = terms is None or Authority(self.tx).holds(terms, Role.APPROVER, self.member)
        return self.member if may_approve else ""

    def record(self, project: str | None, what: str, **body: Value) -> None:
        """Every proposal comes through here, so that none escapes the ledger or the day's limit."""
        if not within_daily_limit(self.tx, f"proposals by {self.mark}", MAX_A_DAY):
            raise UserError(
                f"That is more than {MAX_A_DAY} proposals today (UTC), so nobody was asked. "
                f"{self.member} can still mail the bot."
            )
        who = {"client": self.name, "member": self.member}
        self.tx.record(project or HOME_CHAIN, "assistant.proposed", what=what, **who, **body)

    def ask(self, item: Item, what: str, **body: Value) -> Item:
        """Sends a new item on its way. It needs a yes of its own, so YES ALL passes over it."""
        self.record(item.project, what, item=item.id, **body)
        item.outsider, item.weighty, item.mail_at = item.outsider or self.mark, True, self.tx.now
        item.urgent = within_daily_limit(self.tx, f"mails for {self.mark}", MAILED_AT_ONCE_A_DAY)
        return item


def admit(app: App, named: str) -> None:
    """On an empty trial, whoever is named may start a project: a settings file would end the trial."""
    with app.store.read() as tx:
        if trial_warning(app.home, app.settings) and not tx.first(ProjectRow):
            app.settings = app.settings.model_copy(update={"starters": (*app.settings.starters, named)})
        member_for(app, tx, named)


def member_for(app: App, tx: Tx, named: str) -> str:
    """The one who is named, or else the only lead, or else the only starter. Their mail must count."""
    rows, starters = tx.find(ProjectRow), app.settings.starters
    is_trial = bool(trial_warning(app.home, app.settings))
    if named:
        if named in starters or any(row.terms.member(named) for row in rows):
            return named
        mend = f"set GROUNDWORK_STARTERS to {named}" if is_trial else _ADD_STARTER.format(named)
        raise UserError(f"{named} is on no project. To let them start one, {mend}, {_RESTART}")
    leads = {row.terms.lead.email for row in rows if not row.archived}
    candidates = sorted(leads or starters or {row.terms.lead.email for row in rows})
    if len(candidates) > 1:
        raise UserError(f"Say whom I work for: {_NAME.format(listed(candidates, 'or'))}, {_RESTART}")
    if not candidates:
        mend = (_NAME if is_trial else _ADD_STARTER).format("YOUR-ADDRESS")
        raise UserError(f"There is no project yet. To start one, {mend}, {_RESTART}")
    return candidates[0]
