from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.model.errors import UserError
from bot.schedule import office_calendar
from tests.support.schedules import jan


def test_a_subdivision_has_its_own_holidays():
    assert not office_calendar("GB-SCT").is_working_day(date(2027, 11, 30))
    assert office_calendar("GB-ENG").is_working_day(date(2027, 11, 30))


@pytest.mark.parametrize(
    ("when", "opens"), [(jan(15, 12), jan(15, 12)), (jan(15, 7), jan(15, 8)), (jan(15, 17), jan(19, 8))]
)
def test_the_office_opens_after_weekends_and_holidays(when, opens):
    assert office_calendar("US").next_open(when) == opens
    assert office_calendar("US").is_open(when) == (when == opens)


@given(st.dates(date(2026, 1, 1), date(2030, 1, 1)), st.integers(-40, 40).filter(bool))
def test_adding_days_agrees_with_counting_them(day, count):
    office, reached, left = office_calendar("US"), day, abs(count)
    while left:
        reached += timedelta(1 if count > 0 else -1)
        left -= office.is_working_day(reached)

    assert office.add_days(day, count) == reached
    assert office.days_between(day, reached) == count or (count < 0 and not office.is_working_day(day))


@pytest.mark.parametrize("place", ["XX", "US-ZZ", "utils", "-"])
def test_an_unknown_place_is_named(place):
    with pytest.raises(UserError, match=place):
        office_calendar(place)


def test_a_region_whose_name_is_not_in_capitals_has_its_holidays():
    assert not office_calendar("DE-Augsburg").is_working_day(date(2028, 8, 8))
    assert office_calendar("DE-BY").is_working_day(date(2028, 8, 8))
