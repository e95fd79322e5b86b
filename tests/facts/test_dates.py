from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.facts import read_date

WEDNESDAY = date(2027, 3, 10)


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("12 March", "03-12", "03-12"),
        ("Mar. 12th", "03-12", "03-12"),
        ("2027-04-01", "04-01", "04-01"),
        ("01-Apr-27", "04-01", "04-01"),
        ("3/17", "03-17", "03-17"),
        ("friday", "03-12", "03-12"),
        ("Wednesday", "03-17", "03-17"),
        ("Friday next week", "03-19", "03-19"),
        ("tomorrow", "03-11", "03-11"),
        ("the 26th", "03-26", "03-26"),
        ("the 2nd", "04-02", "04-02"),
        ("next week", "03-15", "03-19"),
        ("end of next week", "03-19", "03-19"),
        ("week of April 7", "04-05", "04-09"),
        ("week 14", "04-05", "04-09"),
        ("in 2 weeks", "03-24", "03-24"),
        ("3 to 5 weeks", "03-31", "04-14"),
        ("ten (10) business days", "03-24", "03-24"),
        ("April", "04-01", "04-30"),
        ("early April", "04-01", "04-10"),
        ("mid-April", "04-11", "04-20"),
        ("late April", "04-21", "04-30"),
        ("mid to late May", "05-11", "05-31"),
        ("end of March", "03-31", "03-31"),
        ("end of Q2", "06-30", "06-30"),
        ("March 29 - April 2", "03-29", "04-02"),
        ("the 21st of April", "04-21", "04-21"),
        ("the 9th or 10th of June", "06-09", "06-10"),
        ("the first of April", "04-01", "04-01"),
        ("the last day of April", "04-30", "04-30"),
        ("two weeks from Friday", "03-26", "03-26"),
        ("Friday week", "03-19", "03-19"),
        ("forty-five (45) days", "04-24", "04-24"),
        ("three-to-five weeks", "03-31", "04-14"),
        ("Thursday or Friday", "03-11", "03-12"),
    ],
)
def test_a_phrase_resolves_from_the_day_it_was_written(words, first, last):
    assert tuple(map(str, read_date(words, WEDNESDAY, "US"))) == (f"2027-{first}", f"2027-{last}")


@pytest.mark.parametrize(("country", "month"), [("US", 4), ("US-CA", 4), ("GB-SCT", 5), ("DE", 5)])
def test_numeric_dates_follow_the_country(country, month):
    assert read_date("4/5", WEDNESDAY, country)[0].month == month


def test_a_date_without_a_year_crosses_new_year():
    assert read_date("8 January", date(2026, 12, 20), "GB")[0] == date(2027, 1, 8)


@pytest.mark.parametrize("words", ["", "soon", "30 February", "13/13", "Friday, not Monday"])
def test_words_that_name_no_one_date_give_none(words):
    assert read_date(words, WEDNESDAY, "US") is None


@given(
    st.dates(date(2000, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%a, %b %d, %Y", "%d/%m/%Y"]),
)
def test_a_written_date_reads_back(day, form):
    assert read_date(day.strftime(form), WEDNESDAY, "GB") == (day, day)


@pytest.mark.parametrize(
    "words", ["12 Mar 28", "12th March 28.", "Sun 12 Mar '28", "March 12, ’28", "12 Mar 28, at noon"]
)
def test_a_year_of_two_digits_is_no_day(words):
    assert read_date(words, WEDNESDAY, "US") == (date(2028, 3, 12),) * 2


@pytest.mark.parametrize(("words", "day"), [("hall 2 March 28", 28), ("12 March 28 pallets", 12)])
def test_another_number_beside_a_date_is_no_year(words, day):
    assert read_date(words, WEDNESDAY, "US") == (date(2027, 3, day),) * 2
