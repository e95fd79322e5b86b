"""A project's first eight weeks, run by mail alone."""

import io
import zipfile
from collections import Counter
from datetime import date, datetime, timedelta

from sqlmodel import col

from bot.store.tables.actions import NoticeRow, Purpose
from tests.support.commanding import do, say, told, waits
from tests.support.raw_mail import pdf
from tests.support.sheets import write_xlsx
from tests.support.world import AGENT, BOT, LEAD, SECOND, TOWN, VENDOR, ZONE, text_of

KEY, SUCCESSOR = "quay-cafe", "clerk@town.example"
PRIVATE = ("bluffing", "walk away", "Pier Bar")
URGENT = ("Which project", "expected 9 Apr", "expected 30 Apr")  # What moves the finish does not wait.
AUTOMATIC = {"Auto-Submitted": "auto-replied"}


def workbook(folder, fitting_days):
    rows = [
        ["ID", "Task", "Performer", "Contact email", "Finish", "Duration", "Predecessors"],
        ["oven", "Oven delivery", "Oven Works", VENDOR, date(2027, 3, 3), "", ""],
        ["permit", "Building permit", "Town Hall", TOWN, date(2027, 3, 19), "", ""],
        ["consent", "Flue consent", "Letting Agent", AGENT, date(2027, 3, 26), "", ""],
        ["fit", "Kitchen installation", "", "", "", fitting_days, "oven; permit; consent"],
    ]
    return [("plan.xlsx", write_xlsx(folder, Plan=rows).read_bytes())]


def until(world, month, day):
    while world.clock.now < datetime(2027, month, day, 9, tzinfo=ZONE):
        tomorrow = world.clock.now.astimezone(ZONE) + timedelta(days=1)
        world.clock.now = tomorrow.replace(hour=9, minute=0)
        world.run()


def say_yes(world, title, by=LEAD):
    ask = world.last(by, f". {title}")
    number = next(line.split(".")[0] for line in text_of(ask).splitlines() if f". {title}" in line)
    world.reply(ask, f"{number} yes")
    world.wait(minutes=3)


def chased_on(world, address):
    return [mail["Date"].datetime.astimezone(ZONE).date() for mail in world.to(address)]


def set_up(world, folder):
    do(world, "NEW Quay Cafe\nOven Works (vendor)\nTarget: 14 May", files=workbook(folder, 15))
    do(world, f"TEAM add Sam Second {SECOND}")
    world.forward(AGENT, "We expect to issue the flue consent by 26 March.\n\n> Any news?", "Re: Flue")
    do(world, "GO LIVE")
    say(world, "NOTE the agent is bluffing; we can walk away")
    assert not world.outside


def silence_then_a_promise_then_a_slip(world):
    until(world, 3, 5)
    world.reply(world.last(VENDOR), "Sorry. The oven will be delivered on 17 March.")
    until(world, 3, 8)
    say_yes(world, "Confirm: Oven delivery")
    until(world, 3, 15)
    notice = [("notice.pdf", pdf("Oven delivery is delayed to 9 April 2027."))]
    world.mail(VENDOR, "Please see the attached.", subject="Your order", files=notice)
    say_yes(world, "Confirm: Oven delivery expected 9 Apr")


def an_absence_a_leaver_and_a_shared_contact(world):
    until(world, 3, 18)
    left = f"I have left the Town Hall. Please contact {SUCCESSOR}."
    world.mail(TOWN, left, subject="Automatic reply: permit", headers=AUTOMATIC)
    do(world, f"CONTACT Town Hall {SUCCESSOR}")
    until(world, 3, 25)
    away = "I am out of the office, returning on 5 April."
    world.mail(AGENT, away, subject="Automatic reply: flue", headers=AUTOMATIC)
    do(world, f"NEW Pier Bar\nOven Works {VENDOR} owes the grill by 30 June")
    world.mail(VENDOR, "Our office moves next door.", subject="Office move", to=LEAD, cc=BOT)
    say_yes(world, "File under Quay Cafe?")


def a_holiday_a_call_and_a_new_schedule(world, folder):
    until(world, 4, 2)
    do(world, f"AWAY until 12 April, {SECOND}")
    until(world, 4, 6)
    say_yes(world, "Chase Letting Agent?", by=SECOND)
    do(world, "EXPECT permit 23 April, but they may be bluffing", by=SECOND)
    until(world, 4, 9)
    do(world, "DONE oven", by=SECOND)
    until(world, 4, 13)
    world.reply(world.last(AGENT), "The flue consent will be issued by 30 April.")
    say_yes(world, "Confirm: Flue consent expected 30 Apr")
    assert "7 days later" in do(world, "UPDATE cafe", files=workbook(folder, 20))
    until(world, 4, 23)


def test_eight_weeks_by_mail_alone(new_world, tmp_path):
    world = new_world(starters=[LEAD])
    set_up(world, tmp_path)
    silence_then_a_promise_then_a_slip(world)
    an_absence_a_leaver_and_a_shared_contact(world)
    a_holiday_a_call_and_a_new_schedule(world, tmp_path)

    # Nobody who has left or gone away was chased, and the vendor's promises got only check-ins.
    assert chased_on(world, VENDOR) == [date(2027, 3, 4), date(2027, 3, 15), date(2027, 4, 6)]
    assert chased_on(world, TOWN) == []
    assert chased_on(world, AGENT) == [date(2027, 4, 6)]
    assert world.outbox(AGENT)[-1]["approved_by"] == SECOND
    assert waits(world, KEY)["permit"]["forecast"] == date(2027, 4, 23)
    [catch_up] = world.to(LEAD, "Welcome back")
    assert f"{SECOND} approved a mail to {AGENT}" in text_of(catch_up)
    assert "has left" not in text_of(catch_up)
    assert "“Your order”" in told(world, "WHY cafe")

    with world.app.store.read() as tx:
        asks = tx.find(NoticeRow, NoticeRow.recipient == LEAD, col(NoticeRow.purpose) == Purpose.ASK)
        subjects = {mail["X-Groundwork"]: mail["Subject"] for mail in world.to(LEAD)}
        routine = [each for each in asks if not any(s in subjects[f"notice-{each.id}"] for s in URGENT)]
        assert max(Counter(each.created_at.astimezone(ZONE).date() for each in routine).values()) == 1

    # The dispute.
    [attachment] = say(world, "EVIDENCE cafe").iter_attachments()
    with zipfile.ZipFile(io.BytesIO(attachment.get_content())) as pack:
        packed = "".join(pack.read(name).decode(errors="replace") for name in pack.namelist())
    assert "delayed to 9 April" in packed
    outside = "".join(mail.as_string() + text_of(mail) for mail in world.outside)
    assert [word for word in PRIVATE if word in packed + outside] == []
    assert [word for word in ("float", "needed by", "14 May") if word in outside] == []
