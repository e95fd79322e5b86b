"""An assistant's reading of a mail. Code finds its quotes, and a person says whether it is right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from bot.approvals.items import close
from bot.claude.checking import Checker
from bot.claude.sources import Passage, passages
from bot.claude.statements import Statement
from bot.model.errors import UserError
from bot.model.fact import Fact, FactKind
from bot.model.letter import Kind
from bot.model.notice import Block, Quote, Text
from bot.model.tokens import redact
from bot.model.wording import day, listed
from bot.notices.statements import quotation, statement
from bot.schedule import with_facts
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.mail import Filed, Message
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.workflow.answers.proposed_reading import ProposedReading, basis_of, said_about
from bot.workflow.assistant.asking import Assistant
from bot.workflow.claude.work import outside_words
from bot.workflow.commands.previews import effect_on_finish, section
from bot.workflow.filing.fact_batch import TO_CONFIRM
from bot.workflow.home.incoming import stored_incoming
from bot.workflow.home.plans import plan_of, today_of
from bot.workflow.statements.applying import titles_of
from bot.workflow.statements.order import said_order

RELAYED = "[Relayed, unproven]"
LONGEST_SHOWN = 4000
FURTHEST = timedelta(days=3653)
_STANDINGS = (FactKind.BLOCKED, FactKind.WAITING, FactKind.ON_TRACK)
_UNPROVEN = (
    "I did not receive this mail, so I cannot tell whether it is real or whole. Check it against your own "
    "mailbox; if you forward it to me, I file the real one."
)


def mail_named(assistant: Assistant, number: int) -> tuple[ProjectRow, Message]:
    """Only what is kept under one of the member's projects: never a command, an answer or unfiled mail."""
    message = assistant.tx.get(Message, number)
    for row in assistant.projects():
        if message and message.project == row.key:
            return row, message
    raise UserError(f"No project of {assistant.member} has a mail {number}.")


def passages_of(assistant: Assistant, row: ProjectRow, message: Message) -> list[Passage]:
    """What a model may see of it: outsiders' new words and files, and nothing that members or we wrote."""
    letter = stored_incoming(assistant.tx, message).letter
    letter = replace(letter, new_text=letter.quotable_text, date=row.local(message.written_at))
    return passages(outside_words(row, letter), assistant.app.settings.address)


def unclear_mail(assistant: Assistant, row: ProjectRow) -> list[FactRow]:
    """The words that were not understood and still await a member, newest first."""
    found = assistant.tx.find(FactRow, project=row.key, kind=FactKind.UNCLEAR, state=FactState.UNCONFIRMED)
    return sorted((each for each in found if each.message), key=said_order, reverse=True)


def propose_reading(assistant: Assistant, number: int, statements: Sequence[Statement]) -> Item:
    row, message = mail_named(assistant, number)
    if not (source := passages_of(assistant, row, message)):
        raise UserError(f"Mail {number} holds no words from outside the team.")
    schedule, faults = plan_of(assistant.tx, row).schedule, list[str]()
    checker = Checker(row.terms, schedule, source, message.kind is Kind.AUTO_REPLY, faults)
    facts = list(checker.facts(statements))
    if faults:
        raise UserError(f"Nobody was asked, because the reading has {listed(dict.fromkeys(faults))}.")
    if unusable := [fact for fact in facts if not _is_usable(assistant, row, message, fact)]:
        raise UserError(
            f"Nobody was asked, because I cannot use “{unusable[0].kind}” as it stands. A date needs one "
            "step and must lie within ten years, and a relayed mail cannot show that all is well."
        )
    return ask_about(assistant, row, message, facts, "reading")


def ask_about(
    assistant: Assistant, row: ProjectRow, message: Message, read: Sequence[Fact], what: str
) -> Item:
    tx, is_relayed = assistant.tx, message.state is Filed.RELAYED
    source = f"mail {message.id} from {message.author}"
    source += (
        f", relayed by {assistant.name} and unproven" if is_relayed else f", as {assistant.name} read it"
    )
    facts = tuple(
        replace(fact, quote=redact(fact.quote), source=source, origin=None)
        for fact in map(_as_standing, read)
        if _is_usable(assistant, row, message, fact)
    )
    for earlier in ProposedReading.find(tx, project=row.key, state=ItemState.OPEN):
        if ProposedReading.of(earlier).mail == message.id:
            close(earlier, "the assistant read it again")
    said = [statement(fact, titles_of(tx, row, fact)) for fact in facts]
    title = f"Confirm: {listed(said[:2])}?" if said else f"Have you seen this mail from {message.sender}?"
    item = ProposedReading(mail=message.id, facts=facts, shown=basis_of(tx, row, facts)).open(
        tx,
        row.key,
        f"{RELAYED} {title}" if is_relayed else title,
        *_card(assistant, row, message, facts, said),
        addressee=assistant.addressee(row.key),
    )
    if is_relayed:  # Until it is answered, that party's waits are unclear, and none is chased unasked.
        item.outsider = assistant.app.directory(tx).party_in(row.key, message.sender) or ""
    return assistant.ask(item, what, message=message.id)


def _as_standing(fact: Fact) -> Fact:
    """A request that holds up a step makes it our move."""
    return (
        replace(fact, kind=FactKind.WAITING, asks=None, due=None) if fact.kind is FactKind.REQUEST else fact
    )


def _is_usable(assistant: Assistant, row: ProjectRow, message: Message, fact: Fact) -> bool:
    """An absence is not, since its stand-in would become a recipient."""
    today, steps = today_of(assistant.tx, row), plan_of(assistant.tx, row).steps
    if not all(steps[key].is_open for key in fact.steps):
        return False
    if fact.kind in TO_CONFIRM:
        days = filter(None, (fact.earliest, fact.latest, fact.date))
        return bool(fact.step) and all(abs(each - today) < FURTHEST for each in days)
    if fact.kind is FactKind.ON_TRACK and message.state is Filed.RELAYED:
        return False
    return fact.kind is FactKind.STOP or (_as_standing(fact).kind in _STANDINGS and bool(fact.steps))


def _card(
    assistant: Assistant, row: ProjectRow, message: Message, facts: Sequence[Fact], said: Sequence[str]
) -> Iterator[Block]:
    """With the mail's words around the quotes, since a quote can be true and still mislead."""
    tx, source = assistant.tx, passages_of(assistant, row, message)
    words = "\n\n".join(each.text.strip() for each in source if not each.source)
    words = redact(words[:LONGEST_SHOWN]) + ("…" if len(words) > LONGEST_SHOWN else "")
    yield assistant.byline
    yield Quote(f"{message.subject}\n\n{words}", f"{message.author}, {day(row.local(message.written_at))}")
    if message.state is Filed.RELAYED:
        yield Text(_UNPROVEN, "strong")
        if not assistant.app.directory(tx).party_in(row.key, message.sender):
            yield Text("The sender is not on the project.")
    if not facts:
        yield Text("I found nothing in it to record, so neither answer changes a date.")
        return
    lines = [f"{each}: “{fact.quote}”" for each, fact in zip(said, facts, strict=True)]
    yield from section("A yes records this as your word", lines)
    if any(fact.kind in TO_CONFIRM for fact in facts):  # "Unchanged" beside trouble would reassure.
        yield effect_on_finish(tx, row, with_facts(plan_of(tx, row).schedule, facts))
    others = [each for each in said_about(tx, row, facts) if each.message != message.id]
    if others and others[-1].order[0] > message.written_at:
        yield Text("There is newer word, which a yes would overrule:", "strong")
        yield quotation(others[-1].fact)
