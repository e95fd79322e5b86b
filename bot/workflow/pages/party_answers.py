"""A party answers a chase on a page. It is filed as their mail would be, so it approves nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import Enum, StrEnum, auto

from email_validator import EmailNotValidError, validate_email

from bot.mail.compose import compose, new_message_id
from bot.model.errors import UserError
from bot.model.fact import Fact, FactKind, Origin
from bot.model.letter import Letter, Outgoing
from bot.model.route_reason import RouteReason
from bot.model.tokens import redact
from bot.model.wording import day
from bot.outbox.answer_links import linked_action
from bot.store.tables.actions import Action
from bot.store.tables.mail import Filed, RawMail
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.filing.filer import Filer
from bot.workflow.home.app import App
from bot.workflow.home.daily_limits import within_daily_limit
from bot.workflow.home.incoming import Incoming, digest_of, keep_message
from bot.workflow.home.plans import due_date, forecast_of, plan_of, today_of

MAX_ANSWERS_A_DAY = 10  # From one address, over all of its links.
LONGEST_NOTE = 2000
FURTHEST_DATE = timedelta(days=5 * 365)
SOURCE = "on the answer page"


class Choice(StrEnum):
    ON_TRACK = "on_track"
    NEW_DATE = "new_date"
    WAITING = "waiting"
    PROBLEM = "problem"
    DONE = "done"


class Wish(StrEnum):
    SOMEONE_ELSE = "someone_else"
    STOP = "stop"


class Closed(Enum):
    DEAD_LINK = auto()
    TOO_MANY = auto()


_MEANINGS = {
    Choice.ON_TRACK: (FactKind.ON_TRACK, "on track."),
    Choice.NEW_DATE: (FactKind.EXPECTED, "now expected on {}."),
    Choice.WAITING: (FactKind.WAITING, "we are waiting on you."),
    Choice.PROBLEM: (FactKind.BLOCKED, "there is a problem."),
    Choice.DONE: (FactKind.DONE, "done."),
}


@dataclass(frozen=True, slots=True)
class Question:
    """All that the page knows. Each word of it was in the chase."""

    project_name: str
    labels: tuple[str, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Form:
    """As the browser gave it, unchecked."""

    items: Sequence[tuple[str, str]] = ()  # A choice and a date for each label.
    note: str = ""
    wish: str = ""
    address: str = ""


def question_for(app: App, token: str) -> Question | None:
    with app.store.read() as tx:
        if (action := linked_action(tx, token)) is None:
            return None
        name, proposal = tx.one(ProjectRow, action.project).terms.name, action.proposal
        return Question(name if name in proposal.body else "", proposal.labels, proposal.body)


def answer(app: App, token: str, form: Form) -> str | Closed:
    """Returns their answer in words. Raises UserError if it says nothing, or is incomplete."""
    with app.store.write() as tx:
        if (action := linked_action(tx, token)) is None:
            return Closed.DEAD_LINK
        row = tx.one(ProjectRow, action.project)
        note = redact("".join(c for c in form.note if c.isprintable() or c in "\n\t")).strip()
        if len(note) > LONGEST_NOTE:
            raise UserError(f"The note can hold {LONGEST_NOTE:,} characters. Please reply by mail instead.")
        facts = [*_about_items(action, form, today_of(tx, row)), *_about_themselves(form)]
        if not (facts or note):
            raise UserError(
                "Nothing was chosen, so nothing was sent. Please pick an answer, or write a note."
            )
        if not within_daily_limit(tx, f"answers from {action.recipient}", MAX_ANSWERS_A_DAY):
            return Closed.TOO_MANY
        return _file(app, tx, row, action, facts, note)


def _about_items(action: Action, form: Form, today: date) -> Iterator[Fact]:
    for step, label, (given, typed) in zip(action.steps, action.proposal.labels, form.items, strict=True):
        if typed and given != Choice.NEW_DATE:
            raise UserError(f"For {label}, please choose “A new date”, or clear the date.")
        if given not in _MEANINGS:
            continue
        kind, words = _MEANINGS[Choice(given)]
        fact = Fact(kind, f"{label}: {words}", step=step, date=today if kind is FactKind.DONE else None)
        if kind is FactKind.EXPECTED:
            when = _date(typed, label, today)
            fact = replace(fact, quote=f"{label}: {words.format(day(when))}", earliest=when, latest=when)
        yield fact


def _date(typed: str, label: str, today: date) -> date:
    try:
        when = date.fromisoformat(typed.strip())
    except ValueError:
        raise UserError(f"Please give the new date for {label}, such as {today.isoformat()}.") from None
    if not today <= when <= today + FURTHEST_DATE:
        raise UserError(f"Please check the date for {label}: {day(when)} has passed, or is years away.")
    return when


def _about_themselves(form: Form) -> Iterator[Fact]:
    """Like a reply that says so, either stops mail to them. An address is written to only after a yes."""
    if form.address.strip() and form.wish != Wish.SOMEONE_ELSE:
        raise UserError("Please choose “Write to someone else”, or clear the address.")
    if form.wish == Wish.SOMEONE_ELSE:
        try:
            checked = validate_email(form.address.strip(), check_deliverability=False, allow_smtputf8=False)
        except EmailNotValidError:
            raise UserError("Please give the mail address of the person whom I should write to.") from None
        address = str(checked.ascii_email).lower()
        yield Fact(FactKind.STOP, f"Please write to {address}, and not to me.", stand_in=address)
    elif form.wish == Wish.STOP:
        yield Fact(FactKind.STOP, "Please stop writing to me.")


def _file(app: App, tx: Tx, row: ProjectRow, action: Action, facts: list[Fact], note: str) -> str:
    """The note goes on each card that the answer raises. If there is none, it is read like a mail."""
    on_cards = [note and _raises_a_card(tx, row, fact) for fact in facts]
    facts = [
        replace(f, quote=f"{f.quote} {note}") if on else f for f, on in zip(facts, on_cards, strict=True)
    ]
    text = "\n\n".join(filter(None, (*(fact.quote for fact in facts), "" if any(on_cards) else note)))
    incoming = _as_mail(app, tx, row, action, text)
    letter, reader = incoming.letter, plan_of(tx, row).reader(row.terms)
    answered = tuple(fact.step for fact in facts if fact.step) or action.steps
    about = ", ".join(map(plan_of(tx, row).title, answered))
    noted = Letter("", letter.sender, about, letter.date, note, note)
    read = reader.read(noted, answered, tx.now) if note else ()  # Its subject alone would read as unclear.
    facts += [fact for fact in read if fact.kind is FactKind.STOP or not any(on_cards)]
    stated = {"author": letter.sender, "written": today_of(tx, row), "source": SOURCE}
    facts = [replace(f, **stated, origin=Origin(tx.now, tx.now, letter.message_id)) for f in facts]  # type: ignore[arg-type]
    reason, filer = f"given on the answer page of action {action.id}", Filer(app, tx, [incoming])
    filer.file(incoming, row.key, reason, stated=facts)
    keep_message(tx, incoming, Filed.FILED, row.key, reason, RouteReason.ANSWER_PAGE)
    filer.finish()
    return text


def _raises_a_card(tx: Tx, row: ProjectRow, fact: Fact) -> bool:
    step = plan_of(tx, row).steps.get(fact.step or "")
    if not (step and step.is_open) or fact.kind is FactKind.ON_TRACK:
        return fact.kind is FactKind.STOP
    return fact.latest is None or fact.latest > due_date(step, forecast_of(tx, row))


def _as_mail(app: App, tx: Tx, row: ProjectRow, action: Action, words: str) -> Incoming:
    """Stores the answer as a mail that says what it is, so that packs and pages can show it."""
    own, sender = app.settings.address, action.recipient
    text = (
        f"{words}\n\n-- \nGroundwork wrote this down. It was given on the page that was mailed to {sender}.\n"
    )
    subject, references = f"Answer page: {action.proposal.subject}", (action.message_id,)
    message_id, at = new_message_id(own), row.local(tx.now)
    mail = Outgoing(sender, "", own, subject, text, at, message_id, "", references=references)
    number = tx.next_id(RawMail)
    tx.append(RawMail, id=number, data=compose(mail, to_outsider=True))
    letter = Letter(message_id, sender, subject, at, text, words, to=(own,), references=references)
    return Incoming(number, letter, digest_of(letter), tx.now, tx.now)
