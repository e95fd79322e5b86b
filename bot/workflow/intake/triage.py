"""Decides what each message of a batch is: a duplicate, a command, mail to file, or mail to set aside."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sqlmodel import col, select

from bot.facts import beyond_limit
from bot.ledger.records import HOME_CHAIN
from bot.model.letter import Kind
from bot.model.route_reason import RouteReason
from bot.routing import Route
from bot.store.tables.approvals import Item
from bot.store.tables.mail import Arrival, Filed, Message, RawMail
from bot.store.transaction import Tx
from bot.workflow.chasing.bounces import take_bounce
from bot.workflow.filing.filer import Filer
from bot.workflow.filing.read_ahead import ReadAhead
from bot.workflow.filing.receipts import Receipts
from bot.workflow.filing.which_project import ask_which_project
from bot.workflow.home.alerts import alert
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming, keep_message, stored_digests
from bot.workflow.intake import conversation, strangers
from bot.workflow.intake.attribution import attributing
from bot.workflow.intake.hints import report_unobeyed
from bot.workflow.intake.own_sheets import offer_to_load

_TOO_MUCH = "more mail has come today from people on no project than I file in a day"


class Read(NamedTuple):
    arrival: Arrival
    incoming: Incoming
    problem: str = ""  # Why it could not be read.


def triage(app: App, tx: Tx, batch: Sequence[Read], ahead: ReadAhead) -> None:
    ids = col(Arrival.id).in_([each.arrival.id for each in batch])
    waiting = set(tx.run(select(Arrival.id).where(ids)).scalars())  # `import` may have got there first.
    tx.delete(Arrival, ids)
    _Triage(app, tx, [each for each in batch if each.arrival.id in waiting], ahead).run()


class _Triage:
    def __init__(self, app: App, tx: Tx, batch: Sequence[Read], ahead: ReadAhead) -> None:
        self._app, self._tx, self._batch = app, tx, batch
        mails = [each.incoming for each in batch]
        self._new_filer = partial(Filer, app, tx, mails, ahead)
        self._filer, self._receipts = self._new_filer(), Receipts(tx)
        self._seen = stored_digests(tx, mails)
        self._pruned_to = tx.home.pruned_to
        self._unobeyed: list[Incoming] = []
        self._has_strangers = False

    def run(self) -> None:
        for read in self._batch:
            self._take(read)
            self._seen.add(read.incoming.digest)
        self._filer.finish()
        self._receipts.finish()
        report_unobeyed(self._tx, self._unobeyed)
        if self._has_strangers:
            strangers.prune_to_size(self._tx, self._filer.directory)

    def _take(self, read: Read) -> None:
        app, tx, directory = self._app, self._tx, self._filer.directory
        arrival, incoming, problem = read
        letter = incoming.letter
        is_stranger = strangers.is_stranger(app, directory, letter.sender, letter.claimed_author)
        if is_stranger and not arrival.history:  # What the operator imports is no flood.
            incoming = replace(incoming, weight=max(arrival.size, strangers.MIN_WEIGHT))
            self._has_strangers = True
        if incoming.digest in self._seen:
            tx.delete(RawMail, RawMail.id == incoming.id)
            self._try_again(incoming, arrival.rescan)
        elif is_stranger and self._was_pruned(read):
            tx.delete(RawMail, RawMail.id == incoming.id)
        elif problem:
            self._set_aside(incoming, problem)
        elif letter.sender == app.settings.address:
            keep_message(tx, incoming, Filed.OWN, None, "the bot's own mail")
        elif conversation.is_for_the_bot(app.settings, directory, letter):
            self._take_members_mail(incoming)
        else:
            if not incoming.too_old_to_obey:
                conversation.warn_of_outsiders(app, tx, directory, incoming)
            take_bounce(tx, app.settings, incoming)
            self._file(incoming, self._filer.route(incoming))

    def _was_pruned(self, read: Read) -> bool:
        """Pruned mail leaves no digest, so a rescan knows it by its age."""
        written = min(read.incoming.written_at, read.arrival.arrived_at or read.incoming.written_at)
        return bool(read.arrival.rescan and self._pruned_to and written <= self._pruned_to)

    def _try_again(self, copy: Incoming, is_rescan: bool) -> None:
        """A second copy of unfiled mail may find a project: someone has moved it out of Junk, say."""
        tx = self._tx
        if copy.junk or self._filer.directory.teams_of(copy.letter.sender):
            return
        first = tx.first(Message, Message.digest == copy.digest, Message.state == Filed.UNFILED)
        route = first and self._filer.route(copy)
        if not (first and route and (route.project or route.options)):
            return
        if tx.first(Item, Item.message == first.id):  # Members have been asked already.
            return
        history = copy.history and (first.history or is_rescan)
        if history and not route.project and route.code is first.reason_code:  # Nothing would come of it.
            return
        received = first.written_at if history else tx.now
        again = replace(copy, id=first.id, written_at=first.written_at, received_at=received, history=history)
        tx.delete(Message, Message.id == first.id)
        self._file(again, route)

    def _file(self, incoming: Incoming, route: Route) -> None:
        tx, filer = self._tx, self._filer
        if route.project and not strangers.may_file(tx, incoming):
            route = Route(None, _TOO_MUCH, RouteReason.OVER_LIMIT)
            text = (
                f"M{_TOO_MUCH[1:]}, so the rest is kept unfiled. Mail from members and contacts is filed as "
                "usual. `groundwork inbox` lists it, and MOVE files any that matters."
            )
            alert(tx, self._app.settings, "flood", "a flood of mail from strangers", text)
        if route.project:
            filer.file(incoming, route.project, route.reason)
            keep_message(tx, incoming, Filed.FILED, route.project, route.reason, route.code)
        else:
            filer.read_unfiled(incoming, route.options)
            self._leave_unfiled(incoming, route)

    def _take_members_mail(self, incoming: Incoming) -> None:
        self._filer.finish()  # A member's word comes after the mail before it, and may change the projects.
        as_command = replace(incoming, history=True) if incoming.too_old_to_obey else incoming
        with attributing(self._tx, incoming):
            is_command = conversation.converse(self._app, self._tx, as_command)
        if is_command:
            self._filer = self._new_filer()
        elif self._file_members_mail(incoming):
            return
        elif not as_command.history:
            conversation.not_understood(self._app, self._tx, incoming)
        if incoming.too_old_to_obey and not incoming.history:
            self._unobeyed.append(incoming)

    def _file_members_mail(self, incoming: Incoming) -> bool:
        """Returns whether it brought anything: a forward, a file or a fact."""
        filer = self._filer
        route = filer.route(incoming)
        without_sheet = offer_to_load(self._app, self._tx, incoming, route.project)
        incoming = without_sheet or incoming
        letter = incoming.letter
        facts = filer.file(incoming, route.project, route.reason) if route.project else []
        has_unread = letter.unread or beyond_limit(letter)
        brings_mail = bool(letter.forwarded or has_unread or any(each.pages for each in letter.attachments))
        if route.project:
            keep_message(self._tx, incoming, Filed.FILED, route.project, route.reason, route.code)
        elif self._leave_unfiled(incoming, route if brings_mail else _only_for_the_bot(route)):
            return True
        if (brings_mail or facts) and not incoming.history:
            filer.finish()  # The receipt says what members are being asked.
            self._receipts.add(incoming, route, facts)
        return bool(brings_mail or facts or without_sheet)

    def _leave_unfiled(self, incoming: Incoming, route: Route) -> bool:
        """Returns whether members are asked about it."""
        asked = incoming.letter.kind is Kind.HUMAN and not incoming.history
        asked = asked and ask_which_project(self._tx, self._filer, incoming, route.options)
        reason = route.reason + ("; members were asked which" if asked else "")
        keep_message(self._tx, incoming, Filed.UNFILED, None, reason, route.code)
        self._record("mail.unfiled", incoming, route.reason)
        return asked

    def _set_aside(self, incoming: Incoming, why: str) -> None:
        keep_message(self._tx, incoming, Filed.SET_ASIDE, None, f"set aside: {why}")
        self._record("mail.set_aside", incoming, why)
        if not incoming.history:
            sender = incoming.letter.sender
            text = (
                f"Message {incoming.id}, from {sender or 'an unknown sender'}, could not be read: {why}. "
                "It is still in the mailbox; please look at it there. Other mail is going on as usual. "
                "`groundwork inbox` lists any more like it."
            )
            about = "" if incoming.weight else sender
            alert(self._tx, self._app.settings, "set aside", "a message could not be read", text, about=about)

    def _record(self, kind: str, incoming: Incoming, reason: str) -> None:
        if not incoming.weight or strangers.may_record(self._tx):
            self._tx.record(HOME_CHAIN, kind, message=incoming.id, digest=incoming.digest, reason=reason)


def _only_for_the_bot(route: Route) -> Route:
    """A member's own words are answered, so nobody is asked or reminded to file them."""
    return replace(route, options=(), code=RouteReason.NOT_ROUTED)
