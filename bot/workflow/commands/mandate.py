"""MANDATE: in plain words, or a new one tried on the recent past."""

from datetime import timedelta
from itertools import product

from bot.gateway import PRESETS, Mandate, decide, describe, parse_mandate, preset_text
from bot.model.action import ActionKind, Author, Proposal, Verdict
from bot.model.errors import UserError
from bot.model.notice import Block, Text
from bot.model.wording import count, day, listed
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.actions import recipient_name
from bot.workflow.commands.attached import on_disk, one_file
from bot.workflow.commands.base import CommandResult, Preview, Request
from bot.workflow.commands.change import Change
from bot.workflow.commands.naming import only_project, own_projects
from bot.workflow.commands.phrases import EDGES
from bot.workflow.commands.previews import section
from bot.workflow.projects.lifecycle import set_mandate

MANDATE_FILES = (".yaml", ".yml", ".txt")
LOOKS_BACK = timedelta(days=90)
_OUTCOMES = {Verdict.ALLOW: "allowed", Verdict.ASK: "asked about", Verdict.DENY: "denied"}
_CHASES = {ActionKind.STATUS_REQUEST: "A status request to", ActionKind.PRESS: "Pressing others through"}
_PADDING = ("to", "for", "on", "preset")


def mandate(request: Request) -> CommandResult | Preview:
    words = [word.strip(EDGES) for word in request.argument.split()]
    preset = next((word.lower() for word in reversed(words) if word.lower() in PRESETS), "")
    named = " ".join(word for word in words if word.lower() not in (preset, *_PADDING))
    rows = [request.project(named)] if named else own_projects(request)
    if file := one_file(request.letter, MANDATE_FILES):
        from bot.sites.text import read_text  # The readers are slow to import.

        with on_disk(file) as path:
            text = read_text(path)
        return propose_mandate(request, only_project(rows, "MANDATE {}"), text, file.name)
    if preset:
        return propose_mandate(request, only_project(rows, f"MANDATE {{}} {preset}"), preset_text(preset))
    blocks: list[Block] = []
    for row in rows:
        current = parse_mandate(row.mandate)
        blocks += section(f"{row.terms.name}: “{current.name}”", describe(current))
    how = f"To change it, mail MANDATE and {listed(PRESETS, 'or')}, or attach a mandate file."
    return CommandResult("What I may do, and what I ask first", (*blocks, Text(how, "muted")))


def propose_mandate(
    request: Request, row: ProjectRow, text: str, source: str = "mandate"
) -> CommandResult | Preview:
    """`text` is the whole mandate, as YAML."""
    old, new = parse_mandate(row.mandate), parse_mandate(text, source)
    if strays := new.stray_parties(row.terms):
        keys = listed(party.key for party in row.terms.parties)
        raise UserError(f"{source} names {listed(strays)}, but the parties of {row.terms.name} are {keys}.")
    if new.version == old.version:
        return CommandResult.saying("The mandate is unchanged", f"{row.terms.name} has that mandate already.")
    before, after = describe(old), describe(new)
    blocks = (
        *_replay(request.tx, row, new),
        *section("From now on", _effects(row, old, new)),
        *section("The words are the same, but they now cover other mail", _stretched(old, new)),
        *section("No longer in it", [line for line in before if line not in after]),
        *section("The new mandate", [line + " (new)" * (line not in before) for line in after]),
    )
    change = MandateChange(text=text, replaces=old.version)
    return Preview(row.key, f"Change the mandate to “{new.name}”?", blocks, change, weighty=True)


def _effects(row: ProjectRow, old: Mandate, new: Mandate) -> list[str]:
    """What the gateway would really do with a plain chase, whatever the clauses say of themselves."""
    lines, go_betweens = [], {party.reached_via for party in row.terms.parties}
    for party in row.terms.parties:
        for contact, (kind, words) in product(party.contacts, _CHASES.items()):
            chase = Proposal(kind, contact.email, "Status", "Where does this stand?", Author.TEMPLATE)
            before, after = (_OUTCOMES[decide(each, row.terms, chase).verdict] for each in (old, new))
            if before != after and (kind is not ActionKind.PRESS or party.key in go_betweens):
                lines.append(f"{words} {party.name} ({contact.email}) is {after}; it was {before}")
    return lines


def _stretched(old: Mandate, new: Mandate) -> list[str]:
    known = {clause.words for clause in old.clauses}
    return [clause.words for clause in new.clauses if clause.words in known and clause not in old.clauses]


def _replay(tx: Tx, row: ProjectRow, new: Mandate) -> list[Block]:
    actions = tx.find(Action, Action.project == row.key, Action.created_at >= tx.now - LOOKS_BACK)
    lines = [
        f"{day(row.local(action.created_at))}, to {recipient_name(row, action)}, "
        f"“{action.proposal.subject}”: {_OUTCOMES[action.decision.verdict]} then; "
        f"it would have been {_OUTCOMES[verdict]}"
        for action in actions
        if (verdict := decide(new, row.terms, action.proposal).verdict) is not action.decision.verdict
    ]
    past = f"{count(len(actions), 'decision')} of the last {LOOKS_BACK.days} days"
    differed = section(f"Of the {past}, {len(lines)} would have differed", lines)
    return differed or [Text(f"Of the {past}, none would have differed.")]


class MandateChange(Change):
    word: str = "MANDATE"
    text: str
    replaces: str  # A version.

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        is_as_shown = parse_mandate(row.mandate).version == self.replaces
        return adopt_mandate(tx, row, self.text if is_as_shown else None, item.decided_by)


def adopt_mandate(tx: Tx, row: ProjectRow, text: str | None, by: str) -> str:
    if text is None:
        raise UserError("The mandate has changed since I showed you. Mail MANDATE to see it.")
    set_mandate(tx, row, text, by)
    return f"The mandate is now “{parse_mandate(text).name}”."
