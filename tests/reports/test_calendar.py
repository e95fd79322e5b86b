"""The calendar file, as another implementation reads it."""

from datetime import UTC, date, datetime

from hypothesis import example, given
from hypothesis import strategies as st
from icalendar import Calendar

from bot.notices.calendar import Day, as_calendar

NOW = datetime(2027, 3, 8, 12, tzinfo=UTC)
texts = st.text('ab ,;:"\\^\né厨😀', min_size=1, max_size=200)


@given(texts, texts)
@example("Oven\nEND:VEVENT", "\\" * 200 + "😀")
def test_any_text_reads_back_from_lines_of_75_bytes(title, details):
    url = "https://bot.owner.example/p/cafe/" + "step%2C" * 20
    data = as_calendar([Day("oven", 3, date(2027, 12, 31), title, details, url)], NOW)
    assert all(len(line) <= 75 and line.decode() for line in data.splitlines())
    [event] = Calendar.from_ical(data).events
    assert (event["summary"], event["description"], event["url"]) == (title, details, url)
    assert (event.start, event.end, event.DTSTAMP) == (date(2027, 12, 31), date(2028, 1, 1), NOW)
