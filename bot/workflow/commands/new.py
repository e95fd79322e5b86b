"""NEW: a project from mail, a schedule or a few lines. It is shown as a draft, and created on a yes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from pathlib import PurePath
from zoneinfo import ZoneInfo

from sqlmodel import col, select

from bot.approvals.items import close
from bot.model.errors import UserError
from bot.model.letter import Attachment, Forward, Letter
from bot.model.notice import Text
from bot.model.project import Member, Project, Role
from bot.model.site import Site
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.home import Tombstone
from bot.store.tables.mail import Filed, Message
from bot.store.tables.projects import PlanRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.base import Amended
from bot.workflow.asks.turn import Turn
from bot.workflow.commands.attached import files_in, one_file
from bot.workflow.commands.base import Preview, Request
from bot.workflow.commands.change import Change
from bot.workflow.commands.columns import Sheet, unread_sheet
from bot.workflow.commands.drafting import checked
from bot.workflow.commands.names import home_of
from bot.workflow.commands.owed import LONGEST_LINE, Typed, read_lines, settings_in
from bot.workflow.commands.phrases import slug, trimmed
from bot.workflow.commands.places import place_of
from bot.workflow.commands.previews import opened_again, section
from bot.workflow.commands.signature import lines_below
from bot.workflow.commands.starting.adding import with_typed
from bot.workflow.commands.starting.card import card_of, how_to_mend
from bot.workflow.commands.starting.draft import Draft, site_of
from bot.workflow.commands.starting.from_file import with_file
from bot.workflow.commands.starting.from_mail import forwards_in, mails_in, name_in, with_mail
from bot.workflow.commands.starting.line_mends import Mend
from bot.workflow.commands.starting.mending import is_general, mend, wishes_for
from bot.workflow.commands.starting.settling import settle_dates
from bot.workflow.filing.refiling import file_thread
from bot.workflow.home.app import App
from bot.workflow.home.incoming import stored_incoming, written_at
from bot.workflow.projects.lifecycle import add_site

LONGEST_NAME = 80
UNNAMED = "New project"
_HOW = (
    "Write it above forwarded mail, attach a schedule or a log (.xlsx, .csv, .xer or .xml), or write a line "
    "for each wait, such as: Oven Works (orders@ovens.example) owes the oven by 12 March"
)


def new(request: Request) -> Preview:
    """The lines below the name say who owes what by when. Forwarded mail and an attached file add to them."""
    mails = forwards_in(request.letter) if request.letter else []
    if _is_news(request, mails):
        raise UserError(
            "I took that for news of a project that you have, and filed it. To start another from it, write "
            "NEW and its name, as in: NEW Quay Cafe."
        )
    return propose_project(request, mails, (request.message,) if request.message and mails else ())


def propose_project(
    request: Request, mails: Sequence[Forward], messages: Sequence[int], *, chosen: bool = True
) -> Preview:
    """`messages` are the stored mail that holds the `mails`, which need not have been `chosen` one by one."""
    tx, files = request.tx, files_in(request.letter)
    name = trimmed(request.argument)
    guess = "" if name else name_in(mails) or (UNNAMED if mails else "".join(_stem(f) for f in files[:1]))
    draft = _blank(request, name or guess)
    if guess:
        draft = draft.noting("I chose the project's name. For another, reply “call it” and the name.")
    earlier = _earlier(tx, request.member, draft.project.name)
    if earlier and mails and (begun := NewProject.of(earlier[-1]).draft) and begun.messages:
        draft = begun  # Mail comes one forward at a time.
    today = _day(written_at(request.letter.date if request.letter else None, tx.now), draft)
    known = [party.name for party in draft.project.parties]
    below, cut_off = lines_below(request)
    lines = read_lines(below, today, draft.place.country, known)
    if cut_off:
        draft = draft.noting(f"I took this for your signature: “{' / '.join(cut_off)[:LONGEST_LINE]}”")
    draft = replace(draft, project=replace(draft.project, target=lines.target or draft.project.target))
    for who in lines.parties:  # The member's names for them come first.
        with suppress(UserError):  # Its line will say what is wrong.
            draft = draft.with_party(who)[0]
    draft = _with_attached(draft, request.letter)
    draft = with_mail(replace(draft, messages=(*draft.messages, *messages)), mails, today, chosen=chosen)
    draft = _with_lines(draft, lines.typed, today)
    if not (draft.kept or draft.file or draft.sheet or any(line.source for line in draft.lines)):
        unread = (f"Not read: {line.quote} {line.doubt}".strip() for line in draft.lines)
        raise UserError(f"I found nothing to track for {draft.project.name}. {_HOW}", *unread)
    preview = _preview(tx, draft)
    for item in earlier:
        close(item, "you sent it again")
    return preview


def _is_news(request: Request, mails: Sequence[Forward]) -> bool:
    """As "NEW DATE FROM THE VENDOR" is, above mail from a party that is known."""
    name = request.argument
    if (
        not mails
        or lines_below(request)[0].strip()
        or not (name.isupper() or name.islower() or " from " in name)
    ):
        return False
    return bool(request.app.directory(request.tx).parties_of(mails[0].sender))


def _stem(file: Attachment) -> str:
    return PurePath(file.name).stem.replace("_", " ")[:LONGEST_NAME]


def _day(moment: datetime, draft: Draft) -> date:
    return moment.astimezone(ZoneInfo(draft.place.zone)).date()


def _theirs(tx: Tx, member: str) -> list[ProjectRow]:
    return [row for row in tx.find(ProjectRow) if row.terms.member(member)]


def _blank(request: Request, name: str) -> Draft:
    member, letter, theirs = request.member, request.letter, _theirs(request.tx, request.member)
    if request.message is not None and not theirs and member not in request.app.settings.starters:
        raise UserError("Only a member of a project, or an address in the `starters` setting, can start one.")
    _check_name(name, theirs)
    place = place_of(member, theirs, (letter and letter.date) or request.tx.now, settings_in(request.below))
    names = (each.name for row in theirs if (each := row.terms.member(member)))
    known = next((name for name in names if name != member), "")  # An address stands in for a missing name.
    lead = Member(known or (letter and letter.sender_name) or member, member, (Role.APPROVER,))
    project = Project("", name, (lead,), timezone=place.zone, holidays=place.country)
    return Draft(project, place, request.app.settings.address, today=request.tx.now.date())


def _check_name(name: str, theirs: Sequence[ProjectRow]) -> None:
    if not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"Put a short name after NEW, alone on the first line: NEW Quay Cafe. {_HOW}")
    if twin := next((row for row in theirs if row.terms.name.casefold() == name.casefold()), None):
        fix = "UNARCHIVE brings it back" if twin.archived else "UPDATE loads a new schedule"
        raise UserError(
            f"You have a project called {twin.terms.name} already. {fix}; or choose another name."
        )


def _earlier(tx: Tx, member: str, name: str) -> list[Item]:
    theirs = NewProject.pending(tx, Item.state == ItemState.OPEN, Item.addressee == member)
    return [item for item in theirs if NewProject.of(item).site.project.name.casefold() == name.casefold()]


def _with_attached(draft: Draft, letter: Letter | None) -> Draft:
    """A file that came with forwarded mail may be a price list, so it stops nothing."""
    if not (letter and letter.forwarded):
        return with_file(draft, file) if (file := one_file(letter)) else draft
    for file in [] if draft.file else files_in(letter):
        with suppress(UserError):
            if (larger := with_file(draft, file)).file:
                return larger
        draft = draft.noting(f"I could not read {file.name} as a schedule or a log, so I left it out.")
    return draft


def _with_lines(draft: Draft, typed: Sequence[Typed], today: date) -> Draft:
    """A line may be a wish in place of a wait, such as "all vendors"."""
    wishes = [each.text for each in typed if is_general(draft, each.text)]
    draft = with_typed(draft, [each for each in typed if each.text not in wishes], today)
    mended = mend(draft, wishes, today)
    return replace(mended.draft, notes=(*mended.draft.notes, *mended.problems))


def _preview(tx: Tx, draft: Draft) -> Preview:
    name = draft.project.name
    _check_name(name, _theirs(tx, draft.project.lead.email))
    taken = {*tx.run(select(ProjectRow.key)).scalars(), *tx.run(select(Tombstone.project)).scalars()}
    site, keys = site_of(replace(draft, project=replace(draft.project, key=slug(name, taken, "project"))))
    if draft.sheet and draft.sheet.problems:
        change = NewProject(site=site, draft=draft, only_informs=True)
        return Preview(
            None, f"{name}: I could not read {draft.sheet.name}", unread_sheet(draft.sheet), change
        )
    checked(site.schedule)
    blocks = tuple(card_of(draft, site, keys, _day(tx.now, draft)))
    return Preview(None, f"Start {name}?", blocks, NewProject(site=site, draft=draft))


def _concerns(tx: Tx, message: Message, project: Project) -> bool:
    """An old mailbox holds much else, which must not reach the project's team or an evidence pack."""
    if not message.history:
        return True
    theirs = {home_of(each.email) for party in project.parties for each in party.contacts}
    mails = mails_in(stored_incoming(tx, message).letter)
    return any(home_of(each) in theirs for mail in mails for each in (mail.sender, *mail.recipients))


class NewProject(Change):
    word: str = "NEW"
    site: Site
    draft: Draft | None = None  # None in what an earlier release stored.

    @property
    def sheet(self) -> Sheet | None:
        return self.draft.sheet if self.draft else None

    def about(self, item: Item) -> str:
        return self.site.project.key

    def numbered_lines(self) -> int:
        return len(self.draft.lines) if self.draft else 0

    def successor(self, tx: Tx, item: Item) -> Item | None:
        """Lines keep their numbers, unless a file has been read in another way."""
        later = NewProject.pending(tx, Item.addressee == item.addressee, Item.message == item.message)
        shown = [line.step for line in self.draft.lines] if self.draft else []
        for each in reversed(later if item.message else []):
            draft = NewProject.of(each).draft
            if draft and [line.step for line in draft.lines[: len(shown)]] == shown:
                return each
        return None

    def yes(self, turn: Turn) -> str:
        if self.draft and self.draft.obstacle:
            raise UserError(self.draft.obstacle)
        super().yes(turn)
        return f"I am starting {self.site.project.name}, in dry run."

    def amend(self, turn: Turn, letter: Letter) -> Amended | None:
        if self.draft is None or turn.words.startswith("NEW "):
            return None
        draft, file = self.draft, one_file(letter)
        mended = mend(draft, wishes_for(draft, turn.words), _day(turn.written_at, draft))
        if file:
            today, read = turn.tx.now.date(), [f"I read {file.name}."]
            mended.take(
                file.name, lambda draft: Mend(with_file(replace(draft, today=today), file), read, False)
            )
        if not mended.done:
            if mended.is_about_lines:
                raise UserError(*mended.problems, how_to_mend(draft))
            return None
        if mended.draft == draft and not (mended.problems or mended.says_yes):  # "1 yes".
            raise UserError("The draft says that already. To start the project, reply YES alone.")
        said = [*section("Changed", mended.done), *section("Not changed", mended.problems)]
        if mended.says_yes and not mended.may_start:
            said.insert(0, Text("I have not started it yet. If it is right now, reply YES.", "strong"))
        return Amended(opened_again(turn, _preview(turn.tx, mended.draft)), tuple(said), mended.may_start)

    def apply(self, app: App, tx: Tx, item: Item) -> str:
        site, draft = self.site, self.draft
        key, name = site.project.key, site.project.name
        if tx.get(ProjectRow, key):  # `add_site` would load it over that project.
            raise UserError(f"A project has been started as {key} since. Mail NEW again.")
        row = add_site(tx, site, app.settings.address, item.decided_by).row
        if draft and draft.file:  # The mends are then the team's word, which the next UPDATE keeps.
            tx.one(PlanRow, key).loaded = draft.file
        sources = {*(draft.messages if draft else ()), item.message}
        for message in tx.find(Message, col(Message.id).in_(sources - {None})):
            if message.state is Filed.UNFILED and _concerns(tx, message, site.project):
                file_thread(app, tx, message, key, item.decided_by)
        if draft:
            settle_dates(tx, row, draft, item.decided_by)
        return f"{name} is set up as {key}, in dry run."
