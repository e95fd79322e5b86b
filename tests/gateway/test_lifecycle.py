from bot.gateway import fingerprint, may_move
from bot.model.action import Enclosure, State
from bot.model.project import Sending
from tests.support.gateway_site import proposal


def sources(new):
    return {old for old in State if may_move(old, new)}


def test_only_a_queued_action_is_sent_or_recorded():
    assert sources(State.SENDING) == sources(State.RECORDED) == {State.QUEUED}
    assert sources(State.SENT) == {State.SENDING, State.UNKNOWN}
    assert sources(State.BOUNCED) == {State.SENT, State.UNKNOWN}


def test_a_closed_action_never_moves_again():
    closed = {old for old in State if not any(may_move(old, new) for new in State)}
    assert closed == {"denied", "rejected", "expired", "withdrawn", "recorded", "failed", "bounced"}


def test_a_sent_action_is_never_queued_again():
    assert sources(State.QUEUED) == {State.PROPOSED, State.HELD, State.SENDING, State.UNKNOWN}


def hashed(project="p", version="v", sending=Sending.LIVE, **changes):
    return fingerprint(proposal(**changes), project, version, sending)


def test_each_field_and_each_boundary_changes_the_fingerprint():
    changes = [
        {},
        {"to": "other@vendor.example"},
        {"subject": "ab", "body": "c"},
        {"subject": "a", "body": "bc"},
        {"subject": 'a", "b', "body": "c"},
        {"subject": "a", "body": 'b", "c'},
        {"body": "\udc80"},
        {"project": "pv", "version": ""},
        {"project": "q"},
        {"version": "w"},
        {"sending": Sending.DRY_RUN},
        {"files": (Enclosure("a.pdf", "application/pdf", 1, "0"),)},
        {"files": (Enclosure("b.pdf", "application/pdf", 1, "0"),)},
        {"files": (Enclosure("a.pdf", "text/html", 1, "0"),)},
        {"files": (Enclosure("a.pdf", "application/pdf", 1, "1"),)},
        {"files": (Enclosure("a.pdf", "application/pdf", 1, "0"),) * 2},
    ]
    assert len({hashed(**change) for change in changes}) == len(changes)


def test_notes_for_members_are_no_part_of_the_fingerprint():
    assert hashed(why="It is late.", quote="Soon.") == hashed()
