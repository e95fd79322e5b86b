"""A promise that the list of phrases misses is still never approved in bulk."""

from tests.support.world import LEAD, TOWN, text_of


def test_yes_all_skips_text_that_a_member_wrote(live):
    live.reply(live.last(LEAD, TOWN), "EDIT\nThe extra nine hundred is on us.")
    shown = live.last(LEAD, "nine hundred")
    [answer] = live.reply(shown, "YES ALL")
    assert "needs a yes of its own" in text_of(answer)
    assert live.states(TOWN) == ["withdrawn", "held"]
    live.reply(shown, "yes")
    assert live.states(TOWN) == ["withdrawn", "queued"]
