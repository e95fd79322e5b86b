"""Files a batch of mail: finds each message's project, and notes what it changes there."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from sqlmodel import select

from bot.model.action import State
from bot.model.fact import Fact, FactKind
from bot.model.letter import Kind, Letter
from bot.model.route_reason import RouteReason
from bot.model.tokens import redact
from bot.outbox.actions import mark_sent
from bot.routing import Route, route
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.mail import ThreadRef, Touch, TouchKind
from bot.store.tables.projects import AbsenceReason, AbsenceRow, FactRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.allowances import STRANGERS
from bot.workflow.asks.staleness import NEWS_LASTS, make_stale, plan_again
from bot.workflow.chasing.absences import end_absence, note_absence, note_stop
from bot.workflow.chasing.bounces import bounced_action
from bot.workflow.filing.cards import Source
from bot.workflow.filing.claude_limits import READING_WAITS, hold_cards, queue_reading
from bot.workflow.filing.fact_batch import TO_CONFIRM, FactBatch
from bot.workflow.filing.outsiders import AT_ONCE, RobotSigns, outsider_of, robot_signs
from bot.workflow.filing.passing_on import pass_on, remark_in
from bot.workflow.filing.read_ahead import ReadAhead
from bot.workflow.filing.reading import Reading, ToRead, read_mail
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming, stored_threads, written_at
from bot.workflow.home.jobs import has_claude
from bot.workflow.home.members import active_projects
from bot.workflow.home.plans import plan_of

_NO_ROBOTS = (*TO_CONFIRM, FactKind.BLOCKED, FactKind.WAITING)
_WHY_STALE = {TouchKind.HEARD: "they have written", TouchKind.WRITTEN: "a member has written to them"}


class Filer:
    """Asks the database once for the whole batch. Call `finish` before the transaction ends."""

    def __init__(self, app: App, tx: Tx, batch: Sequence[Incoming], ahead: ReadAhead | None = None) -> None:
        self._tx = tx
        self._has_claude = has_claude(app)
        self._rows = {row.key: row for row in active_projects(tx)}
        self.directory = app.directory(tx)
        self._threads, self._ahead = stored_threads(tx, batch), ahead
        self._bouncing = {
            each.address for each in tx.find(AbsenceRow, AbsenceRow.reason == AbsenceReason.BOUNCES)
        }
        self._news: dict[tuple[str, TouchKind], set[str]] = defaultdict(set)
        self._being_read: list[int] = []
        self._batches: dict[str, FactBatch] = {}  # One for each project that has had mail.

    @cached_property
    def unanswered(self) -> set[str]:
        """The `choice` of each open question about which project a thread belongs to."""
        asked = select(Item.choice).where(Item.kind == ItemKind.FILING, Item.state == ItemState.OPEN)
        return set(self._tx.run(asked.distinct()).scalars())

    def route(self, incoming: Incoming) -> Route:
        letter = incoming.letter
        if action := bounced_action(self._tx, incoming):
            return Route(action.project, f"a delivery report on action {action.id}", RouteReason.BOUNCE)
        threaded = self._threads.projects(incoming.ids)
        is_known = any(map(self.directory.knows, (letter.sender, letter.claimed_author)))
        if incoming.junk and not (threaded or is_known):
            return Route(None, "in Junk, and from nobody on a project", RouteReason.JUNK)
        return route(letter, self.directory, threaded)

    def file(
        self, incoming: Incoming, key: str, reason: str, by: str | None = None, stated: Sequence[Fact] = ()
    ) -> list[FactRow]:
        """Returns the facts that were news. `stated` is what a person said on a form."""
        tx, letter = self._tx, incoming.letter
        row = self._rows.get(key) or tx.one(ProjectRow, key)
        tx.record(
            key,
            "mail.filed",
            message=incoming.id,
            digest=incoming.digest,
            sender=letter.sender,
            subject=incoming.subject,
            kind=letter.kind,
            reason=redact(reason),
            by=by,
        )
        if key not in self._batches:
            self._batches[key] = FactBatch(tx, row)
        cited = self._threads.cited(incoming.ids, key)
        if letter.kind is Kind.BOUNCE:
            return []
        if self._has_claude and not stated and queue_reading(tx, row, incoming):
            self._being_read.append(incoming.id)
        _, facts, steps = self._read(incoming, row, stated)
        chases = [tx.one(Action, known.action) for known in cited if known.action]
        self._note_delivery(incoming, chases)
        # Whoever answers our chase answers for the party that we asked.
        party = self.directory.party_in(key, letter.sender) or next((each.party for each in chases), "")
        outsider, batch = outsider_of(row.terms, letter.sender, party), self._batches[key]
        is_alone = bool(party) and self._is_unseen(incoming, row)
        # "On track" may be a robot's answer to a missed date, but is what people say to each check-in.
        news = (*_NO_ROBOTS, FactKind.ON_TRACK) if any(c.proposal.is_check_in for c in chases) else _NO_ROBOTS
        has_news = any(fact.steps and fact.kind in news for fact in facts)
        may_be_robot = is_alone and not (letter.automatic or has_news or stated)
        signs = robot_signs(tx, key, party, incoming) if may_be_robot else RobotSigns()
        if signs.repeats_itself or _is_instant_receipt(incoming, chases):  # A ticket system's receipt.
            facts = [fact for fact in facts if fact.kind is not FactKind.UNCLEAR]
        if is_alone and letter.new_text.strip() and not facts:
            facts = [remark_in(incoming, row)]
        noted = batch.note(facts, Source(incoming.id, letter.sender, incoming.history, outsider, letter.text))
        if letter.kind is Kind.HUMAN and outsider != STRANGERS and not any(signs):
            self._note_contact(incoming, row, steps, chases)
        gets_receipt = not by and self._gets_receipt(letter, row)
        if letter.kind is not Kind.RECEIPT and not (incoming.history or gets_receipt):
            pass_on(
                tx,
                row,
                incoming,
                noted,
                outsider=outsider,
                allowances=batch.allowances,
                to_bot_alone=is_alone,
            )
        return noted

    def _gets_receipt(self, letter: Letter, row: ProjectRow) -> bool:
        """A member's own mail to the bot, with no outsider on it."""
        others = (each for each in letter.recipients if self.directory.tag_of(each) is None)
        is_inside = all(map(row.terms.member, (letter.sender, *others)))
        return is_inside and self.directory.has_own(letter.to) and not letter.automatic

    def _is_unseen(self, incoming: Incoming, row: ProjectRow) -> bool:
        """Whether it is to the bot, and no member has it in their own inbox."""
        letter = incoming.letter
        is_to_bot = self.directory.has_own(letter.to)
        is_news = is_to_bot and letter.kind is Kind.HUMAN and not incoming.history
        return is_news and not any(map(row.terms.member, (letter.sender, *letter.recipients)))

    def read_unfiled(self, incoming: Incoming, options: Sequence[str]) -> None:
        """An absence or a stop holds on every project, so it does not matter which one this is about."""
        letter = incoming.letter
        if (
            options
            and letter.kind in (Kind.AUTO_REPLY, Kind.HUMAN)
            and not self.directory.teams_of(letter.sender)
        ):
            row = self._rows[options[0]]
            if (letter.claimed_author or letter.kind is Kind.HUMAN) and outsider_of(
                row.terms, letter.sender
            ) == STRANGERS:
                return
            for fact in plan_of(self._tx, row).reader(row.terms).read(letter, (), incoming.written_at):
                if fact.kind is FactKind.STOP and fact.author == letter.sender:
                    note_stop(self._tx, fact.author, incoming.id)
                elif fact.kind in (FactKind.AWAY, FactKind.LEFT) and letter.kind is Kind.AUTO_REPLY:
                    note_absence(self._tx, fact, incoming.id, incoming.history)

    def finish(self) -> None:
        for batch in self._batches.values():
            batch.finish()
        for (key, kind), parties in self._news.items():
            make_stale(self._tx, self._rows[key], _WHY_STALE[kind], parties=parties)
        for key in self._batches.keys() & self._rows.keys():
            plan_again(self._tx, self._rows[key])
        if self._being_read:
            hold_cards(self._tx, self._being_read, READING_WAITS)
        self._being_read.clear()
        self._news.clear()
        self._batches.clear()

    def _read(self, incoming: Incoming, row: ProjectRow, stated: Sequence[Fact]) -> Reading:
        """Reads it, and adds it to its thread."""
        tx, mail = self._tx, ToRead(row.key, incoming.letter, incoming.ids, incoming.written_at)
        reading = self._ahead.reading(incoming.id, mail, row, self._threads) if self._ahead else None
        if stated or not reading:
            reader = plan_of(tx, row).reader(row.terms)
            reading = read_mail(reader, self.directory, self._threads, mail, stated)
        for ref in self._threads.join(mail.ids, row.key, reading.steps):
            tx.append(
                ThreadRef, ref=ref, project=row.key, steps=reading.steps, message=incoming.id, action=None
            )
        return reading

    def _note_delivery(self, incoming: Incoming, chases: Sequence[Action]) -> None:
        sender = incoming.letter.sender
        for action in chases:
            if action.state is State.UNKNOWN and not self.directory.teams_of(sender):
                mark_sent(self._tx, action, "they answered it")
        if sender in self._bouncing and not incoming.history:
            self._bouncing.remove(sender)
            if (absence := self._tx.get(AbsenceRow, sender)) and absence.reason == AbsenceReason.BOUNCES:
                end_absence(self._tx, absence)

    def _note_contact(
        self, incoming: Incoming, row: ProjectRow, steps: Sequence[str], chases: Sequence[Action]
    ) -> None:
        letter, at = incoming.letter, incoming.received_at
        zone = ZoneInfo(row.terms.timezone)
        for each in letter.forwarded:
            dated = each.date and (each.date if each.date.tzinfo else each.date.replace(tzinfo=zone))
            self._note_words(incoming, row, each.sender, each.recipients, written_at(dated, at))
        if letter.claimed_author:
            self._note_words(incoming, row, letter.claimed_author, (), at)
        if letter.automatic:
            return
        self._note_words(incoming, row, letter.sender, letter.recipients, at)
        from_member = row.terms.member(letter.sender) is not None
        if not from_member:
            for asked in {action.party for action in chases} - {
                self.directory.party_in(row.key, letter.sender)
            }:
                self._touch(incoming, row, TouchKind.HEARD, asked or "", letter.sender, at)
        # Only a member is trusted about who else received a mail.
        for address in letter.recipients if from_member else (letter.sender,):
            if letter.message_id and (party := self.directory.party_in(row.key, address)):
                for step in steps:
                    self._touch(incoming, row, TouchKind.THREAD, party, address, at, step)

    def _note_words(
        self, incoming: Incoming, row: ProjectRow, sender: str, recipients: Sequence[str], at: datetime
    ) -> None:
        kind = TouchKind.WRITTEN if row.terms.member(sender) else TouchKind.HEARD
        for address in recipients if kind is TouchKind.WRITTEN else (sender,):
            if party := self.directory.party_in(row.key, address):
                self._touch(incoming, row, kind, party, address, at)

    def _touch(
        self,
        incoming: Incoming,
        row: ProjectRow,
        kind: TouchKind,
        party: str,
        address: str,
        at: datetime,
        step: str = "",
    ) -> None:
        who = {"party": party, "address": address, "step": step, "message": incoming.id}
        self._tx.append(Touch, id=self._tx.next_id(Touch), project=row.key, kind=kind, at=at, **who)
        if kind in _WHY_STALE and at > self._tx.now - NEWS_LASTS:
            self._news[row.key, kind].add(party)


def _is_instant_receipt(incoming: Incoming, chases: Sequence[Action]) -> bool:
    """A machine that answers a chase within minutes has not looked at the wait."""
    asked = (each.asked_at for each in chases if each.asked_at)
    return incoming.letter.automatic and any(incoming.written_at - at < AT_ONCE for at in asked)
