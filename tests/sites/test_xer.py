import contextlib
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.model.errors import UserError
from bot.schedule import explain, faults, forecast
from bot.sites.p6.reader import read_xer
from bot.sites.performers import steps_matching
from tests.support.schedules import DAY, jan

HOURS = "(0||0(s|08:00|f|12:00)())(0||1(f|17:00|s|13:00)())"


def at(day, hour=17):
    return f"{jan(day, hour):%Y-%m-%d %H:%M}"


def calendar(number, weekdays=range(2, 7), hours=HOURS, special=(), **columns):
    week = "".join(f"(0||{day}()({hours if day in weekdays else ''}))\x7f\x7f" for day in range(1, 8))
    days = "".join(
        f"(0||0(d|{(date(2027, 1, day) - date(1899, 12, 30)).days})({shifts}))" for day, shifts in special
    )
    data = f"(0||CalendarData()((0||DaysOfWeek()({week}))(0||VIEW(ShowTotal|Y)())(0||Exceptions()({days}))))"
    return {"clndr_id": number, "clndr_name": f"Calendar {number}", "clndr_data": data} | columns


def task(code, days, **columns):
    hours = {"target_drtn_hr_cnt": days * 8, "remain_drtn_hr_cnt": days * 8}
    return (
        {"task_id": code, "task_code": code, "task_name": code, "proj_id": 1, "clndr_id": 1} | hours | columns
    )


def started(code, days_left, day=4, **columns):
    return task(code, days_left, status_code="TK_Active", act_start_date=at(day, 8), **columns)


def done(code, day):
    return task(code, 0, status_code="TK_Complete", act_start_date=at(4, 8), act_end_date=at(day))


def link(before, after, kind="FS", days=0):
    return {"pred_task_id": before, "task_id": after, "pred_type": f"PR_{kind}", "lag_hr_cnt": days * 8}


def xer(tasks, links=(), today=4, options=None, project=None, **more):
    own = {"proj_id": 1, "proj_short_name": "Depot", "clndr_id": 1, "last_recalc_date": at(today, 8)}
    tables = {
        "PROJECT": [own | (project or {}), own | {"proj_id": 2, "proj_short_name": "Road"}],
        "CALENDAR": [calendar(1), calendar(7, range(1, 8))],
        "SCHEDOPTIONS": [{"proj_id": 1} | (options or {})],
        "TASK": tasks,
        "TASKPRED": links,
    } | more
    lines = ["ERMHDR\t20.12"]
    for name, rows in tables.items():
        columns = sorted({column for row in rows for column in row})
        lines += [f"%T\t{name}", "\t".join(["%F", *columns])]
        lines += ["\t".join(["%R", *(str(row.get(column, "")) for column in columns)]) for row in rows]
    return "\r\n".join([*lines, "%E", ""])


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(text, encoding="cp1252"):
        path = tmp_path_factory.getbasetemp() / "depot.xer"
        path.write_bytes(text.encode(encoding))
        return read_xer(path)

    return read


@pytest.fixture
def times(read):
    return lambda *parts, **named: forecast(read(xer(*parts, **named))[0]).times


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_names_and_decimal_commas_are_read(read, encoding):
    row = task("A", 1, task_name='Façade for the café, 6"" pipe', remain_drtn_hr_cnt="1,5")

    (schedule,) = read(xer([row]), encoding)

    assert (schedule.name, schedule.steps[0].title) == ("Depot", 'Façade for the café, 6" pipe')
    assert schedule.steps[0].duration == 90


@pytest.mark.parametrize("ending", ["\n", "\r"])
def test_any_line_ending_is_read(read, ending):
    assert read(WHOLE.replace("\r\n", ending)) == read(WHOLE)


def test_a_file_cut_before_its_links_is_refused(read):
    with pytest.raises(UserError, match="cut short"):
        read(WHOLE[: WHOLE.index("%T\tTASKPRED")])


def test_a_calendar_inherits_holidays_and_keeps_part_days(times):
    own = calendar(1, special=[(9, "(0||0(s|08:00|f|12:00)())")], base_clndr_id=2)

    assert times([task("A", 4.5)], CALENDAR=[own, calendar(2, special=[(5, "")])])["A"].finish == jan(9, 12)


def test_midnight_to_midnight_is_a_whole_day(times):
    always = calendar(1, range(1, 8), "(0||0(s|00:00|f|00:00)())")

    assert times([task("A", 3)], CALENDAR=[always])["A"].finish == jan(5, 8)


@pytest.mark.parametrize(
    ("option", "day"),
    [("rcal_Predecessor", 14), ("rcal_Successor", 12), ("rcal_24Hour", 10), ("rcal_ProjDefault", 14)],
)
def test_the_lag_calendar_option(times, option, day):
    tasks, options = [task("A", 5), task("B", 1, clndr_id=7)], {"sched_calendar_on_relationship_lag": option}

    assert times(tasks, [link("A", "B", days=3)], options=options)["B"].finish == jan(day)


@pytest.mark.parametrize(
    ("kind", "date", "finish", "slack"),
    [
        ("CS_MSOA", at(13, 8), 14, 11),
        ("CS_MSO", at(13, 8), 14, 0),
        ("CS_MSO", at(7, 8), 12, -2),
        ("CS_MSOB", at(13, 8), 12, 2),
        ("CS_MEOA", at(15), 15, 10),
        ("CS_MEO", at(15), 15, 0),
        ("CS_MEOB", at(11), 12, -1),
        ("CS_MANDSTART", at(6, 8), 7, 0),
        ("CS_MANDFIN", at(7), 7, 0),
        ("CS_ALAP", "", 29, 0),
    ],
)
def test_constraints(times, kind, date, finish, slack):
    tasks = [task("A", 5), task("B", 2, cstr_type=kind, cstr_date=date), task("Long", 20)]

    result = times(tasks, [link("A", "B")])["B"]

    assert (result.finish, result.float_minutes) == (jan(finish), slack * DAY)


def test_as_late_as_possible_delays_no_successor(times):
    tasks = [task("A", 1, cstr_type="CS_ALAP"), task("B", 5), task("C", 1), task("Long", 20)]

    result = times(tasks, [link("A", "C"), link("B", "C")])

    assert (result["A"].finish, result["C"].finish) == (jan(8), jan(11))


@pytest.mark.parametrize(
    ("retained", "override", "active", "after_done"),
    [("Y", "N", 19, 18), ("N", "Y", 12, 11), ("N", "N", 19, 11)],
)
def test_progress_out_of_sequence(times, retained, override, active, after_done):
    tasks = [task("A", 5), started("B", 2), done("C", 6), task("D", 1)]
    links = [link("A", "B"), link("A", "C"), link("C", "D")]

    result = times(tasks, links, 11, {"sched_retained_logic": retained, "sched_progress_override": override})

    assert (result["B"].finish, result["D"].finish) == (jan(active), jan(after_done))


def test_only_the_unserved_part_of_a_lag_is_left(times):
    assert times([done("A", 6), task("B", 1)], [link("A", "B", days=4)], 11)["B"].start == jan(13, 8)


@pytest.mark.parametrize(("from_early_start", "day"), [("Y", 20), ("N", 13)])
def test_the_start_lag_option(times, from_early_start, day):
    tasks, links = [task("A", 5), started("B", 9), task("C", 1)], [link("A", "B"), link("B", "C", "SS", 7)]

    assert times(tasks, links, 11, {"sched_lag_early_start_flag": from_early_start})["C"].start == jan(day, 8)


def test_suspended_work_goes_on_when_it_resumes(times):
    assert times([started("A", 2, resume_date=at(20, 8))], today=11)["A"].finish == jan(21)


@pytest.mark.parametrize(("used", "day"), [("Y", 22), ("N", 12)])
def test_expected_finish(times, used, day):
    result = times([started("A", 2, expect_end_date=at(22))], [], 11, {"sched_use_expect_end_flag": used})

    assert result["A"].finish == jan(day)


def test_float_is_measured_to_must_finish_by(times):
    assert times([task("A", 5)], project={"plan_end_date": at(7, 0)})["A"].float_minutes == -2 * DAY


def test_open_ends_can_be_critical(times):
    assert (
        times([task("A", 1), task("B", 5)], options={"sched_open_critical_flag": "Y"})["A"].float_minutes == 0
    )


def test_milestones_sit_at_their_own_end_of_the_weekend(times):
    tasks = [task("A", 5), task("Go", 0, task_type="TT_Mile"), task("End", 0, task_type="TT_FinMile")]

    result = times(tasks, [link("A", "Go"), link("A", "End")])

    assert (result["Go"].finish, result["End"].finish) == (jan(11, 8), jan(8))


def test_effort_and_wbs_summaries_span_others_and_drive_none(times):
    effort, summary = task("Watch", 99, task_type="TT_LOE"), task("All", 99, task_type="TT_WBS", wbs_id="top")
    tasks = [task("A", 2), task("B", 3, wbs_id="low"), effort, summary]
    links = [link("A", "B"), link("A", "Watch", "SS"), link("Watch", "B", "FF")]

    result = times(tasks, links, PROJWBS=[{"wbs_id": "low", "parent_wbs_id": "top"}])

    assert (result["Watch"][:2], result["All"][:2]) == ((jan(4, 8), jan(8)), (jan(6, 8), jan(8)))


def test_a_resource_dependent_activity_follows_its_slowest_resource(times):
    resources = [{"rsrc_id": number, "clndr_id": number} for number in (1, 7)]
    loads = [
        {"task_id": "A", "rsrc_id": number, "remain_qty": 48, "remain_qty_per_hr": 1} for number in (1, 7)
    ]

    assert times([task("A", 6, task_type="TT_Rsrc", clndr_id=7)], RSRC=resources, TASKRSRC=loads)[
        "A"
    ].finish == jan(11)


def test_a_link_from_another_project_is_followed(read):
    tasks = [task("A", 1), task("Pave", 5, proj_id=2), task("Paint", 30, proj_id=2)]

    depot, road = read(xer(tasks, [link("Pave", "A")]))

    assert forecast(depot).critical_path == ("Road/Pave", "A")
    assert (forecast(depot).finish, [step.external for step in road.steps]) == (jan(11), [False, False, True])


def test_a_predecessor_that_is_not_in_the_file_leaves_its_date(read):
    (schedule,) = read(xer([task("A", 1, external_early_start_date=at(12, 8))], [link("Gone", "A")]))

    assert forecast(schedule).finish == jan(12) and "not in it" in schedule.notes[0]


def test_stored_dates_are_compared_and_never_used(read):
    (schedule,) = read(xer([task("A", 5, early_end_date=at(20))]))

    assert "says 20 Jan 2027; I make it 8 Jan 2027" in explain(schedule, forecast(schedule)).agreement


WHOLE = xer([task("A", 5), started("B", 2)], [link("A", "B"), link("A", "B", "SS")])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not a P6"),
        ("key,title\n", "not a P6"),
        (xer([]), "no activities"),
        (xer([task("A", 1, remain_drtn_hr_cnt="nan")]), r"line \d+: remain_drtn_hr_cnt"),
        (xer([task("A", 1, act_start_date="soon")]), "act_start_date is 'soon'"),
        (WHOLE.replace("task_code", "code"), "no task_code"),
    ],
)
def test_a_wrong_file_gets_one_message(read, text, words):
    with pytest.raises(UserError, match=f"depot.xer.*{words}"):
        read(text)


def test_no_cut_goes_unmentioned(read):
    for length in range(1, WHOLE.index("%E"), 3):
        with contextlib.suppress(UserError):
            assert "end mark" in read(WHOLE[:length])[0].notes[0]


@given(st.integers(0, len(WHOLE)), st.integers(0, 9), st.text("\t\n%RFT()|09:-e", max_size=4))
def test_damage_gives_a_date_or_a_message(read, position, length, noise):
    with contextlib.suppress(UserError):
        for schedule in read(WHOLE[:position] + noise + WHOLE[position + length :]):
            assert any(fault.fatal for fault in faults(schedule)) or forecast(schedule, jan(4)).times


def test_another_projects_activity_is_never_the_gate(read):
    depot, _ = read(xer([task("A", 1), task("Pave", 5, proj_id=2)], [link("Pave", "A")]))

    assert forecast(depot).gate == "A"


@pytest.mark.parametrize("kind", ["SS", "FF"])
def test_work_that_overlaps_its_predecessor_does_not_drift_with_the_clock(read, kind):
    (schedule,) = read(xer([started("A", 5), started("B", 10)], [link("A", "B", kind)], today=11))

    assert forecast(schedule, jan(14, 8)).finish == forecast(schedule).finish == jan(22)


def test_a_data_date_still_ahead_holds_the_work_back(read):
    tasks = [started("A", 5), task("B", 1), task("C", 1)]
    (schedule,) = read(xer(tasks, [link("A", "B", "SS", 7)], today=11))

    assert forecast(schedule, jan(6, 8)).times == forecast(schedule).times


@pytest.mark.parametrize(
    ("entry", "keys"), [("Utilities", ["A"]), ("vale crew", ["B"]), ("Trade=Gas", ["C"]), ("Dep*", [])]
)
def test_activities_are_found_by_band_resource_or_code(read, entry, keys):
    text = xer(
        [task("A", 1, wbs_id=3), task("B", 1, wbs_id=1), task("C", 1, wbs_id=1)],
        PROJWBS=[
            {"wbs_id": 1, "wbs_name": "Depot", "proj_node_flag": "Y"},
            {"wbs_id": 2, "wbs_name": "Utilities", "parent_wbs_id": 1},
            {"wbs_id": 3, "wbs_name": "Mains", "parent_wbs_id": 2},
        ],
        RSRC=[{"rsrc_id": 1, "rsrc_name": "Vale crew"}],
        TASKRSRC=[{"task_id": "B", "rsrc_id": 1}],
        ACTVTYPE=[{"actv_code_type_id": 1, "actv_code_type": "Trade"}],
        ACTVCODE=[{"actv_code_id": 1, "actv_code_name": "Gas"}],
        TASKACTV=[{"task_id": "C", "actv_code_type_id": 1, "actv_code_id": 1}],
    )

    assert steps_matching(read(text)[0], entry) == keys
