"""What the yes to a draft does to the dates in the mail that it was read from."""

from sqlmodel import col

from bot.approvals.items import close_all
from bot.model.fact import Fact, FactKind
from bot.model.wording import span
from bot.store.tables.approvals import Item
from bot.store.tables.projects import FactRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.starting.draft import Draft, site_of
from bot.workflow.statements.applying import confirm_told, supersede
from bot.workflow.statements.confirm_fact import refuse, revive
from bot.workflow.statements.order import unconfirmed
from bot.workflow.statements.stories import stories_of


def settle_dates(tx: Tx, row: ProjectRow, draft: Draft, by: str) -> None:
    """Only a date that the draft did not show is asked about. The member's own counts over the mail's."""
    asked = [each.id for each in unconfirmed(tx, row) if each.kind is FactKind.EXPECTED]
    close_all(tx, "the draft settled it", col(Item.fact).in_(asked))
    stories, unshown = stories_of(tx, row), []
    for number, step in site_of(draft)[1].items():
        line, story = draft.line(number), stories[step]
        if not story.promises:
            continue
        last = story.promises[-1]
        differs = (last.fact.earliest, last.fact.latest) != line.owed.by
        if not line.has_own_date:
            unshown += [step] * (differs and not last.confirmed)
        elif line.owed.by is None:
            for said in story.dates():
                refuse(tx, row, tx.one(FactRow, said.id), by)
        elif differs or not last.confirmed:
            earliest, latest = line.owed.by
            words = f"{line.owed.what} is due {span(earliest, latest)}"
            confirm_told(
                tx, row, Fact(FactKind.EXPECTED, words, step=step, earliest=earliest, latest=latest), by
            )
    for stored in unconfirmed(tx, row):
        if stored.id in asked:
            supersede(stored)
    for step in unshown:
        revive(tx, row, step, FactKind.EXPECTED)
