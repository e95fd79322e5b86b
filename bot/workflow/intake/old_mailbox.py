"""Drafts a project from imported mail that belongs to none."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlmodel import col, select

from bot.mail.reading import Unreadable, read_letter
from bot.model.errors import UserError
from bot.model.letter import Kind, Letter
from bot.model.notice import Text
from bot.store.tables.mail import Filed, Message, RawMail
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.base import CommandResult, Request
from bot.workflow.commands.new import propose_project
from bot.workflow.commands.parties import is_own
from bot.workflow.commands.performing import shown_back
from bot.workflow.commands.starting.from_mail import mails_in
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming, digest_of, keep_message, written_at
from bot.workflow.intake.importing import import_mail

MAX_MAILS = 1000


def keep_for_new_project(app: App, messages: Iterable[bytes]) -> list[int]:
    """Unfiled, since the people on it would file it under their other projects. Returns the ids."""
    kept = []
    for raw in messages:
        try:
            letter = read_letter(raw)
        except Unreadable:
            import_mail(app, [raw], lambda done, total: None)  # Which sets it aside, with the reason.
            continue
        with app.store.write() as tx:
            if known := tx.first(Message, Message.digest == digest_of(letter)):
                kept.append(known.id)
                continue
            at = written_at(letter.date, tx.now)
            incoming = Incoming(tx.next_id(RawMail), letter, digest_of(letter), at, at, history=True)
            tx.append(RawMail, id=incoming.id, data=raw)
            keep_message(tx, incoming, Filed.UNFILED, None, "imported for a new project, if it is about that")
            kept.append(incoming.id)
    return kept


def draft_from_imported(app: App, ids: Sequence[int], name: str, member: str) -> tuple[str, CommandResult]:
    """Returns whose draft it is: the mailbox's owner, unless `member` says. Nothing is mailed."""
    with app.store.read() as tx:
        unfiled = _unfiled(tx, ids)
        letters = [read_letter(tx.one(RawMail, each).data) for each in unfiled[-MAX_MAILS:]]
    if not letters:
        raise UserError(
            "none of this mail is left to draft a project from; `groundwork inbox` says where it went"
        )
    member = member or _owner(app, letters)
    own = [each for each in letters if each.sender == member]
    # Their own last mail gives their name, and the clock by which to guess their time zone.
    sender = Letter(
        "", member, "", (own or letters)[-1].date, "", "", sender_name=own[-1].sender_name if own else ""
    )
    mails = [mail for letter in reversed(letters) for mail in mails_in(letter)]
    with app.store.write() as tx:
        request = Request(app, tx, member, name, "", sender)
        said = shown_back(request, propose_project(request, mails, unfiled[-MAX_MAILS:], chosen=False))
    if len(unfiled) > MAX_MAILS:
        words = Text(f"I drafted it from the newest {MAX_MAILS:,} of {len(unfiled):,} mails.")
        said = replace(said, blocks=(words,))
    return member, said


def mail_without_project(app: App) -> list[int]:
    """All the old mail, as long as there is no project that it could be about."""
    with app.store.read() as tx:
        return (
            []
            if tx.first(ProjectRow)
            else list(tx.run(select(Message.id).where(col(Message.history))).scalars())
        )


def _unfiled(tx: Tx, ids: Sequence[int]) -> list[int]:
    """Oldest first."""
    query = select(Message.written_at, Message.id).where(
        Message.state == Filed.UNFILED, Message.kind == Kind.HUMAN
    )
    return [number for _, number in sorted(tx.among(query, col(Message.id), list(set(ids))))]


def _owner(app: App, letters: Sequence[Letter]) -> str:
    """The address that is on most of the mail."""
    people = Counter(each for letter in letters for each in {letter.sender, *letter.recipients})
    people = Counter(
        {each: n for each, n in people.items() if each and not is_own(each, app.settings.address)}
    )
    likeliest = [each for each, number in people.items() if number == max(people.values())]
    likeliest = [each for each in likeliest if each in app.settings.starters] or likeliest
    senders = {letter.sender for letter in letters}
    likeliest = [each for each in likeliest if each not in senders] or likeliest
    if len(likeliest) != 1:
        raise UserError("I cannot tell whose mail this is; say who leads the project with --as ADDRESS")
    return likeliest[0]
