"""The one table of commands. It drives parsing, HELP, the docs and what a model is told."""

from functools import partial

from bot.model.fact import FactKind
from bot.model.notice import Block, Bullets, Heading, Text
from bot.workflow.commands import (
    archive,
    away,
    basics,
    contacts,
    holds,
    progress,
    questions,
    reports,
    sending,
    steps,
    writing,
)
from bot.workflow.commands.base import Command, CommandResult, Request
from bot.workflow.commands.chase_this import chase_this
from bot.workflow.commands.days_off import days_off
from bot.workflow.commands.mandate import MandateChange, mandate
from bot.workflow.commands.move import MoveMail, move
from bot.workflow.commands.new import NewProject, new
from bot.workflow.commands.project_changes import TermsChange
from bot.workflow.commands.signature import signature
from bot.workflow.commands.target import target
from bot.workflow.commands.team import team
from bot.workflow.commands.update import Reissue, update
from bot.workflow.commands.why import why
from bot.workflow.home.members import projects_of


def _help(request: Request) -> CommandResult:
    settings = request.app.settings
    rows = projects_of(request.tx, request.member)
    blocks: list[Block] = [
        Text(
            "Forward or copy project mail to me, or put one of these on the first line of a mail to me "
            "alone. Name a step or a project by its key or a few words of its title."
        )
    ]
    for heading, commands in GROUPS.items():
        blocks += [
            Heading(heading),
            Bullets(tuple(f"{command.form}: {command.summary}" for command in commands)),
        ]
    blocks += [
        Heading("To answer an ask"),
        Text(
            "Reply YES, NO, LATER, ALREADY DONE, SENT, UNDO, or EDIT and the new text. For several "
            "items: “1 yes, 2 no” or YES ALL. To correct a date: “1 is 12 March”. To say where a wait "
            "stands: ON TRACK, BLOCKED, OUR MOVE or DELIVERED."
        ),
    ]
    if rows and settings.has_plus_addresses:
        addresses = tuple(f"{row.terms.name}: {settings.plus_address(row.key)}" for row in rows)
        blocks += [Heading("To file under a given project"), Bullets(addresses)]
    return CommandResult("What you can mail to Groundwork", tuple(blocks))


# fmt: off
GROUPS = {
    "Ask me": (
        Command("STATUS", "[project or party]",
            "what needs you, the finish and the waits; or all that a party has promised", basics.status,
            only_tells=True),
        Command("LOOKAHEAD", "[weeks] [project]", "what is due in three weeks, from whom, and what we owe",
            questions.lookahead, example="LOOKAHEAD 6", only_tells=True, openers=("for",)),
        Command("WHAT IF", "step slips 2 weeks", "what that, or another date, would do; it changes nothing",
            questions.what_if, example="WHAT IF oven comes on 3 May", only_tells=True, takes_sentence=True),
        Command("RECOVER", "[project]", "which waits must come by when to meet the target",
            questions.recover, only_tells=True),
        Command("WHY", "[project]", "what sets the date, what moved it, and how sure it is", why,
            only_tells=True),
        Command("DIGEST", "[project]", "a copy of the digest to pass on, with no action links",
            reports.digest),
        Command("RECEIPT", "number", "one ledger record, which `verify` can check", reports.receipt,
            example="RECEIPT 12"),
        Command("EVIDENCE", "[project]", "a zip for a dispute: chronology, mails and ledger",
            reports.evidence),
        Command("HELP", "", "this list", _help, only_tells=True),
    ),
    "Tell me": (
        Command("DONE", "step [date]", "it is finished", progress.done,
            example="DONE oven yesterday", holds_back=True, takes_sentence=True),
        Command("EXPECT", "step date", "a date that you were told", progress.expect,
            example="EXPECT permit 12 March", holds_back=True, takes_sentence=True),
        Command("ON TRACK", "step", "all is well with it, so chase it as usual",
            partial(progress.set_standing, FactKind.ON_TRACK), example="ON TRACK oven", only_alone=True),
        Command("BLOCKED", "step", "it is in trouble, with no date",
            partial(progress.set_standing, FactKind.BLOCKED), example="BLOCKED permit", holds_back=True),
        Command("OUR MOVE", "step", "they are waiting on us",
            partial(progress.set_standing, FactKind.WAITING), example="OUR MOVE permit", holds_back=True),
        Command("NOTE", "[project:] words", "a private note in the ledger", progress.note,
            example="NOTE the agent hinted at a rent review", takes_lines_below=True, keeps_words=True),
        Command("CONTACT", "party address [senior]", "the address to use; or a class, or via another party",
            contacts.contact, contacts.ContactChange, "CONTACT Oven Works sam@ovens.example",
            takes_sentence=True, openers=("for", "at")),
        Command("MOVE", "[mail] to project", "refile a mail, and undo what it changed", move, MoveMail,
            "MOVE oven delay to bakery", takes_sentence=True, openers=("to", "this", "that", "it")),
        Command("SIGNATURE", "", "the lines below are your signature, to be passed over", signature,
            takes_lines_below=True),
    ),
    "Write to them": (
        Command("CHASE", "step [NOW]", "ask them now; without NOW, take back a SNOOZE, MINE, NEVER or NO",
            holds.chase, holds.LiftHolds, "CHASE permit NOW", only_alone=True, openers=("up",)),
        Command("TELL", "party words", "pass on your words and any attached files, after a yes", writing.tell,
            example="TELL Oven Works the site opens at 7", takes_lines_below=True, takes_file=True,
            keeps_words=True, takes_sentence=True),
        Command("PUSH BACK", "[step]", "dispute a later date, and draft a mail that asks for the old one",
            writing.push_back, example="PUSH BACK oven", openers=("on",)),
    ),
    "Hold me back": (
        Command("SNOOZE", "step [until date]", "no chase until then, or for five working days", holds.snooze,
            example="SNOOZE oven until Friday", holds_back=True),
        Command("MINE", "step", "you will chase it yourself", holds.mine, example="MINE permit",
            holds_back=True),
        Command("NEVER", "step", "never chase it", holds.never, example="NEVER landlord consent",
            holds_back=True),
        Command("PAUSE", "[project]", "stop all chasing at once", basics.pause, holds_back=True),
        Command("RESUME", "[project]", "start again", basics.resume, only_alone=True),
        Command("DRY RUN", "[project]", "write to nobody outside the team", sending.dry_run, holds_back=True),
    ),
    "Change the schedule": (
        Command("NEW", "name", "start a project from forwarded mail, a schedule or log, or typed lines",
            new, NewProject, "NEW Corner Bakery", takes_lines_below=True, takes_file=True),
        Command("UPDATE", "[project]", "load the attached, re-issued schedule", update, Reissue,
            takes_file=True, openers=("for",)),
        Command("CHASE THIS", "[what] [by date]", "above a forward: track it as a new wait", chase_this,
            steps.AddStep),
        Command("ADD", "who owes what by date [before step]", "track a new step", steps.add, steps.AddStep,
            "ADD Vale Gas owes the meter by 12 March", takes_sentence=True, openers=("we", "i", "to")),
        Command("CANCEL", "step", "it is no longer needed", steps.cancel, steps.StatusChange,
            "CANCEL permit"),
        Command("RESTORE", "step", "open a cancelled or finished step again", steps.restore,
            steps.StatusChange,
            "RESTORE permit"),
        Command("TARGET", "[project] date", "the date to finish by", target, TermsChange,
            "TARGET 14 May", takes_sentence=True),
        Command("DAYS OFF", "[project:] dates", "days on which the site is closed; “none” clears them",
            days_off, TermsChange, "DAYS OFF 24 December to 3 January", openers=("from", "on")),
    ),
    "Change the terms": (
        Command("GO LIVE", "[project]", "start writing to outsiders, after a preview", sending.go_live,
            sending.GoLive),
        Command("MANDATE", "[project] [preset]", "what I may do; a preset or an attached file changes it",
            mandate, MandateChange, "MANDATE supervised", takes_lines_below=True, takes_file=True),
        Command("TEAM", "[add or remove] [address] [role]", "list the members, or change one", team,
            TermsChange, "TEAM add Sam Lee sam@owner.example approver", takes_sentence=True),
        Command("AWAY", "until date, deputy", "a member answers for you until that morning", away.away,
            away.Away, "AWAY until 12 March, sam@owner.example",
            takes_sentence=True, openers=("for", "to", "this")),
        Command("BACK", "", "end that early, and catch up", away.back, only_alone=True),
        Command("ARCHIVE", "project", "stop all work on it, and keep its records", archive.archive,
            example="ARCHIVE cafe", only_alone=True),
        Command("UNARCHIVE", "[project]", "bring it back", archive.unarchive, archive.Unarchive),
    ),
}
# fmt: on
COMMANDS = tuple(command for commands in GROUPS.values() for command in commands)
BY_NAME = {command.name: command for command in COMMANDS}


def vocabulary_text() -> str:
    """A line for each word, for a model that turns plain words into commands."""
    return "\n".join(
        f"{command.form}: {command.summary}" + (f" (as in: {command.example})" if command.example else "")
        for command in COMMANDS
    )
