import json
from datetime import UTC, datetime

import pytest

from bot.cli import main
from bot.model.shipped import shipped
from tests.support.world import LEAD, VENDOR, write_mail, write_site

SCHEDULE = """\
key,title,performer,status,duration,planned_start,planned_finish,actual_finish,predecessors
oven,Oven delivery,ovens,{},,2026-03-02,2026-03-06,{},
open,Opening,,{},1,,,{},oven
"""
FINISHED = SCHEDULE.format("done", "2026-03-17", "done", "2026-03-18")


def site_with(folder, schedule=FINISHED, mail=(), events=""):
    site = write_site(folder, schedule=schedule, sending="live")
    (site / "inbox").mkdir()
    for name, sender, day, text in mail:
        at = datetime(2026, 3, day, 15, tzinfo=UTC)
        (site / "inbox" / name).write_bytes(write_mail(sender, text, at=at, to=LEAD).as_bytes())
    if events:
        (site / "events.yaml").write_text(events)
    return site


def replayed(site, capsys):
    assert main(["replay", str(site), "--json"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    slips = [(row["seen"], row["was"], row["now"]) for row in rows if row["type"] == "slip"]
    return slips, [(row["on"], row["finish"]) for row in rows if row["type"] == "forecast"], rows[-1]


def test_mail_is_played_in_date_order_and_each_slip_has_the_day_it_was_seen(tmp_path, capsys):
    mail = [
        ("a.eml", VENDOR, 9, "We will deliver the oven on 17 March."),
        ("b.eml", VENDOR, 4, "We will deliver the oven on 11 March."),
    ]
    slips, forecasts, summary = replayed(site_with(tmp_path, mail=mail), capsys)
    assert slips == [("2026-03-04", "2026-03-06", "2026-03-11"), ("2026-03-09", "2026-03-11", "2026-03-17")]
    assert forecasts == [
        ("2026-03-02", "2026-03-09"),
        ("2026-03-04", "2026-03-12"),
        ("2026-03-09", "2026-03-18"),
    ]
    assert summary["outcome"] == "2026-03-18"


def test_each_slip_says_how_long_before_its_date_it_was_first_known(tmp_path, capsys):
    mail = [
        ("a.eml", VENDOR, 3, "Your account is on credit hold and the oven cannot ship."),
        ("b.eml", VENDOR, 5, "We will deliver the oven on 11 March."),
        ("c.eml", VENDOR, 13, "We will deliver the oven on 17 March."),
    ]
    site = site_with(tmp_path, mail=mail)
    assert main(["replay", str(site), "--json"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    slips = [(row["was"], row["first_known"], row["days_before"]) for row in rows if row["type"] == "slip"]
    assert slips == [("2026-03-06", "2026-03-03", 3), *[("2026-03-11", "2026-03-12", -1)] * 2]
    main(["replay", str(site)])
    assert "3 days before" in capsys.readouterr().out


def test_how_it_ended_never_leaks_backwards(tmp_path, capsys):
    mail = [("a.eml", VENDOR, 3, "Thank you for your order.")]
    later = SCHEDULE.format("done", "2026-03-24", "done", "2026-03-25")
    runs = [
        replayed(site_with(tmp_path / str(n), each, mail), capsys) for n, each in enumerate((FINISHED, later))
    ]
    early, late = ([point for point in forecasts if point[0] <= "2026-03-17"] for _, forecasts, _ in runs)
    assert early == late
    assert early[0] == ("2026-03-02", "2026-03-09")
    assert runs[0][0] == [("2026-03-07", "2026-03-06", None)]


def test_a_status_without_a_date_goes_as_forecast_and_gives_no_outcome(tmp_path, capsys):
    undated = SCHEDULE.format("done", "", "done", "")
    slips, forecasts, summary = replayed(
        site_with(tmp_path, undated, [("a.eml", VENDOR, 12, "Thanks.")]), capsys
    )
    assert (slips, forecasts, summary["outcome"]) == ([], [("2026-03-02", "2026-03-09")], None)


def test_a_script_adds_mail_commands_and_the_outcome(tmp_path, capsys):
    events = """\
outcome: 20 March 2026
events:
  - {date: 2026-03-05, say: EXPECT oven 17 March 2026}
  - {date: 2026-03-03, from: new@haulage.example, text: We will deliver the oven on 10 March.}
"""
    slips, _, summary = replayed(site_with(tmp_path, events=events), capsys)
    assert (slips[-1][0], slips[-1][2], summary["outcome"]) == ("2026-03-05", "2026-03-17", "2026-03-20")


def test_a_replay_touches_no_home_and_calls_no_model(tmp_path, capsys, monkeypatch):
    from tests.support.fake_claude import API_KEY, FakeClaude

    with FakeClaude() as fake:
        monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("GROUNDWORK_CLAUDE__BASE_URL", fake.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", API_KEY)
        replayed(site_with(tmp_path / "site", mail=[("a.eml", VENDOR, 3, "Hello.")]), capsys)
    assert not fake.requests
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("events", "problem"),
    [
        ("# nothing yet\n", "nothing to replay"),
        ("- {date: 2026-03-05, say: STATUS}", "under a line `events:`"),
        ("events:\n- {date: soon, say: STATUS}", 'line 2: I cannot read "soon"'),
        ("outcome: 06/05/2026", "as one day"),
        ("events:\n- {say: STATUS}", "line 2: date is missing"),
        ("events:\n- {date: 2026-03-05, sey: STATUS}", 'has no setting "sey"'),
        ("events:\n- {date: 2026-03-02, say: DONE pizza}", "line 2: I know no step"),
        ("events:\n- {date: 2006-03-05, say: STATUS}", "over ten years"),
    ],
)
def test_a_faulty_script_is_named(tmp_path, capsys, events, problem):
    assert main(["replay", str(site_with(tmp_path, events=events))]) == 1
    assert problem in capsys.readouterr().err


def test_the_shipped_project_replays_to_its_outcome(capsys):
    assert main(["replay", str(shipped("fixtures") / "harbour-clinic")]) == 0
    out = capsys.readouterr().out
    assert "first passed the target on 11 Mar 2026, 86 days before the end" in out
    assert "20 Apr 2026  5 Jun 2026   exact" in out
