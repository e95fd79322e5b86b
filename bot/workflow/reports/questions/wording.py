"""The answers to a member's questions, in words. Each names trouble before it says anything else."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import groupby

from bot.model.notice import Block, Bullets, Heading, Notice, Pairs, Text
from bot.model.snapshot import Promise
from bot.model.wording import count, day, listed, movement, span
from bot.notices.lists import capped, section
from bot.planner.timing import has_date
from bot.workflow.reports.glance import too_late_count
from bot.workflow.reports.owing import owed_line
from bot.workflow.reports.questions.lookahead import Lookahead, OwnStep
from bot.workflow.reports.questions.party import PartyStatus
from bot.workflow.reports.questions.recovery import Recovery
from bot.workflow.reports.questions.what_if import Shift, WhatIf
from bot.workflow.reports.status import (
    DueWait,
    against_target,
    dates_line,
    finish_rows_of,
    quoted,
    standing_line,
    standing_words,
)
from bot.workflow.reports.wait_lists import linked_entries

MAX_LINES = 40
MAX_MOVED = 8


def lookahead_notice(answers: Sequence[Lookahead], public_url: str = "") -> Notice:
    due = [(each, answer.position.today) for answer in answers for each in answer.due]
    overdue = sum(each.on < today for each, today in due)
    owed = sum(len(answer.owed) for answer in answers)
    counts = [count(len(due), "wait") if due else "no wait", f"{overdue} overdue" if overdue else ""]
    counts.append(f"we owe {count(owed, 'thing')}" if owed else "")
    subject = f"Lookahead to {day(answers[0].until)}: {', '.join(filter(None, counts))}"
    return Notice(subject, tuple(block for answer in answers for block in _lookahead(answer, public_url)))


def _lookahead(answer: Lookahead, public_url: str) -> Iterator[Block]:
    today = answer.position.today
    yield from (Heading(answer.position.name), Pairs(tuple(finish_rows_of(answer.position))))

    def period(due: DueWait) -> str:
        if not has_date(due.wait):
            return "No date yet"
        if due.on < today:
            return "Overdue"
        if due.on > answer.until:
            return "Due or needed by then, but expected later"
        monday = due.on - timedelta(days=due.on.weekday())
        return "This week" if monday <= today else f"Week of {day(monday)}"

    for title, waits in groupby(answer.due[:MAX_LINES], period):
        entries = {each.wait.step: _due_entry(each, today) for each in waits}
        yield from (Heading(title, minor=True), linked_entries(answer.position.key, entries, public_url))
    if not answer.due:
        yield Text(f"Nothing is due from anyone outside the team by {day(answer.until)}.")
    if (more := len(answer.due) - MAX_LINES) > 0:
        yield Text(f"And {count(more, 'more wait')}. Ask for fewer weeks, or mail DIGEST.", "muted")
    yield from section("What we owe", [owed_line(each, today) for each in answer.owed], MAX_LINES)
    yield from section("Our own work", [_own_line(each, today) for each in answer.own_work], MAX_LINES)


def _due_entry(due: DueWait, today: date) -> tuple[str, str]:
    standing = standing_words(due.wait, today).capitalize()
    return due.label, f"{dates_line(due, today)}\n{standing}. Next: {due.next_step}."


def _own_line(step: OwnStep, today: date) -> str:
    if step.start:
        return f"{step.title}: {span(step.start, step.due)}."
    return f"{step.title}: {'was ' if step.due < today else ''}due {day(step.due)}."


def what_if_notice(answer: WhatIf) -> Notice:
    now = answer.position
    supposed = listed(f"{each.title} comes on {day(each.supposed or each.after)}" for each in answer.supposed)
    rows = [("Watch", now.warning)] if now.warning else []
    rows += [
        ("Finish then", against_target(answer.finish, now.target)),
        ("Finish now", day(now.finish)),
        ("Difference", movement(now.finish, answer.finish) if answer.finish != now.finish else "none"),
    ]
    if answer.finish_if_confirmed != answer.finish:
        rows.append(("With unconfirmed dates", against_target(answer.finish_if_confirmed, now.target)))
    rows += [("Set by", answer.set_by)] if answer.set_by else []
    moved = [f"{s.title}: {day(s.after)}, {movement(s.before, s.after)}." for s in answer.moved]
    how = "\n".join(f"EXPECT {now.key} {s.step} {day(s.supposed or s.after)}" for s in answer.supposed)
    blocks = (
        Pairs(tuple(rows)),
        *(Text(_supposed_line(each, now.today)) for each in answer.supposed),
        *section("What moves with it", moved, MAX_MOVED),
        Text(f"I have changed nothing. If it comes true, mail:\n{how}", "muted"),
    )
    return Notice(f"If {supposed}, {now.name} finishes {day(answer.finish)}", blocks)


def _supposed_line(shift: Shift, today: date) -> str:
    needed = f"It {'was' if shift.needed_by < today else 'is'} needed by {day(shift.needed_by)}."
    if shift.supposed and shift.after > shift.supposed:
        return (
            f"{shift.title} waits on earlier steps, which rule out {day(shift.supposed)}. I count it as "
            f"{day(shift.after)}. {needed}"
        )
    before = f"{day(shift.unconfirmed)} (unconfirmed)" if shift.unconfirmed else day(shift.before)
    return f"{shift.title} would move from {before} to {day(shift.after)}. {needed}"


def recovery_notice(answers: Sequence[Recovery], public_url: str = "") -> Notice:
    """Worst first."""
    answers = sorted(answers, key=lambda each: each.goal - each.position.latest_finish)
    more = f" (and {count(len(answers) - 1, 'more project')})" if len(answers) > 1 else ""
    blocks = tuple(block for answer in answers for block in _recovery(answer, public_url))
    return Notice(f"{answers[0].position.name}: {_verdict(answers[0])}{more}", blocks)


def _verdict(answer: Recovery) -> str:
    now, goal = answer.position, day(answer.goal)
    if now.is_finished:
        return f"finished {day(now.finish)}"
    if answer.finish > answer.goal:
        return f"the waits alone cannot meet {goal}"
    if answer.sooner:
        return f"{count(len(answer.sooner), 'wait')} must come sooner to meet {goal}"
    if answer.too_late:
        return too_late_count(len(answer.too_late))
    if now.finish_if_confirmed > answer.goal:
        return f"it misses {goal} if the unconfirmed dates hold"
    return f"what must hold to meet {goal}"


def _recovery(answer: Recovery, public_url: str) -> Iterator[Block]:
    now, goal = answer.position, day(answer.goal)
    yield from (Heading(now.name), Pairs(tuple(finish_rows_of(now))))
    if now.is_finished:
        yield Text("Every step is done.")
        return
    if now.target is None:
        yield Text(f"It has no target, so I aim at its baseline, {goal}. TARGET sets one.", "muted")
    if answer.finish > answer.goal:
        yield from _out_of_reach(answer)
    elif answer.sooner:
        yield Text(f"If these dates are met and nothing else slips, it finishes {day(answer.finish)}.")
    elif now.finish_if_confirmed > answer.goal:
        yield Text(f"To meet {goal}, each wait must come by the day that it is needed.")
    elif not answer.too_late:
        yield Text("On today's dates, no wait has to come sooner.")
    if answer.sooner:
        entries = {
            each.due.wait.step: (
                each.due.label,
                f"By {day(each.by)}, {movement(each.due.wait.forecast, each.by)} than the forecast of "
                f"{day(each.due.wait.forecast)}.\n{standing_line(each.due.wait, now.today)}",
            )
            for each in answer.sooner
        }
        yield from (Heading("Must come sooner", minor=True), linked_entries(now.key, entries, public_url))
    lines = [f"{each.label}. {dates_line(each, now.today)}" for each in answer.too_late]
    yield from section("Must come sooner, to meet a required date", lines, MAX_LINES)
    lines = [f"{each.label}. {dates_line(each, now.today)}" for each in answer.tightest]
    yield from section(
        "Must not slip further" if now.finish > answer.goal else "Least room", lines, MAX_LINES
    )


def _out_of_reach(answer: Recovery) -> Iterator[Block]:
    goal, short = day(answer.goal), count((answer.finish - answer.goal).days, "day")
    if answer.goal < answer.position.today:
        yield Text(f"{goal} has passed. TARGET sets a new date.", "strong")
    else:
        cause = "Our own work makes" if answer.own_work else "The order of the steps makes"
        yield Text(f"{cause} {goal} impossible, however soon the waits come.", "strong")
    how = "with the dates below" if answer.sooner else "as it stands"
    yield Text(f"The soonest finish is {day(answer.finish)}, {how}. That is {short} late.")
    lines = [f"{each.title}: {span(each.start, each.finish)}." for each in answer.own_work]
    yield from section("Our own work, to shorten or start sooner", lines, MAX_LINES)


def party_notice(answers: Sequence[PartyStatus], public_url: str = "") -> Notice:
    names = listed(dict.fromkeys(answer.party.name for answer in answers))
    waits = [(each, answer.position.today) for answer in answers for each in answer.open]
    overdue = sum(each.on < today for each, today in waits)
    subject = f"Status: {names} owes us {count(len(waits), 'thing') if waits else 'nothing'}"
    blocks = tuple(block for answer in answers for block in _party(answer, public_url))
    return Notice(subject + (f", {overdue} overdue" if overdue else ""), blocks)


def _party(answer: PartyStatus, public_url: str) -> Iterator[Block]:
    today = answer.position.today
    yield Heading(f"{answer.party.name}, on {answer.position.name}")
    yield Text(answer.record.in_words())
    for due in sorted(answer.open, key=lambda each: each.wait.standing.is_calm)[:MAX_LINES]:
        wait = due.wait
        heard = f"Last heard {day(wait.last_heard)}" if wait.last_heard else "Not heard from"
        is_quoted = wait.last_words in [promise.fact for promise in wait.promises]
        standing = f"{standing_words(wait, today).capitalize()}." if is_quoted else standing_line(wait, today)
        lines = (standing, dates_line(due, today), f"{heard}. Next: {due.next_step}.")
        title = wait.title if wait.party == answer.party.key else due.label
        yield linked_entries(answer.position.key, {wait.step: (title, "\n".join(lines))}, public_url)
        yield from _promises(wait.promises)
    if (more := len(answer.open) - MAX_LINES) > 0:
        yield Text(f"And {count(more, 'more wait')}, with more float. DIGEST lists every one.", "muted")
    if not answer.open:
        yield Text("We wait on them for nothing.")
    if answer.delivered:
        yield Heading("Done", minor=True)
    for each in answer.delivered[:MAX_LINES]:
        entry = {each.step: (each.title, f"Done on {day(each.on)}.")}
        yield from (linked_entries(answer.position.key, entry, public_url), *_promises(each.promises))
    if (more := len(answer.delivered) - MAX_LINES) > 0:
        yield Text(f"And {more:,} done before those.", "muted")


def _promises(promises: Sequence[Promise]) -> Iterator[Block]:
    lines = []
    for promise in promises:
        fact = promise.fact
        if fact.earliest:
            dates = span(fact.earliest, fact.latest) if fact.latest else f"not before {day(fact.earliest)}"
            when = f"On {day(fact.written)}, " if fact.written else ""
            who = fact.author + (", who is not on the project," if fact.from_stranger else "")
            said = f"said {dates}: {quoted(fact.quote)}" if promise.message else f"passed on {dates}."
            lines.append(f"{when}{who} {said}")
    if lines:
        yield Bullets(capped(lines[::-1], MAX_LINES))
