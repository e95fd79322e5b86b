from hypothesis import given
from hypothesis import strategies as st

from bot.mail.cursor import BATCH_BYTES, BATCH_MESSAGES, Cursor


@given(st.lists(st.integers(0, 2 * BATCH_BYTES), max_size=30), st.integers(0, 30), st.integers(0, 30))
def test_groups_keep_every_message_in_order_within_bounds_and_of_one_age(sizes, history_end, rescan_end):
    cursor = Cursor("1", 0, history_end, rescan_end)
    groups = list(cursor.groups(enumerate(sizes, 1)))
    assert [size for group in groups for size in group.values()] == sizes
    for group in groups:
        assert len(group) == 1 or sum(group.values()) <= BATCH_BYTES
        assert len(set(map(cursor.age_of, group))) == 1


def test_groups_are_bounded_by_count():
    groups = Cursor("1").groups((number, 1) for number in range(1, BATCH_MESSAGES + 2))
    assert list(map(len, groups)) == [BATCH_MESSAGES, 1]


def test_unread_history_stays_history_under_a_new_validity():
    resumed = Cursor.resume(Cursor("1", 3, history_end=9).position, "2", 7, first_sight=False)
    assert resumed.age_of(7) == (True, True)
    assert resumed.age_of(8) == (False, False)


def test_a_folder_put_back_from_an_older_copy_is_read_again():
    assert Cursor.resume(Cursor("1", 9).position, "1", 4, first_sight=False) == Cursor("1", rescan_end=4)
