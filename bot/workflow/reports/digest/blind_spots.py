"""What the bot cannot see, so that silence is never taken for good news."""

from collections.abc import Container, Iterator, Sequence
from datetime import timedelta

from sqlalchemy import bindparam
from sqlmodel import col, or_, select

from bot.model.letter import Kind
from bot.model.route_reason import RouteReason
from bot.model.wording import count, day, listed
from bot.planner.timing import has_date
from bot.store.tables.mail import Filed, Message
from bot.store.tables.projects import AbsenceRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.reports.digest.deeds import WEEK, this_week
from bot.workflow.reports.status import Status, quoted

_MAX_NAMED = 3
_IS_RECENT = col(Message.received_at) > bindparam("since")
_UNREAD = select(Message.author, Message.unread).where(
    Message.project == bindparam("project"), _IS_RECENT, col(Message.unread) != ()
)
_UNUSED = (
    select(Message.id, Message.state, Message.author)
    .add_columns(col(Message.sender), col(Message.subject))
    .where(
        col(Message.state).in_((Filed.UNFILED, Filed.SET_ASIDE)),
        # What was never meant for a project, such as a member's question, has not failed to find one.
        or_(Message.state == Filed.SET_ASIDE, Message.reason_code != RouteReason.NOT_ROUTED),
        col(Message.kind) == Kind.HUMAN,
        _IS_RECENT,
    )
)


def project_blind_spots(tx: Tx, row: ProjectRow, status: Status) -> Iterator[str]:
    if failures := [body["why"] for _, _, body in this_week(tx, row, "model.failed")]:
        yield (
            f"Claude could not help {count(len(failures), 'time')}, so the rules carried on alone. The last "
            f"reason: {failures[-1]}"
        )
    for author, unread in tx.run(_UNREAD, project=row.key, since=tx.now - WEEK):
        yield from (f"Not read, from {author}: {each}." for each in unread)
    if undated := [wait for wait in status.waits if not has_date(wait)]:
        yield f"I have no date for {status.titles(undated)}, so the finish may be later. EXPECT gives one."
    hops = {route[0] for wait in status.waits if (route := row.terms.route(wait.party))}
    for party in sorted(hops, key=lambda party: party.name):
        if not party.contacts:
            yield f"I have no address for {party.name}, so I cannot chase them. Mail CONTACT with one."
        for contact in party.contacts:
            if (absence := status.snapshot.absences.get(contact.email)) and absence.back is None:
                yield f"{contact.email} ({party.name}) {tx.one(AbsenceRow, contact.email).reason}."


def unheard_from(status: Status, told: Container[str] = ()) -> Iterator[str]:
    """All of them or, if the silence on every such step is `told` elsewhere, none."""
    unheard = [wait for wait in status.waits if not (wait.last_heard or wait.promises)]
    silent = sorted({status.party_name(wait) for wait in unheard})
    if any(wait.step not in told for wait in unheard):
        others = [count(len(silent) - _MAX_NAMED, "other")] if len(silent) > _MAX_NAMED else []
        yield (
            f"I have seen no mail from {listed([*silent[:_MAX_NAMED], *others], 'or')}, so their dates are "
            "only the plan's."
        )


def stale_mailbox(tx: Tx) -> Iterator[str]:
    fetched = tx.home.fetched_at
    if fetched is None or tx.now - fetched > timedelta(hours=1):
        yield (
            f"I have not read the mailbox {f'since {day(fetched)}' if fetched else 'yet'}, so all this may "
            "be out of date."
        )


def mailbox_blind_spots(tx: Tx, member: str, rows: Sequence[ProjectRow]) -> Iterator[str]:
    people = [
        member,
        *{contact.email for row in rows for party in row.terms.parties for contact in party.contacts},
    ]
    found = sorted(tx.among(_UNUSED, col(Message.author), people, since=tx.now - WEEK))
    for number, state, author, sender, subject in found[:_MAX_NAMED]:
        # An unfiled mail may belong to another team, so only whoever sent it is shown its subject.
        about = f" {quoted(subject)}," if subject and sender == member else ""
        yield f"Mail {number},{about} from {author}, " + (
            "is not filed; MOVE files it." if state is Filed.UNFILED else "could not be read."
        )
    if len(found) > _MAX_NAMED:
        yield f"And {len(found) - _MAX_NAMED} more."
