"""Promise 5: a link alone approves nothing."""

from tests.support.browser import words_of
from tests.support.world import LEAD, TOWN


def test_an_enrolled_approver_sends_it_once_after_the_undo_time(world, lead, links):
    result = lead.press(lead.get(links["Approve"]), "Approve")
    assert "Approved." in words_of(result)
    assert not world.run()
    world.wait(minutes=2)
    assert len(world.to(TOWN)) == 1
    assert world.outbox(TOWN)[0]["approved_by"] == LEAD
    assert world.ledger("item.answered")[0]["body"]["via"] == "link"
