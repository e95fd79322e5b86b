"""Axes and marked quotes."""

import re
from datetime import date
from html import unescape

from hypothesis import given
from hypothesis import strategies as st

from bot.web.drawing import MAX_TICKS, Axis, marked

DAYS = st.dates(date(1990, 1, 1), date(2100, 1, 1))
TEXT = st.text("ab <&.*(\n")


@given(DAYS, DAYS, DAYS)
def test_any_day_is_on_the_chart_and_any_axis_has_a_few_ticks(one, other, when):
    axis = Axis(min(one, other), max(one, other))
    assert 0 < axis.place(when) < 100
    assert 0 < len(axis.ticks()) <= MAX_TICKS
    assert all(axis.first <= day <= axis.last for day, _ in axis.ticks())


def test_a_quote_is_marked_across_a_line_break():
    assert marked("So. It is\r\n  <late>.", ["It is <late>"]) == "So. <mark>It is\r\n  &lt;late&gt;</mark>."


@given(TEXT, st.lists(TEXT))
def test_marking_keeps_the_text_and_adds_nothing_but_marks(text, quotes):
    bare = re.sub("</?mark>", "", marked(text, quotes))
    assert "<" not in bare and unescape(bare) == text
