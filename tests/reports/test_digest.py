"""The weekly digest, and promise 9."""

from datetime import date, datetime, timedelta
from io import BytesIO
from zipfile import ZipFile

from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from bot.model.tokens import TOKEN
from bot.notices.charts import Scale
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
        "Weekly digest: 1 wait our move; Quay Cafe finishes 24 May 2027, 21 days later; 1 needs you"
    )
    for words in (
        "Target: 14 May 2027\nLast week: 3 May 2027\nNow: 24 May 2027",
        "(mail 1, “Fwd: Update”",
        "Promised 23 Apr 2027; needed by 15 Apr 2027",
        "Last heard 1 Mar 2027; moved 1 time",
        "asks us to sign by 5 Mar 2027: 3 days overdue",
        "ledger:cafe:",
    ):
        assert words in text_of(mail)
    assert "<img" not in text_of(mail, "html")


def test_what_needs_you_can_be_answered_from_it(world):
    world.mail(VENDOR, "The oven will be delivered on 10 March.", to=LEAD, cc=BOT)
    world.reply(digest(world), "yes")
    world.wait(minutes=2)
    assert world.wait_for("oven")["promises"][0]["confirmed"]


def test_a_dry_run_chase_is_never_shown_as_sent(world):
    text = text_of(digest(world))
    assert f"Dry run, not sent: “Quay Cafe: status of Oven delivery (PO 4410)” for {VENDOR}" in text
    assert "Sent to" not in text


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
    assert "Sent to" not in text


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


def test_one_mail_covers_all_projects_worst_first(world):
    world.add("annex", name="Annex", schedule=SCHEDULE.replace("not_started,20", "not_started,60"))
    mail = digest(world)
    assert mail["Subject"].startswith("Weekly digest: Annex finishes")
    assert text_of(mail).index("== Annex ==") < text_of(mail).index("== Quay Cafe ==")


def test_text_in_the_workbook_never_becomes_a_formula(new_world):
    world = new_world()
    world.add(schedule=SCHEDULE.replace("Oven delivery", "=1+1").replace("Building permit", "{=2+2}"))
    [file] = digest(world).iter_attachments()
    data = file.get_content()
    sheet = CalamineWorkbook.from_filelike(BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False)
    titles = {row[2] for row in sheet.to_python()}
    assert {"=1+1", "{=2+2}"} <= titles
    assert b"<f" not in ZipFile(BytesIO(data)).read("xl/worksheets/sheet1.xml")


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
    assert f"Last week: {first}\n" in text_of(world.last(LEAD, "Weekly digest"))
