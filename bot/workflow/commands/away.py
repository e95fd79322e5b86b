"""AWAY and BACK."""

import re
from datetime import datetime, timedelta

from bot.approvals.items import close
from bot.model.errors import UserError
from bot.model.notice import Text
from bot.model.project import Member
from bot.model.schedule import DAY_START
from bot.model.wording import day, listed
from bot.store.tables.approvals import Item
from bot.store.tables.projects import Cover
from bot.store.transaction import Tx
from bot.workflow.commands.base import CommandResult, Preview, Request
from bot.workflow.commands.change import Change
from bot.workflow.commands.naming import own_projects
from bot.workflow.commands.phrases import split_addresses, split_date, stems
from bot.workflow.home.app import App
from bot.workflow.home.members import working_hours_of
from bot.workflow.reports.covers import CATCH_UP_SUBJECT, end_cover, shared_projects, start_cover

LONGEST = timedelta(days=92)
_PADDING = re.compile(r"\b(?:deputy|is|my|will|covers?|covering|for me|ask|with|stands? in|please)\b", re.I)
_FORM = "Write it as: AWAY until 12 March, sam@company.example"


def away(request: Request) -> Preview:
    tx, member, rows = request.tx, request.member, own_projects(request)
    hours = working_hours_of(rows, member)
    today = tx.now.astimezone(hours.zone).date()
    words, addresses = split_addresses(request.argument)
    dated = split_date(words, request.written_at.astimezone(hours.zone).date(), hours.holidays)
    if dated.days is None:
        raise UserError(f"Until when? {_FORM}")
    first, back = dated.days
    if first < back and not dated.is_length:  # "Until next week" is its start; "next week" is all of it.
        back = first if re.search(r"\b(?:until|till?)\b", words, re.I) else back + timedelta(days=1)
    if not today < back <= today + LONGEST:
        raise UserError(
            f"A cover runs from now for at most {LONGEST.days} days, and {day(back)} is not in those."
        )
    others = {each.email: each for row in rows for each in row.terms.team if each.email != member}
    deputy = _deputy(list(others.values()), addresses, f"{dated.before} {dated.after}")
    _check_present(tx, deputy.email)
    covered = [row.terms.name for row in rows if row.terms.member(deputy.email)]
    effect = (
        f"From your yes until the morning of {day(back)}, I ask {deputy.name} what I would ask you on "
        f"{listed(covered)}. They answer under their own name. You get one catch-up on your return; BACK "
        "ends it early."
    )
    blocks = [Text(effect)]
    if bare := [row.terms.name for row in rows if not row.terms.member(deputy.email)]:
        blocks.append(Text(f"They are not on {listed(bare)}, so those asks still come to you.", "strong"))
    until = datetime.combine(back, DAY_START, hours.zone)
    change = Away(deputy=deputy.email, until=until, covered=covered)
    return Preview(None, f"Let {deputy.name} stand in until {day(back)}?", tuple(blocks), change)


def _deputy(others: list[Member], addresses: list[str], words: str) -> Member:
    if addresses:
        found = [each for each in others if each.email in addresses]
    else:
        wanted = stems(_PADDING.sub(" ", words))
        found = [each for each in others if wanted & stems(f"{each.name} {each.email.partition('@')[0]}")]
    if len(found) == 1:
        return found[0]
    if not others:
        raise UserError(
            "A deputy must be a member, and you are the only one. First mail: TEAM add, and their address."
        )
    choices = listed((each.email for each in found or others), "or")
    raise UserError(f"Who stands in? A deputy must be a member: {choices}. {_FORM}")


def _check_present(tx: Tx, deputy: str) -> None:
    if tx.get(Cover, deputy):
        raise UserError(f"{deputy} is away too. Name somebody else.")


class Away(Change):
    word: str = "AWAY"
    deputy: str
    until: datetime
    covered: list[str]  # The names of the projects that they share.

    def apply(self, app: App, tx: Tx, item: Item) -> str:
        member, deputy, until = item.addressee, self.deputy, self.until
        if until <= tx.now or [row.terms.name for row in shared_projects(tx, member, deputy)] != self.covered:
            raise UserError("That day has come, or the teams have changed. Mail AWAY again.")
        _check_present(tx, deputy)
        start_cover(tx, member, deputy, until)
        return f"{deputy} stands in for you until {day(until)}."


def back(request: Request) -> CommandResult:
    if request.argument.lower().strip(" .!") not in ("", "now", "today"):
        raise UserError(f"You added “{request.argument}”. Mail BACK alone on the day that you are back.")
    tx = request.tx
    for item in Away.pending(tx, Item.addressee == request.member):
        close(item, "you are back")
    cover = tx.get(Cover, request.member)
    if cover is None:
        words = "Nobody stands in for you, so I ask you as usual."
        return CommandResult.saying("You are not marked as away", words)
    blocks, items = end_cover(tx, cover)
    return CommandResult(CATCH_UP_SUBJECT, tuple(blocks), tuple(items))
