"""The buttons on a member's pages. Each gives the answer, or runs the command, that a mail would."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from bot.approvals.answers import Answer, Verb
from bot.approvals.authority import Authority
from bot.ledger.records import HOME_CHAIN
from bot.model.errors import UserError
from bot.model.notice import Block, Text
from bot.model.wording import day
from bot.store.tables.approvals import Item, ItemState
from bot.workflow.answers.decisions import answer_item
from bot.workflow.answers.kinds import refresh_figures
from bot.workflow.commands.base import Request
from bot.workflow.commands.performing import perform
from bot.workflow.commands.vocabulary import BY_NAME
from bot.workflow.home.app import App
from bot.workflow.home.plans import plan_of
from bot.workflow.pages.access import NoSuchPage, View, enrolled_member
from bot.workflow.pages.cards import Card, card_of, is_offered, version_of
from bot.workflow.pages.steps import is_work

VIA = "page"
_DATE = "{date}"
# A button's value, with its command and what follows that word.
_COMMANDS = {
    "done": ("DONE", _DATE),
    "expect": ("EXPECT", _DATE),
    "snooze": ("SNOOZE", _DATE),
    "chase": ("CHASE", ""),
    "chase_now": ("CHASE", "NOW"),
}
_YEARS = range(2000, 2100)  # Those that a command reads.
_CHANGED = "Newer word has come since you opened the page. Read it, and answer again."


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a press came to."""

    title: str
    blocks: Sequence[Block] = ()
    cards: Sequence[Card] = ()  # To undo, or to say yes to.
    shows_cards: bool = True  # Their text too, which whoever has just answered one has read.
    refused: bool = False


def answer(app: App, cookie: str, number: int, word: str, version: str) -> Outcome:
    with app.store.write() as tx:
        member, item = enrolled_member(tx, cookie), tx.get(Item, number)
        if not (item and is_offered(tx, item, word) and Authority(tx).may_stop(item, member)):
            raise NoSuchPage
        if version != version_of(item):
            return _refusal(_CHANGED)
        said = answer_item(app, tx, item, member, Answer(Verb(word)), VIA)
        card = card_of(tx, item, member, said=said)
        undo = (card,) if card.buttons and item.state is not ItemState.OPEN else ()
        return Outcome(item.title, (Text(said),), undo, shows_cards=False)


def command(app: App, cookie: str, project: str, key: str, button: str, typed_date: str) -> Outcome:
    try:
        with app.store.write() as tx:
            view = View.of(tx, enrolled_member(tx, cookie), project)
            row, step = view.row, plan_of(tx, view.row).steps.get(key)
            if step is None or not is_work(view, step) or button not in _COMMANDS:
                raise NoSuchPage
            if row.archived:
                raise UserError(f"{row.terms.name} has been archived.")
            word, argument = _COMMANDS[button]
            argument = _spelt_out(typed_date) if argument == _DATE else argument
            tx.record(HOME_CHAIN, "command.given", word=word, by=view.member, via=VIA)
            result = perform(BY_NAME[word], Request(app, tx, view.member, argument, "", step=(row, step)))
            refresh_figures(tx, row)
            return Outcome(result.subject, result.blocks, [card_of(tx, i, view.member) for i in result.items])
    except UserError as error:
        return _refusal(*error.problems)


def _spelt_out(typed: str) -> str:
    try:
        when = date.fromisoformat(typed.strip())
    except ValueError:
        raise UserError("Pick a date, or write one as year-month-day, such as 2027-03-12.") from None
    # A browser takes a typed 27 for the year 27, and the command would read that as the 27th.
    if when.year not in _YEARS:
        raise UserError(f"{when.year} cannot be the year. Check all four of its digits.")
    return day(when)


def _refusal(*problems: str) -> Outcome:
    return Outcome("Nothing has changed", tuple(map(Text, problems)), refused=True)
