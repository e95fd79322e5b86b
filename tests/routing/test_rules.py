import pytest

from bot.model.letter import Forward, Letter
from bot.model.project import Contact, Member, Party, Project
from bot.routing import Directory, route

BOT, LEAD, OTHER_LEAD = "bot@owner.example", "lead@owner.example", "other@owner.example"
SHARED, ROOFER, FRIEND = "desk@lifts.example", "jo@roofs.example", "plumber@gmail.com"


def project(key, name, lead, *contacts, aliases=()):
    parties = tuple(Party(f"p{n}", "Party", contacts=(Contact("", c),)) for n, c in enumerate(contacts))
    return Project(key, name, (Member("Lead", lead),), parties, aliases)


DIRECTORY = Directory(
    BOT,
    [
        project("mill", "Old Mill", LEAD, SHARED, ROOFER, FRIEND, aliases=("OM-2",)),
        project("annex", "Old Mill Annex", LEAD, SHARED),
        project("dock", "North Dock", OTHER_LEAD, SHARED),
    ],
    {"annex": ["PO 7731"]},
)


def routed(sender, to=(BOT,), text="", subject="", threaded=(), forwarded=()):
    letter = Letter("id", sender, subject, None, text, text, to=to, forwarded=forwarded)
    return route(letter, DIRECTORY, threaded)


def test_a_plus_address_comes_before_thread_and_people():
    assert routed(ROOFER, ("bot+dock@owner.example",), threaded=["mill"]).project == "dock"


def test_a_plus_address_at_another_domain_counts_for_nothing():
    assert routed(ROOFER, ("bot+dock@else.example",)).project == "mill"


@pytest.mark.parametrize("group", ["builds@groups.example", "builds@owner.example"])
def test_the_author_that_a_group_names_counts_like_a_forwards(group):
    letter = Letter("id", group, "", None, "", "", to=(BOT,), claimed_author=ROOFER)
    assert route(letter, DIRECTORY, ()).project == "mill"


def test_the_thread_comes_before_people():
    assert routed("new@else.example", threaded=["annex"]).project == "annex"


@pytest.mark.parametrize("sender", [ROOFER, "colleague@roofs.example", FRIEND])
def test_a_contact_or_their_colleague_decides(sender):
    result = routed(sender, (LEAD, BOT))
    assert result.project == "mill"
    assert sender in result.reason


def test_a_public_mail_domain_says_nothing():
    assert routed("someone@gmail.com") == routed("someone@nowhere.example")


def test_a_forward_goes_by_the_people_on_the_original():
    assert routed(LEAD, forwarded=(Forward(ROOFER, "Tiles", None, "", ""),)).project == "mill"


def test_the_member_on_it_narrows_a_shared_contact():
    assert routed(SHARED, (OTHER_LEAD, BOT)).project == "dock"


@pytest.mark.parametrize(
    ("text", "key"),
    [("at the old mill", "mill"), ("om2 lift", "mill"), ("Old Mill Annex", "annex"), ("po#7731", "annex")],
)
def test_a_name_alias_or_reference_picks_among_several(text, key):
    assert routed(SHARED, (LEAD, BOT), text).project == key


def test_without_a_mention_the_choice_is_left_to_members():
    result = routed(SHARED, (LEAD, BOT), "PO 77310 is late")
    assert (result.project, result.options) == (None, ("annex", "mill"))


def test_a_thread_that_names_another_project_is_a_conflict():
    result = routed(SHARED, (LEAD, BOT), "Now about PO 7731", threaded=["mill"])
    assert (result.project, result.options) == (None, ("annex", "mill"))


def test_a_stranger_naming_a_project_stays_unfiled():
    result = routed("spam@else.example", subject="Old Mill")
    assert (result.project, result.options) == (None, ())
