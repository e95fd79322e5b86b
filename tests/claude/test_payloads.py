import json

import pytest

from bot.store.tables.home import Job
from bot.workflow.home import jobs as queue


@pytest.mark.parametrize(
    ("payload", "kind", "stored"),
    [
        (queue.ReadJob(message=4), "read", '{"message": 4}'),
        (queue.InterpretJob(message=4), "interpret", '{"message": 4}'),
        (queue.RewordJob(message=4), "reword", '{"message": 4}'),
        (queue.PlanJob(news=(1, 2)), "plan", '{"news": [1, 2]}'),
        (queue.ReportJob(), "report", "{}"),
        (
            queue.RedraftJob(action=1, item=2, member="a@owner.example", words="softer"),
            "redraft",
            '{"action": 1, "item": 2, "member": "a@owner.example", "words": "softer"}',
        ),
    ],
)
def test_jobs_are_stored_as_the_first_release_stored_them(new_world, payload, kind, stored):
    store = new_world().app.store
    with store.write() as tx:
        number = queue.queue_job(tx, None, payload).id
    with store.read() as tx:
        job = tx.one(Job, number)
    assert (job.kind, json.loads(job.payload)) == (kind, json.loads(stored))
    assert type(payload).of(job) == payload
