"""The weekly digest, and promise 9."""

import re
from datetime import date, datetime, timedelta
from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from icalendar import Calendar
from python_calamine import CalamineWorkbook

from bot.model.tokens import TOKEN
from bot.model.wording import day
from bot.notices.charts import Scale
from bot.workflow.home.members import active_projects
from bot.workflow.reports.digest.content import Digests
from tests.support.commanding import do, say
from tests.support.world import (
    BOT,
    ENGINEER,
    LANDLORD,
    LEAD,
    SCHEDULE,
    TEAM,
    TOWN,
    VENDOR,
    ZONE,
    text_of,
    write_site,
)

QUIET = SCHEDULE.replace("2027-02-26", "2027-04-02")


def attached(mail, suffix):
    return next(
        file.get_content() for file in mail.iter_attachments() if file.get_filename().endswith(suffix)
    )


def sheet(mail, name):
    return (
        CalamineWorkbook.from_filelike(BytesIO(attached(mail, ".xlsx")))
        .get_sheet_by_name(name, load_merged_cells=False)
        .to_python()
    )


def digest(world, member=LEAD):
    world.clock.now = datetime(2027, 3, 8, 7, tzinfo=ZONE)
    world.run()
    return world.last(member, "Weekly digest")


def test_it_goes_on_monday_at_seven_even_in_a_quiet_week(new_world):
    world = new_world()
    world.add(schedule="key,title,duration,planned_start\nopen,Opening,30,2027-03-22\n")
    world.wait(days=6, hours=21, minutes=59)
    assert not world.to(LEAD, "Weekly digest")
    assert sorted(mail["To"] for mail in world.wait(minutes=1)) == sorted(TEAM)
    assert "nothing needs you" in world.last()["Subject"]
    assert world.wait(hours=1) == []


def test_it_keeps_each_members_own_hour_across_a_clock_change(new_world, tmp_path):
    world, site = new_world(), write_site(tmp_path / "site")
    yaml = site / "site.yaml"
    yaml.write_text(
        yaml.read_text().replace(f"email: {ENGINEER}", f"email: {ENGINEER}, timezone: Asia/Tokyo")
    )
    world.add(site=site)
    for week in (7, 14):  # New York's clocks go forward on 14 March.
        world.clock.now = datetime(2027, 3, week, 16, tzinfo=ZONE)
        for _ in range(16):
            world.wait(hours=1)
    hours = {
        member: [m["Date"].datetime.hour for m in world.to(member, "Weekly digest")]
        for member in (LEAD, ENGINEER)
    }
    assert hours == {LEAD: [12, 11], ENGINEER: [22, 22]}  # UTC.


def test_missed_weeks_collapse_into_one(world):
    world.wait(weeks=5)
    assert len(world.to(LEAD, "Weekly digest")) == 1


def test_the_subject_gives_the_date_the_movement_and_the_count(world):
    world.forward(
        LANDLORD,
        "We now expect to give consent for the flue on 23 April. Please sign the licence by 5 March.",
    )
    world.reply(world.last(LEAD, "Confirm:"), "1 yes")
    world.days(4)
    mail = digest(world)
    assert mail["Subject"].startswith(
        "Weekly digest: 1 wait our move; Quay Cafe finishes 24 May 2027, 21 days later, 10 days past target; "
        "1 needs you"
    )
    for words in (
        "Finishes 24 May 2027, 10 days past the target, slipped 21 days this week.",
        f"(mail from {LANDLORD}, “Fwd: Update”",
        "Promised 23 Apr 2027; needed by 15 Apr 2027",
        "asks us to sign by 5 Mar 2027: 3 days overdue",
        "ledger:cafe:",
    ):
        assert words in text_of(mail)
    assert "<img" not in text_of(mail, "html")


def test_what_needs_you_can_be_answered_from_it(world):
    world.mail(VENDOR, "The oven will be delivered on 10 March.", to=LEAD, cc=BOT)
    world.reply(digest(world), "yes all")
    world.wait(minutes=2)
    assert world.wait_for("oven")["promises"][0]["confirmed"]


def test_a_dry_run_chase_is_never_shown_as_sent(world):
    mail = digest(world)
    assert "I held back 1 mail in dry run" in text_of(mail) and "I sent" not in text_of(mail).replace(
        "I sent it", ""
    )
    week = " ".join(row[2] for row in sheet(mail, "This week"))
    assert f"Dry run, not sent: “Quay Cafe: status of Oven delivery (PO 4410)” for {VENDOR}" in week
    assert "Sent to" not in week


def test_a_bounce_is_never_shown_as_asked(live):
    chase = live.last(VENDOR)
    report = (
        f"Your message to {VENDOR} could not be delivered.\n550 No such user\n\nMessage-ID: "
        f"{chase['Message-ID']}\nX-Groundwork: {chase['X-Groundwork']}\n"
    )
    live.mail(
        "mailer-daemon@owner.example",
        report,
        subject="Undelivered Mail Returned to Sender",
        headers={"X-Failed-Recipients": VENDOR},
    )
    text = text_of(digest(live))
    assert f"Bounced, so {VENDOR} has not been asked" in text
    assert f"{VENDOR} (Oven Works) cannot be reached" in text
    assert "I sent" not in text


def test_an_unread_attachment_is_a_blind_spot(world):
    world.mail(TOWN, "See attached.", to=LEAD, cc=BOT, files=[("notice.pdf", b"%PDF-1.7 broken")])
    assert f"Not read, from {TOWN}: notice.pdf" in text_of(digest(world))


def test_a_notice_period_runs_from_the_slip(new_world, tmp_path):
    world, site = new_world(), write_site(tmp_path / "site")
    yaml = site / "site.yaml"
    yaml.write_text(yaml.read_text().replace("class: binding", "class: binding\n    notice_days: 10"))
    world.add(site=site)
    world.forward(LANDLORD, "We now expect to give consent for the flue on 23 April.")
    assert "10 days from 1 Mar 2027 end on 11 Mar 2027" in text_of(digest(world))


def test_every_project_has_a_line_at_the_top_worst_first(new_world):
    world = new_world()
    for name, days in (("Deli", 10), ("Cafe", 20), ("Annex", 60), ("Gym", 15)):
        world.add(name.lower(), name=name, schedule=QUIET.replace("not_started,20", f"not_started,{days}"))
    say(world, "BLOCKED deli oven")
    mail = digest(world, ENGINEER)
    assert mail["Subject"] == (
        "Weekly digest: Annex (47 days late); Deli (1 wait blocked); Cafe (on time); Gym (on time); "
        "nothing to answer"
    )
    assert text_of(mail).splitlines()[:6] == [
        "- Annex: 30 Jun 2027, 47 days past the target.",
        "- Deli: Oven delivery is blocked. 19 Apr 2027, 25 days before the target.",
        "- Cafe: 3 May 2027, 11 days before the target.",
        "- Gym: 26 Apr 2027, 18 days before the target.",
        "",
        "Nothing to answer this week.",
    ]
    assert "== Gym ==" not in text_of(mail)


def test_our_own_overdue_work_is_not_on_time(new_world):
    world = new_world()
    world.add(schedule="key,title,status,planned_finish\nopen,Opening,in_progress,2027-02-26\n")
    world.add("gym", name="Gym", schedule=QUIET)
    assert "Quay Cafe (1 step of ours overdue); Gym (on time)" in digest(world, ENGINEER)["Subject"]


def test_twelve_projects_are_all_counted_in_the_subject_and_the_mail_is_not_clipped(new_world):
    world = new_world(web={"public_url": "https://bot.owner.example"})
    for number in range(12):
        schedule = SCHEDULE.replace("not_started,20", f"not_started,{20 + 2 * number}")
        world.add(f"p{number}", name=f"High Street store {number}", schedule=schedule)
    world.run()
    mail = digest(world)
    assert (
        "11 (20 days late); High Street store 10 (18 days late); 5 more late; 5 to watch" in mail["Subject"]
    )
    assert all(line.startswith("- High Street") for line in text_of(mail).splitlines()[:12])
    assert "== Needs you ==\n\n1. High Street store " in text_of(mail)
    assert len(text_of(mail, "html").encode()) < 102_000
    for link in ("/p/p0", "/p/p11/step?key=oven"):
        assert f'href="https://bot.owner.example{link}"' in text_of(mail, "html")


def test_an_unconfirmed_slip_is_never_called_unchanged(new_world):
    world = new_world()
    world.add(schedule=QUIET)
    world.mail(VENDOR, "The oven will be delivered on 23 April.")
    mail = digest(world)
    assert "10 days past target if confirmed" in mail["Subject"]
    top = f"{mail['Subject']} {text_of(mail).splitlines()[0]}"
    assert "unchanged" not in top and "before the target" not in top


def test_a_quiet_week_is_short_and_only_the_first_explains_the_questions(new_world):
    parties = ("ovens", "town", "agent") * 5
    rows = (
        f"w{n},Delivery of part {n},{by},in_progress,,,2027-03-{16 + n},,\n" for n, by in enumerate(parties)
    )
    world = new_world()
    world.add(schedule=QUIET + "".join(rows), sending="live", mandate="auto")
    first = text_of(digest(world, ENGINEER))
    examples = re.findall(r"(?m)^- (.+): \w+ \w+", first.partition("Ask me")[2])
    assert examples == ["LOOKAHEAD 6", "WHAT IF Oven delivery slips 2 weeks", "RECOVER", "STATUS Town Hall"]
    assert all("nothing has changed" not in say(world, each)["Subject"] for each in examples)
    world.wait(hours=2)
    world.days(7)
    second = text_of(world.last(ENGINEER, "Weekly digest"))
    assert "Due in two weeks" in second and "I sent" in second and "WHAT IF Oven" not in second
    assert max(len(first.split()), len(second.split())) < 200


def test_one_request_that_holds_up_several_waits_is_told_once(new_world):
    rows = (f"w{n},Review {n},town,in_progress,,2027-02-01,2027-04-02,,\n" for n in range(3))
    world = new_world()
    world.add(schedule=QUIET + "".join(rows))
    world.mail(TOWN, "Please sign the attached agreement by 12 March.")
    for text in (text_of(digest(world, ENGINEER)), text_of(say(world, "STATUS", by=ENGINEER))):
        assert "4 waits on Town Hall are our move" in text
        assert text.count("They last said") == text.count("our move") == 1


@pytest.mark.parametrize("first_pass", [7, 9])
def test_monday_brings_one_mail_which_holds_that_days_asks(new_world, first_pass):
    world = new_world()
    world.add(schedule=SCHEDULE.replace("2027-02-26", "2027-03-05"))
    for number in range(1, 6):
        world.clock.now = datetime(2027, 3, number, 9, tzinfo=ZONE)
        world.run()
        world.mail(LEAD, "SNOOZE oven until 8 March\nSNOOZE permit until 8 March")
    mails = []
    for hour in range(first_pass, 18):
        world.clock.now = datetime(2027, 3, 8, hour, tzinfo=ZONE)
        mails += [mail for mail in world.run() if mail["To"] == LEAD]
    [mail] = mails
    assert mail["Subject"].startswith("Weekly digest")
    assert "Chase Town Hall?" in text_of(mail) and "for you to send" in text_of(mail)


def test_status_leads_with_what_needs_you(world):
    text = text_of(say(world, "STATUS"))
    assert text.startswith("== Needs you ==") and text.index("Chase Town Hall?") < text.index("Finish: ")


def test_the_calendar_updates_its_entries_and_holds_no_float(new_world):
    def entries():
        data = attached(say(world, "DIGEST"), ".ics")
        assert "needed" not in data.lower() and "DTSTART;VALUE=DATE:" in data
        return {str(event["uid"]): event for event in Calendar.from_ical(data).events}

    world = new_world()
    world.add(schedule=QUIET.replace("Oven delivery", '"Oven; gas, 900 mm"'))
    world.mail(VENDOR, "The oven will be delivered on 9 April.")
    before = entries()
    say(world, "EXPECT oven 16 April\nDONE permit")
    after = entries()
    assert before.keys() == after.keys()
    assert all(after[uid]["sequence"] > before[uid]["sequence"] for uid in after)
    assert [(e["summary"].partition(" (")[0], e.start, e.get("status")) for e in after.values()] == [
        ("Promised: Oven; gas, 900 mm", date(2027, 4, 16), None),
        ("No longer due: Building permit", date(2027, 4, 2), "CANCELLED"),
        ("Planned: Landlord consent for the flue", date(2027, 4, 2), None),
    ]
    assert next(iter(before.values()))["summary"].startswith("Promised, unconfirmed")


def test_text_in_the_workbook_never_becomes_a_formula(new_world):
    world = new_world()
    world.add(schedule=SCHEDULE.replace("Oven delivery", "=1+1").replace("Building permit", "{=2+2}"))
    mail = digest(world)
    assert {"=1+1", "{=2+2}"} <= {row[2] for row in sheet(mail, "Waits")}
    book = ZipFile(BytesIO(attached(mail, ".xlsx")))
    assert not any(b"<f>" in book.read(name) or b"<f " in book.read(name) for name in book.namelist())


def test_the_copy_on_request_has_no_token_or_action_link(new_world):
    world = new_world(web={"public_url": "https://bot.owner.example"})
    world.add()
    world.run()
    [copy] = world.mail(LEAD, "DIGEST")
    assert "Chase Town Hall?" in text_of(copy)
    assert not TOKEN.search(f"{copy['Subject']} {copy['Reply-To']} {text_of(copy)} {text_of(copy, 'html')}")


days = st.integers(-50, 500).map(lambda n: date(2027, 1, 1) + timedelta(days=n))


@given(days, days, days, days, days)
def test_a_bar_always_fills_its_row_and_shows_its_work(first, last, start, end, needed_by):
    bar = Scale(first, last).bar("", "", (start, "gap"), (end, "work"), (needed_by, "slack"))
    assert sum(width for width, _ in bar.parts) == 100
    assert "work" in [tone for width, tone in bar.parts if width > 0]


def test_last_week_is_the_date_that_last_weeks_digest_gave(new_world):
    world = new_world()
    world.add(schedule=SCHEDULE.replace("2027-04-02", "2027-02-26"))
    first = digest(world)["Subject"].partition("finishes ")[2].partition(",")[0]
    world.wait(hours=1)
    world.days(7)
    assert day(sheet(world.last(LEAD, "Weekly digest"), "Projects")[1][4]) == first


def test_a_mailbox_that_has_not_been_read_is_named_before_anything_else(world):
    world.clock.now += timedelta(days=2)
    with world.app.store.read() as tx:
        notice = Digests(world.app, tx).for_member(LEAD, active_projects(tx)).copy()
    assert notice.blocks[0].text.startswith("I have not read the mailbox since 1 Mar 2027")


def test_what_changed_has_confirmed_word_but_not_what_was_taken_back(new_world):
    world = new_world()
    world.add(schedule=QUIET)
    say(world, "DONE permit")
    world.reply(say(world, "EXPECT oven 25 March"), "undo")
    changed = text_of(digest(world)).partition("What changed:")[2]
    assert "Building permit done on 1 Mar 2027." in changed and "25 Mar" not in changed


def test_why_has_the_charts_that_the_digest_leaves_out(world):
    say(world, "EXPECT oven 23 April")
    assert all(title in text_of(say(world, "WHY")) for title in ("Timeline:", "The forecast over time:"))
    assert "Timeline" not in text_of(digest(world))


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_a_disputed_slip_stays_in_view_however_many_weeks_pass(new_world, is_confirmed):
    world = new_world()
    world.add(schedule=QUIET)
    world.mail(VENDOR, "The oven will now be delivered on 9 April.")
    if is_confirmed:
        world.reply(world.ask("Confirm: Oven"), "yes all")
        world.wait(minutes=3)
        assert world.wait_for("oven")["promises"][0]["confirmed"]
    say(world, "PUSH BACK oven")
    world.wait(weeks=2)
    mail = world.last(ENGINEER, "Weekly digest")
    assert "1 wait late and disputed" in mail["Subject"]
    assert "Promised, disputed" in Calendar.from_ical(attached(mail, ".ics")).events[0]["summary"]
    for text in (text_of(mail), text_of(say(world, "STATUS")), text_of(say(world, "STATUS Oven Works"))):
        assert "Promised 9 Apr 2027 (disputed)" in text


def test_a_partys_record_is_in_its_status_and_the_workbook(live):
    live.days(2)
    live.reply(live.last(VENDOR), "The oven will be delivered on 10 March.", VENDOR)
    live.reply(live.ask("Confirm: Oven"), "yes all")
    live.wait(minutes=3)
    say(live, "EXPECT oven 15 March")
    say(live, "DONE oven")
    record = "Kept 1 of 2 promises; 1 slipped, by 3 working days. Answered 1 of my 1 mail, in 2 working days."
    assert record in text_of(say(live, "STATUS Oven Works"))
    parties = sheet(say(live, "DIGEST"), "Parties")
    assert parties[1][1:] == ["Oven Works", 0, 2, 1, 3, 1, 1, 2]
    assert parties[2][1:] == ["Town Hall", 1, 0, 0, "", 1, 0, ""]


@pytest.mark.parametrize("opening", ["2027-05-03", "2027-06-01"], ids=["target met", "target missed"])
def test_a_wait_due_after_its_required_date_is_in_trouble_every_week(new_world, opening):
    world = new_world()
    world.add(
        schedule="key,title,performer,planned_finish,deadline\n"
        "oven,Oven delivery,ovens,2027-04-09,2027-04-01\n"
        "hood,Extractor hood,ovens,2027-04-26,2027-04-12\n"
        f"permit,Building permit,town,{opening},\nopen,Opening,,{opening},\n"
    )
    say(world, "EXPECT oven 12 April")
    for _ in range(3):
        world.wait(weeks=1)
        mail = world.last(ENGINEER, "Weekly digest")
        trouble = text_of(mail).partition("In trouble:")[2]
        assert "Promised 12 Apr 2027; needed by 1 Apr 2027" in trouble and "Extractor hood" in trouble
        assert trouble.count("Due after we need it") == 2
        assert "2 waits due after we need them" in mail["Subject"]
        assert "needs you" not in f"{mail['Subject']} {text_of(mail)}"


def test_a_wait_with_no_date_is_never_given_todays(new_world):
    world = new_world(starters=[LEAD])
    do(world, "NEW Shop\nAcme owes the oven by 12 May\nSignage from Brite, no date yet")
    for question in ("LOOKAHEAD", "STATUS", "STATUS Brite"):
        text = text_of(say(world, question))
        assert "It has no date; needed by 12 May 2027." in text and "Forecast 1 Mar" not in text
    assert "No date yet:\n\n- Signage" in text_of(say(world, "LOOKAHEAD"))
    mail = say(world, "DIGEST")
    assert "I have no date for Signage" in text_of(mail) and "Due in two weeks" not in text_of(mail)
    assert [row[6] for row in sheet(mail, "Waits") if row[2] == "Signage"] == ["no date"]
    say(world, "EXPECT signage 10 March")
    assert "no date" not in text_of(say(world, "LOOKAHEAD")).lower()


def test_a_members_own_words_are_no_unused_mail_but_a_lost_forward_is(new_world):
    world = new_world()
    world.add(schedule=QUIET)
    world.add("gym", name="Gym", schedule=QUIET)
    for words in ("Anything running late?", "What's due this week?", "Got it, thanks!", "Lovely weather"):
        world.mail(LEAD, words)
    assert "could not use" not in text_of(say(world, "DIGEST"))
    world.forward(VENDOR, "We are looking into it.", subject="Your order")
    assert f"“Fwd: Your order”, from {VENDOR}, is not filed" in text_of(say(world, "DIGEST"))
    others = text_of(say(world, "DIGEST", by=ENGINEER))
    assert f"from {VENDOR}, is not filed" in others and "Your order" not in others
