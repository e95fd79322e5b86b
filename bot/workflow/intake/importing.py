"""Files old mail in date order. It is history, so nothing is sent and nothing is obeyed."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from tempfile import TemporaryFile

from bot.mail.ports import Fetched
from bot.workflow.filing.read_ahead import ReadAhead
from bot.workflow.home.app import App
from bot.workflow.intake.arrivals import BATCH_BYTES, BATCH_COUNT, process_arrivals
from bot.workflow.intake.fetching import keep_raw
from bot.workflow.intake.mail_age import header_time


def import_mail(app: App, messages: Iterable[bytes], progress: Callable[[int, int], None]) -> int:
    """`progress` gets how many are done, and of how many. Returns that total."""
    # Sorting needs them all, and they may not fit in memory.
    with TemporaryFile(dir=app.home) as spool, closing(ReadAhead()) as ahead:
        index = []
        for raw in messages:
            index.append((header_time(raw, "date") or app.clock(), spool.tell(), len(raw)))
            spool.write(raw)
            ahead.expect(1)
        batch: list[Fetched] = []
        size = 0
        for done, (written, offset, length) in enumerate(sorted(index), 1):
            spool.seek(offset)
            batch.append(Fetched(spool.read(length), written, length))
            size += length
            if len(batch) >= BATCH_COUNT or size > BATCH_BYTES or done == len(index):
                _file(app, ahead, batch)
                batch, size = [], 0
                progress(done, len(index))
    return len(index)


def _file(app: App, ahead: ReadAhead, batch: Sequence[Fetched]) -> None:
    with app.store.write() as tx:
        for fetched in batch:
            keep_raw(tx, fetched, history=True)
    process_arrivals(app, ahead)
