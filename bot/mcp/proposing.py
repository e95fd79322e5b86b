"""The tools that propose. Each raises an ask for a person, and changes nothing else."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from bot.approvals.authority import Authority
from bot.mcp import results as r
from bot.mcp.arguments import File, Line, MailNumber, ProjectName, Prose, Reading, StepKey
from bot.mcp.reading import ask_of
from bot.model.letter import Attachment
from bot.model.wording import listed
from bot.store.tables.approvals import Item
from bot.workflow.assistant import changes, outgoing, readings, relaying
from bot.workflow.assistant.asking import Assistant
from bot.workflow.home.health import is_freshly_fetched


def relay_mail(
    assistant: Assistant,
    sender: Annotated[Line, Field(description="Its From address alone.")],
    subject: Line,
    text: Annotated[Prose, Field(description="The sender's own words, copied exactly and never summed up.")],
    sent: Annotated[datetime, Field(description="Its Date.")],
    project: ProjectName = "",
) -> r.Relayed:
    """Files an outside party's mail that you found with another tool, marked as relayed and unproven.
    The bot reads it and asks the approver; no date changes before their yes. If it misreads the mail,
    follow with `propose_reading`. A mail that the member forwards to the bot is better evidence."""
    message, item = relaying.relay(assistant, assistant.project(project), sender, subject, text, sent)
    return r.Relayed(mail=message.id, **dict(_asked(assistant, item)))


def propose_reading(
    assistant: Assistant,
    mail: MailNumber,
    news: Annotated[list[Reading], Field(min_length=1, max_length=10)],
) -> r.Asked:
    """Says what a filed mail means for the waits, for the approver to confirm. Each quote must be in the
    mail. Count dates from the day that it was written. If you are unsure, leave it to the member."""
    return _asked(assistant, readings.propose_reading(assistant, mail, [each.statement() for each in news]))


def propose_chase(assistant: Assistant, step: StepKey, project: ProjectName = "") -> r.Ruling:
    """Proposes the bot's own status request for one wait, to the right contact. Prefer this to writing
    one. You get the mandate's decision and clause; it goes only on the approver's yes."""
    return _ruling(assistant, outgoing.propose_chase(assistant, assistant.project(project), step))


def propose_mail(
    assistant: Assistant,
    to: Annotated[Line, Field(description="One address.")],
    subject: Line,
    text: Prose,
    steps: Annotated[tuple[StepKey, ...], Field(max_length=20, description="The waits it is about.")] = (),
    project: ProjectName = "",
) -> r.Ruling:
    """Proposes a mail in your words to a party, from the bot's address. The gateway denies it or asks the
    approver. Write as the lead's assistant. Never reveal float, a needed-by date or another project, and
    never pay, sign or accept. The same recipient and subject replaces your earlier draft."""
    row = assistant.project(project)
    return _ruling(assistant, outgoing.propose_mail(assistant, row, to, subject, text, steps))


def propose_change(assistant: Assistant, command: Prose, file: File | None = None) -> r.Asked:
    """Proposes one command that a member could mail, such as `EXPECT permit 12 March`, `DONE oven`,
    `ADD Vale Gas owes the meter by 12 March`, `CONTACT Vale Gas desk@vale.example`, `SNOOZE oven`, `PAUSE`,
    `GO LIVE`, or `UPDATE` with a file. `report` with HELP lists them all. With several projects, write
    `DONE cafe: oven`. Nothing applies before a yes, not even PAUSE: to stop at once, the member mails it."""
    return _asked(assistant, changes.propose_change(assistant, command, _attached(file)))


def propose_project(
    assistant: Assistant,
    name: Line,
    lines: Annotated[
        list[Line],
        Field(
            max_length=200,
            description="A line for each wait or piece of our own work, and for any setting.",
            examples=[
                [
                    "Oven Works (vendor) orders@ovens.example owes the oven by 12 March 2027",
                    "Flue consent from Quay Estates (landlord) via Pier Lettings by 31 March 2027",
                    "We fit the kitchen, 2 weeks, after oven and flue consent",
                    "Target: 30 April 2027",
                    "zone: London",
                    "country: GB",
                ]
            ],
        ),
    ],
    schedule: File | None = None,
) -> r.Asked:
    """Drafts a new project from lines of who owes what by when, or from a schedule file. Use only dates
    and addresses that you were given. Read the card for lines that were not used, and propose it again
    under the same name to mend them. It starts, in dry run, on the member's yes."""
    text = "\n".join((f"NEW {name}", *lines))
    return _asked(assistant, changes.propose_change(assistant, text, _attached(schedule)))


def propose_mandate(
    assistant: Assistant,
    mandate_yaml: Annotated[Prose, Field(description="The whole mandate. Start from that in `projects`.")],
    project: ProjectName = "",
) -> r.Asked:
    """Proposes new rules for what the bot may send unasked. The card shows what would change, and how
    recent mail would have been decided. For a preset, use `propose_change` with `MANDATE supervised`."""
    command = f"MANDATE {assistant.project(project).key}"
    file = _attached(File(name="mandate.yaml", text=mandate_yaml))
    return _asked(assistant, changes.propose_change(assistant, command, file))


def _attached(file: File | None) -> Attachment | None:
    return Attachment(file.name, "text/plain", file.text.encode(errors="replace")) if file else None


def _asked(assistant: Assistant, item: Item) -> r.Asked:
    asked = Authority(assistant.tx).asked(item)
    when = "now" if item.urgent else "with the day's routine mail, by the next working morning"
    if not is_freshly_fetched(assistant.tx):
        when = "once `groundwork run` is running, which it seems not to be"
    then = f"Nothing has changed. The bot asks {listed(asked)} by mail {when}. Only they can answer."
    if assistant.app.settings.transport == "maildir":
        then += " No mail server is set, so that mail only lands in the folder mail/sent of the bot's home."
    return r.Asked(ask=ask_of(item), asked=asked, next=then)


def _ruling(assistant: Assistant, ruling: outgoing.Ruling) -> r.Ruling:
    return r.Ruling(
        action=ruling.action.id,
        to=ruling.action.recipient,
        decision=ruling.decision.verdict,
        clause=ruling.decision.clause,
        state=ruling.action.state,
        asked=_asked(assistant, ruling.item) if ruling.item else None,
    )


TOOLS = (
    relay_mail, propose_reading, propose_chase, propose_mail, propose_change, propose_project, propose_mandate
)  # fmt: skip
