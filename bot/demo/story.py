"""A week at Lake Mariner in five steps: what happens, what the visitor does, and how that shows in store."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlmodel import col

from bot.demo.post import LEAD, Mail, Post
from bot.model.action import State
from bot.model.pages import project_page, step_page
from bot.store.tables.actions import Action, NoticeRow, Purpose
from bot.store.tables.approvals import Item, ItemKind, ItemState, Offer
from bot.store.tables.projects import FactRow
from bot.store.transaction import Tx

ZONE = ZoneInfo("America/New_York")
START = datetime(2027, 3, 1, 8, tzinfo=ZONE)
PROJECT = "mariner"
SITES = ("lake-mariner", "corner-bakery")
VENDOR = "dispatch@generators.example"
WAITING_VENDOR = "projects@cooling.example"


class Progress(NamedTuple):
    mail: Mail | None  # The one to open. None if the visitor has steered the bot off the story.
    is_done: bool


@dataclass(frozen=True, slots=True)
class Step:
    title: str
    teaser: str
    at: datetime
    situation: str
    task: str
    lesson: str  # True whatever the visitor answered.
    page: str  # Of the product, where the result shows.
    progress: Callable[[Tx, Post], Progress]
    arrives: str = ""  # A mail in the site's inbox, by the number in its name.


def _notice_mail(post: Post, notice: int) -> Mail | None:
    return next((mail for mail in post.mails if mail.stamp == f"notice-{notice}"), None)


def offer_of(tx: Tx, item: Item) -> Offer | None:
    """Where the lead was first shown it."""
    return tx.first(Offer, Offer.item == item.id, Offer.member == LEAD, col(Offer.at).is_not(None))


def _answered(find: Callable[[Tx], Item | None], tx: Tx, post: Post) -> Progress:
    if (item := find(tx)) is None:
        return Progress(None, is_done=False)
    offer = offer_of(tx, item)
    is_done = item.state is not ItemState.OPEN and bool(item.decided_by)
    return Progress(_notice_mail(post, offer.notice) if offer else None, is_done)


def slip_ask(tx: Tx) -> Item | None:
    return tx.first(Item, Item.project == PROJECT, Item.kind == ItemKind.FACT, Item.step == "review")


def approval_ask(tx: Tx) -> Item | None:
    about_permit = [action.id for action in tx.find(Action, project=PROJECT) if "fuel" in action.steps]
    return tx.first(Item, Item.kind == ItemKind.ACTION, col(Item.action).in_(about_permit))


def to_do(tx: Tx) -> Item | None:
    return tx.first(Item, Item.kind == ItemKind.TODO, col(Item.fact).in_(said_by(tx, WAITING_VENDOR)))


def said_by(tx: Tx, author: str) -> list[int]:
    return [row.id for row in tx.find(FactRow, project=PROJECT) if row.fact.author == author]


def chase(tx: Tx) -> Action | None:
    return next(reversed(tx.find(Action, Action.recipient == VENDOR, Action.state == State.SENT)), None)


def _vendor_answered(tx: Tx, post: Post) -> Progress:
    action = chase(tx)
    mail = next((mail for mail in post.mails if action and mail.stamp == action.stamp), None)
    return Progress(mail, bool(said_by(tx, VENDOR)))


def _digest_read(tx: Tx, post: Post) -> Progress:
    notice = tx.first(NoticeRow, NoticeRow.recipient == LEAD, NoticeRow.purpose == Purpose.DIGEST)
    mail = _notice_mail(post, notice.id) if notice else None
    return Progress(mail, bool(mail and mail.is_read))


STEPS = (
    Step(
        "A slip",
        "The utility moves a date. See what it costs you.",
        START.replace(hour=9),
        "You lead the fit-out of a data hall, Lake Mariner. You have forwarded a notice from the utility, "
        "and Groundwork has found a later date in it.",
        "Confirm the new date, by button or by reply.",
        "No date changes until you confirm it, and each comes with its quote.",
        project_page(PROJECT),
        partial(_answered, slip_ask),
        arrives="01",
    ),
    Step(
        "An approval",
        "A chase waits for your yes.",
        START.replace(day=2, hour=9),
        "The fuel permit is late. Your rules say to ask before writing to a regulator, so the chase "
        "waits for you.",
        "Read the draft, then approve it or say no.",
        "A yes covers that exact text, once. Your written rules decide what needs one, never a model.",
        step_page(PROJECT, "fuel"),
        partial(_answered, approval_ask),
    ),
    Step(
        "A vendor is waiting on you",
        "This time the delay would be yours.",
        START.replace(day=3, hour=7, minute=30),  # Before the day's check-ins, which are Thursday's news.
        "The chiller vendor wants a signature, and copied Groundwork in. It never signs, and it does not "
        "chase someone who is waiting on you.",
        "Suppose that you have signed, and answer the to-do with Done.",
        "Groundwork keeps track of whose move it is, so what you owe is not lost in a thread.",
        step_page(PROJECT, "chillers"),
        partial(_answered, to_do),
        arrives="03",
    ),
    Step(
        "The vendor’s two-tap answer",
        "See it from the other side.",
        START.replace(day=4, hour=9),
        "The generator is due next week. Your rules let Groundwork check in with routine vendors unasked, "
        "and it has. Now you play the vendor.",
        "Follow the link in the vendor’s mail, and answer.",
        "The vendor needs no account, and never sees your dates. Their answer is news: it approves nothing.",
        step_page(PROJECT, "generator"),
        _vendor_answered,
    ),
    Step(
        "The digest",
        "The whole week in one mail.",
        START.replace(day=8, hour=7),
        "It is Monday again. One mail tells you what moved, why, and what needs you.",
        "Open the digest.",
        "It is built from a tamper-evident record, so each move of the finish leads back to a mail.",
        project_page(PROJECT, "ledger"),
        _digest_read,
    ),
)
