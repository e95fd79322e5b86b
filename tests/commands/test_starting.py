"""Projects started by mail and at the command line, from what a manager already has."""

import io
import mailbox
import re
from datetime import date

import pytest
from icalendar import Calendar

from bot.cli import main
from bot.model.wording import day
from tests.support.commanding import approve, do, say, waits
from tests.support.old_mail import MAILBOX, attached, old
from tests.support.world import LEAD, SCHEDULE, VENDOR, text_of, write_site

LOG = b"""Item,Vendor,Contact,Email,PO #,Promised,Rev. Datum,Required on site
Switchboard,Voltmere,Al Reed,al@voltmere.example,88213,2027-04-12,2027-04-26,2027-05-10
Goods lift,Apex Lifts,Mia Ross,mia@apex.example,88214,2027-05-03,2027-05-17,2027-05-24
Lift doors,Apex Lifts,Lead,lead@owner.example,88215,2027-05-04,2027-05-18,2027-05-24
"""
FOREIGN = b"Zbozi;Kdo;Kdy\nPec;Oven Works;2027-04-12\nDigestor;Ventline;2027-05-03\n"


@pytest.fixture
def fresh(new_world):
    return new_world(starters=[LEAD])


def answer_to(world, mail, words, **fields):
    return next(each for each in world.reply(mail, words, **fields) if each["In-Reply-To"])


def due(world, project):
    return {wait["title"]: f"{wait['forecast']:%m-%d}" for wait in waits(world, project).values()}


SIGNATURES = [
    "Dana",
    "Thx\nD\n\nSent from my iPhone",
    f"Dana Whitfield\nSenior Project Manager | Harbor Build Group\nM: 617-555-0142\n{LEAD}",
    "Regards,\nDana Whitfield, PMP\nHarbor Build Group\n200 Atlantic Ave, Suite 4, Boston MA 02110",
    "Many thanks,\nXiomara Quist\nChief of Staff - Quist & Daughters",
]


@pytest.mark.parametrize("signature", SIGNATURES)
def test_a_signature_is_no_wait(fresh, signature):
    for words, files in (("NEW Shop\nOven from Oven Works, June 4", []), ("NEW Mill", [("log.csv", LOG)])):
        shown = text_of(say(fresh, f"{words}\n\n{signature}", files=files))
        assert len(re.findall(r"(?m)^- \d+\. ", shown)) == (3 if files else 1), shown


def test_nothing_below_a_sign_off_is_lost_in_silence(fresh):
    below = "Thanks\nSign from Bright Signs, May 3\nTiles - Tile Barn\n\nPS Gas meter from Vale Gas"
    shown = text_of(say(fresh, f"NEW Shop\nOven from Oven Works, June 4\n{below}"))
    assert re.findall(r"(?m)^- \d+\. (.+), from", shown) == ["Oven", "Sign", "Gas meter"]
    assert "I took this for your signature: “Tiles - Tile Barn”" in shown


def test_a_signature_does_not_spoil_add(live):
    shown = say(live, f"ADD\nVale Gas owes the meter by 12 March\n\n{SIGNATURES[2]}")
    assert "Track Meter?" in shown["Subject"]


def test_old_mail_is_a_running_project_after_two_mails(fresh):
    shown = say(fresh, "NEW", files=attached())
    assert "“The compressor is late, so we are now looking at April 23.” (Sam Ortiz, 22 Feb" in text_of(shown)
    fresh.reply(shown, "Looks good, but 1 is due 18 June. All vendors.\n\nThanks\nDana")
    fresh.days(2)
    assert due(fresh, "lakeview") == {
        "Walk-in cooler": "06-18",
        "Building permit": "03-26",
        "Flue consent": "03-31",
    }
    assert fresh.inbox()[0]["project"] == "lakeview"
    assert not [mail for mail in fresh.to(LEAD, "April 23") if "Start Lakeview?" not in mail["Subject"]]
    assert fresh.outside == []


def test_a_log_is_a_running_project_after_two_mails(fresh):
    shown = say(fresh, "NEW Depot", files=[("log.csv", LOG)])
    for words in (
        '"Promised": promised date',
        "Voltmere: Al Reed al@voltmere.example",
        "Apex Lifts: Mia Ross mia@apex.example; binding",
        "88213",
    ):
        assert words in text_of(shown)
    approve(fresh, shown)
    assert [wait["party"] for wait in waits(fresh, "depot").values()].count("apex-lifts") == 2


def test_typed_lines_are_a_running_project_after_two_mails(fresh):
    do(
        fresh,
        "NEW Shop\nBuilding permit - City of Marlow, permits@marlow.example, submitted 2/12, should have it "
        "by May 14\nsort out the thing\nOven from Oven Works, ordered 2/1, 10 weeks",
    )
    assert due(fresh, "shop") == {"Building permit": "05-14", "Oven": "04-12"}


def test_forwards_sent_one_at_a_time_make_one_draft(fresh):
    fresh.forward(VENDOR, "The oven will be delivered on 12 April.", note="NEW Shop")
    fresh.forward("jo@signs.example", "We will install the sign on 3 May.", note="NEW Shop")
    approve(fresh, fresh.last(LEAD, "Start Shop?"))
    assert due(fresh, "shop") == {"Oven": "04-12", "Sign": "05-03"}
    assert [row["project"] for row in fresh.inbox()[:2]] == ["shop", "shop"]


def test_numbers_stand_through_mends_and_only_the_newest_draft_starts(fresh):
    first = say(fresh, "NEW Shop\nAcme owes the oven by 12 March\nLux owes the lamps by 19 March")
    assert re.findall(r"(?m)^(?:- )?(\d+)\. ", text_of(first)) == ["1", "2"]
    second = answer_to(fresh, first, "1 no")
    third = answer_to(fresh, second, "2 is due 26 March")
    question = answer_to(fresh, third, "2 is wrong")
    assert "Nothing has changed" in text_of(question)
    approve(fresh, first)
    assert not fresh.ledger("project.added")
    approve(fresh, third)
    assert due(fresh, "shop") == {"Lamps": "03-26"}


def test_a_yes_beside_a_mend_can_be_undone(fresh):
    shown = say(fresh, "NEW Shop\nAcme owes the oven by 12 March")
    fresh.reply(answer_to(fresh, shown, "Yes, but 1 is due 19 March"), "undo")
    fresh.wait(minutes=3)
    assert not fresh.ledger("project.added")


def test_a_draft_that_a_mend_has_started_is_not_asked_again(fresh):
    shown = say(fresh, "NEW Shop\nOven from Oven Works, June 4\nSign from Bright Signs, May 3")
    said = text_of(answer_to(fresh, shown, "Yes, but drop 2"))
    assert "I am starting Shop" in said
    assert "2 (Sign) is dropped" in said
    assert "YES" not in said


def test_a_second_thought_mends_the_newest_draft_and_takes_back_a_yes(fresh):
    first = say(fresh, "NEW Shop\nAcme owes the oven by 12 March\nLux owes the lamps by 19 March")
    fresh.reply(answer_to(fresh, first, "drop 1"), "yes")
    newest = answer_to(fresh, first, "Yes, but 2 is due 26 March")
    fresh.wait(minutes=3)
    assert not fresh.ledger("project.added")
    approve(fresh, newest)
    assert due(fresh, "shop") == {"Lamps": "03-26"}


def test_a_corrected_column_and_a_dropped_line_hold_for_the_next_update(fresh):
    shown = say(fresh, "NEW Depot", files=[("log.csv", LOG)])
    approve(fresh, answer_to(fresh, shown, "drop 3, use Rev. Datum instead of Promised"))
    assert due(fresh, "depot") == {"Switchboard": "04-26", "Goods lift": "05-17"}
    do(fresh, "UPDATE", files=[("log.csv", LOG.replace(b"04-26", b"04-28"))])
    assert due(fresh, "depot") == {"Switchboard": "04-28", "Goods lift": "05-17"}


def test_a_reply_to_an_unchanged_update_corrects_its_columns(fresh):
    log = [("log.csv", LOG.replace(b"Rev. Datum", b"Xyz"))]
    do(fresh, "NEW Depot", files=log)
    same = say(fresh, "UPDATE", files=log)
    assert 'Left out: "Xyz" (dates)' in text_of(same)
    approve(fresh, answer_to(fresh, same, "column G is the forecast date"))
    assert due(fresh, "depot")["Switchboard"] == "04-26"
    assert '"Xyz": forecast date' in text_of(say(fresh, "UPDATE", files=log))


def test_a_sheet_in_another_language_is_explained_by_reply(fresh):
    asked = say(fresh, "NEW Kavarna", files=[("plan.csv", FOREIGN)])
    assert "cannot read plan.csv yet" in text_of(answer_to(fresh, asked, "yes"))
    approve(fresh, answer_to(fresh, asked, "Zbozi is the title, Kdo is the vendor\nKdy = promised date"))
    assert due(fresh, "kavarna") == {"Pec": "04-12", "Digestor": "05-03"}


def test_a_members_own_sheet_gets_an_offer_to_load_it(world):
    later = [("plan.csv", SCHEDULE.replace("04-02", "04-16").encode())]
    assert not any(
        "Load" in each["Subject"] for each in world.mail(LEAD, "Latest.", files=later, proven=False)
    )
    assert not any("Load" in each["Subject"] for each in world.mail(VENDOR, "Latest.", files=later))
    [offer] = world.mail(LEAD, "Here is the latest plan.", files=later)
    assert waits(world)["consent"]["forecast"] == date(2027, 4, 2)
    approve(world, offer)
    assert waits(world)["consent"]["forecast"] == date(2027, 4, 16)


def test_a_starters_first_sheet_is_offered_as_a_project(fresh):
    approve(fresh, say(fresh, "", files=[("Depot.csv", LOG)]))
    assert len(waits(fresh, "depot")) == 3


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path / "home"))
    box = mailbox.mbox(tmp_path / "old.mbox")
    for mail in MAILBOX:
        box.add(mail)
    box.close()
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        assert main(arguments) == 0
        return capsys.readouterr().out

    return run


def test_import_drafts_a_project_which_say_mends_and_starts(run):
    assert f"Start Lakeview? Its lead would be {LEAD}" in run("import", "old.mbox")
    assert "1 (Walk-in cooler) is dropped" in run("say", "drop 1")
    assert run("status", "--json") == ""
    assert "Lakeview is set up" in run("say", "yes")
    status = run("status", "--json")
    assert "Building permit" in status
    assert "cooler" not in status


def test_import_for_a_new_project_keeps_its_mail_from_the_others(run, tmp_path):
    run("add", str(write_site(tmp_path / "site")))
    assert "Depot is set up" in run("import", "old.mbox", "--new", "Depot", typed="1 is huge\ndrop 1\nyes\n")
    assert run("inbox", "cafe", "--json") == ""
    assert "marlow" in run("inbox", "depot", "--json")
    assert "kitchenweekly" not in run("inbox", "depot", "--json")


def test_a_mailed_log_keeps_waiting_for_what_it_delivers_on_a_day_ahead(fresh):
    log = b"Item,Vendor,Ordered,Delivered\nFans,Airco,2027-01-18,2027-04-22\n"
    approve(fresh, say(fresh, "NEW Depot", files=[("log.csv", log)]))
    assert due(fresh, "depot") == {"Fans": "04-22"}
    do(fresh, "UPDATE depot", files=[("log.csv", log.replace(b"04-22", b"04-29"))])
    assert due(fresh, "depot") == {"Fans": "04-29"}


@pytest.mark.parametrize(
    "promise", ["The oven will be delivered on 12 April.", "The oven will be delivered in mid April."]
)
@pytest.mark.parametrize(("typed", "shown"), [("18 June", "18 Jun 2027"), ("2 April", "2 Apr 2027")])
def test_a_mended_date_counts_over_the_promise_in_the_old_mail(fresh, promise, typed, shown):
    fresh.forward(VENDOR, promise, note="NEW Shop")
    approve(fresh, answer_to(fresh, fresh.last(LEAD, "Start Shop?"), f"1 is due {typed}"))
    status = text_of(say(fresh, "STATUS"))
    assert f"Promised {shown}; needed by" in status and "Confirm:" not in status
    files = {each.get_filename(): each for each in say(fresh, "DIGEST").iter_attachments()}
    (event,) = Calendar.from_ical(files["promised-dates.ics"].get_content()).events
    assert (event["summary"].partition(":")[0], day(event.start)) == ("Promised", shown)
    fresh.days(7)
    assert not fresh.outbox(VENDOR) or typed == "2 April"


def test_a_date_that_is_taken_off_a_draft_is_no_promise(fresh):
    fresh.forward(VENDOR, "The oven will be delivered on 12 April.", note="NEW Shop")
    approve(fresh, answer_to(fresh, fresh.last(LEAD, "Start Shop?"), "1 has no date"))
    status = text_of(say(fresh, "STATUS"))
    assert "It has no date" in status and "Promised" not in status and "Confirm:" not in status


@pytest.mark.parametrize("below", ["Target: July 2", "Deadline July 2", "We open July 2"])
def test_a_target_below_a_long_line_is_no_part_of_it(fresh, below):
    do(fresh, f"NEW Shop\nCasework from Oakline Millwork sales@oakline.example due June 4\n{below}")
    assert (due(fresh, "shop"), fresh.status("shop")["target"]) == ({"Casework": "06-04"}, date(2027, 7, 2))


def test_the_date_of_a_dropped_line_goes_to_no_other_wait(fresh):
    mails = [
        old("fire@bay.example", (2, 24), "Fire alarm review", "We expect to complete the review by April 7."),
        old("joe@pine.example", (2, 25), "Doors", "The doors will ship April 9 and be there April 13."),
    ]
    shown = say(fresh, "NEW Shop", files=attached(mails))
    assert "when it ships" not in text_of(shown)
    fresh.reply(shown, "Yes, but drop 2")
    fresh.wait(minutes=3)
    assert "13 Apr" not in text_of(say(fresh, "STATUS"))
    assert list(due(fresh, "shop").values()) == ["04-07"]


def test_a_date_that_the_draft_did_not_show_is_asked_about(fresh):
    """The draft reads only the start of each mail."""
    filler = "We hope that you are all keeping well over there. " * 130
    text = f"The oven will be delivered on 12 April.\n\n{filler}\n\nThe oven will now come on 26 April."
    shown = say(fresh, "NEW Shop", files=attached([old(VENDOR, (2, 26), "Oven", text)]))
    assert "26 Apr" not in text_of(shown)
    approve(fresh, shown)
    assert "Confirm: Oven expected 26 Apr 2027?" in text_of(say(fresh, "STATUS"))


LEAD_TIMES = """Item,Vendor,Email,Ordered,Lead time,Latest word,Required on site
Windows,Panelux,al@panelux.example,2027-02-15,8 weeks,,2027-06-18
Boiler,Heatwell,jo@heatwell.example,,,TBD,2027-07-01
Lockers,Lockrite,bo@lockrite.example,2027-02-15,6 weeks,2027-06-02,2027-07-09
"""


def test_a_column_is_corrected_beside_a_yes_though_a_warning_now_names_it(fresh):
    shown = say(fresh, "NEW Elm", files=[("log.csv", LEAD_TIMES.encode())])
    fresh.reply(shown, "Latest word is the promised date, otherwise go ahead")
    fresh.wait(minutes=3)
    assert due(fresh, "elm")["Lockers"] == "06-02"


def test_a_wait_with_no_date_is_not_said_to_have_missed_one(fresh):
    do(fresh, "NEW Elm", files=[("log.csv", LEAD_TIMES.encode())])
    fresh.days(3)
    assert "Boiler has no date yet." in text_of(fresh.last(LEAD, "Chase Heatwell?"))


def test_a_lead_time_gives_the_day_that_a_party_is_held_to(fresh):
    do(fresh, "NEW Elm", files=[("log.csv", LEAD_TIMES.encode())])
    do(fresh, "UPDATE", files=[("log.csv", LEAD_TIMES.replace("8 weeks", "3 weeks").encode())])
    fresh.days(8)
    [file] = [x for x in fresh.last(LEAD, "Weekly digest").walk() if x.get_filename() == "promised-dates.ics"]
    days = {str(each["summary"]): each.start for each in Calendar.from_ical(file.get_content()).events}
    assert days["Planned: Windows (Panelux, Elm)"] == date(2027, 3, 8)
    assert re.search(r"Windows \(Panelux\)\s+Overdue", text_of(say(fresh, "STATUS")))
