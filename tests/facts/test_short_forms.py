from datetime import date

import pytest

from bot.facts import read_date


@pytest.mark.parametrize("word", ["tomorrow", "tmrw", "tmw", "tmr"])
def test_each_way_of_writing_tomorrow_is_the_next_day(word):
    assert read_date(word, date(2027, 3, 3), "US") == (date(2027, 3, 4), date(2027, 3, 4))
