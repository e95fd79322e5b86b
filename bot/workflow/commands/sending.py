"""GO LIVE, after a preview and a yes of its own; DRY RUN, at once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from bot.approvals.items import close
from bot.gateway import decide, parse_mandate
from bot.model.action import ActionKind, Verdict
from bot.model.errors import UserError
from bot.model.notice import Block, Draft, Text
from bot.model.project import Party, Sending
from bot.model.snapshot import Wait
from bot.model.wording import listed
from bot.planner.chases import next_step, planned_move, proposal_to
from bot.planner.timing import Timing
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.snapshots import snapshot_of
from bot.workflow.commands.base import CommandResult, Preview, Request
from bot.workflow.commands.change import Change
from bot.workflow.commands.naming import only_project, own_projects
from bot.workflow.commands.previews import basis, section
from bot.workflow.home.members import named_projects
from bot.workflow.projects.lifecycle import set_sending

_HEADINGS = {
    Verdict.ALLOW: "Would be chased without asking you",
    Verdict.ASK: "Would be chased only after a yes",
    Verdict.DENY: "Would not be chased",
}


def go_live(request: Request) -> CommandResult | Preview:
    row = only_project(request.projects(), "GO LIVE {}")
    if row.terms.sending is Sending.LIVE:
        return CommandResult.saying(f"{row.terms.name} is live already", "DRY RUN turns that off at once.")
    words = (
        "With a yes I write to people outside the team, in working hours, as far as the mandate allows. "
        "Nothing that was decided in dry run is released: I plan afresh. DRY RUN goes back at once."
    )
    blocks = (Text(words), *_preview(request.tx, row))
    return Preview(row.key, f"Go live on {row.terms.name}?", blocks, GoLive(shown=_basis(row)), weighty=True)


def _preview(tx: Tx, row: ProjectRow) -> Iterator[Block]:
    """What the gateway says to a chase for each wait, and the text of the first that would go unasked."""
    snapshot = replace(snapshot_of(tx, row), project=replace(row.terms, sending=Sending.LIVE))
    timing, mandate = Timing(snapshot), parse_mandate(row.mandate)
    by_hop: dict[Party, list[Wait]] = defaultdict(list)
    for wait in sorted(snapshot.waits, key=lambda wait: wait.float_days):
        by_hop[row.terms.route(wait.party)[0]].append(wait)
    lines: dict[Verdict, list[str]] = defaultdict(list)
    samples = []
    for hop, waits in by_hop.items():
        address = next((contact.email for contact in hop.contacts if not contact.senior), "")
        if not address:
            lines[Verdict.DENY].append(f"{hop.name}: I have no address")
            continue
        for wait in waits:
            move = timing.move(wait)
            to = move.to or address
            proposal = proposal_to(snapshot, ActionKind.STATUS_REQUEST, to, [wait], "")
            verdict = decide(mandate, row.terms, proposal).verdict
            if verdict is Verdict.ALLOW and proposal.held_back:
                verdict = Verdict.ASK
            asks_first = verdict is Verdict.ASK
            then = planned_move(timing, move, asks_first) if move.on else next_step(snapshot, wait, timing)
            line = f"{hop.name} ({to}), for {wait.title}"
            lines[verdict].append(line if verdict is Verdict.DENY else f"{line}. Next: {then}")
            if verdict is Verdict.ALLOW:
                samples.append(Draft(to, proposal.subject, proposal.body))
    for verdict, heading in _HEADINGS.items():
        yield from section(heading, lines[verdict])
    if samples:
        yield from (Text("Such a chase reads like this:"), samples[0])
    else:
        yield Text("As things stand, nothing would go without a yes.")


def _basis(row: ProjectRow) -> str:
    return basis(parse_mandate(row.mandate).version, row.terms.parties)


class GoLive(Change):
    word: str = "GO LIVE"
    shown: str

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        if _basis(row) != self.shown:
            raise UserError("The mandate or the parties have changed since the preview. Mail GO LIVE again.")
        set_sending(tx, row, Sending.LIVE, item.decided_by)
        return f"{row.terms.name} is live."


def dry_run(request: Request) -> CommandResult:
    """If it is unclear which project is meant, this applies to all of theirs, as PAUSE does."""
    theirs = own_projects(request)
    rows = named_projects(theirs, request.argument) or theirs
    for row in rows:
        set_sending(request.tx, row, Sending.DRY_RUN, request.member)
        for item in GoLive.pending(request.tx, Item.project == row.key):
            close(item, f"{request.member} asked for a dry run", request.member)
    names = listed(row.terms.name for row in rows)
    words = "I write to nobody outside the team, and have withdrawn any chase that had not left."
    return CommandResult.saying(f"Dry run: {names}", words)
