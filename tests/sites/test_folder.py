from datetime import date

import pytest

from bot.model.errors import UserError
from bot.model.project import Contact, PartyClass, Sending
from bot.model.schedule import ReferenceProject
from bot.model.shipped import shipped
from bot.sites import fit_schedule, load_site
from tests.support.sheets import SCHEDULE, SITE, by_key, problems_of, sheet, write_site

IMPORTED = """\
ID,Name,Outline Level,Duration,Resource Names
1,Gas works,1,,
2,Trench,2,3,Labourer
3,Connect,2,1,
4,Oven order,1,5,
5,Oven commissioning,1,1,Fitter[50%]
open,Opening,1,0,Ada Lead
"""


def test_a_site_loads_with_safe_defaults(tmp_path):
    site = load_site(write_site(tmp_path))
    assert (site.project.key, site.project.target) == ("mill", date(2027, 4, 30))
    assert site.project.sending is Sending.DRY_RUN
    assert site.project.party("gas").party_class is PartyClass.REGULATOR
    assert (site.schedule.finish_step, site.schedule.holidays) == ("open", "GB")
    assert site.mandate == (shipped("mandates") / "standard.yaml").read_text(encoding="utf-8")
    assert site.warnings == ()


def test_values_that_yaml_would_convert_stay_as_typed(tmp_path):
    text = SITE.replace("mill\n", "010\naliases: [1.10, no, 2027-01-01]\n").replace("GB", "NO")
    site = load_site(
        write_site(tmp_path, text.replace("step: open", "step: 1.10"), SCHEDULE.replace("open,", "1.10,"))
    )
    assert (site.project.key, site.project.holidays, site.schedule.finish_step) == ("010", "NO", "1.10")
    assert site.project.aliases == ("1.10", "no", "2027-01-01")


def test_people_carry_their_zone_seniority_and_notice_period(tmp_path):
    text = SITE.replace("roles: [approver]", "roles: counsel, timezone: asia/tokyo").replace(
        "email: orders@ovens.example}]", "email: Boss@Öfen.example, senior: yes}]\n    notice_days: 14"
    )
    project = load_site(write_site(tmp_path, text)).project
    assert (project.lead.timezone, project.lead.roles) == ("Asia/Tokyo", ("counsel",))
    assert project.party("ovens").contacts == (Contact("Orders", "boss@xn--fen-rna.example", senior=True),)
    assert project.party("ovens").notice_days == 14


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("key: mill", "key: ../mill", 1, "cannot go in a mail address"),
        ("key: mill", "key: mill+1", 1, "cannot go in a mail address"),
        ("key: mill\n", "", 1, "key is missing"),
        ("timezone:", "timzone:", 3, 'Did you mean "timezone"?'),
        ("Europe/London", "London", 3, 'Did you mean "Europe/London"?'),
        ("GB", "Atlantis", 4, "no holidays are known"),
        ("GB", "GB-XX", 4, "GB-SCT"),
        ("GB", "GB\nholidays: US", 5, "also set on line 4"),
        ("GB", "GB\nsending: yes", 5, "dry-run or live"),
        ("GB", "GB\nmandate: standrd", 5, 'Did you mean "standard"?'),
        ("GB", "GB\nschedule: plan.xer", 5, 'no file "plan.xer"'),
        ("step: open", "step: opne", 5, 'Did you mean "open"?'),
        ("2027-04-30", "2027-04-31", 5, "no day or time in the calendar"),
        ("ada@bakery.example", "ada@bakery", 7, "not an email address"),
        ("[approver]", "[boss]", 7, "approver or counsel"),
        ("class: regulator", "class: utility", 11, "routine, binding or regulator"),
        ("class: regulator", "reached_via: oven", 11, 'Did you mean "ovens"?'),
        ("class: regulator", "reached_via: gas", 11, "loop: gas -> gas"),
        ("class: regulator", "notice_days: soon", 11, "whole number"),
        ("class: regulator", "steps: [mian]", 11, 'Did you mean "main"?'),
        ("connect@gas.example", "ADA@bakery.example", 12, "already a member"),
        ("orders@ovens.example", "connect@gas.example", 15, 'already a contact of "gas"'),
        ("  - key: ovens", "  - {key: Gas}\n  - key: ovens", 13, "two parties have the key"),
        ("Old Mill Bakery", "Old Mill: Bakery", 2, "not valid YAML"),
    ],
)
def test_a_bad_setting_gets_one_message_with_its_line_and_mend(tmp_path, old, new, line, words):
    (problem,) = problems_of(load_site, write_site(tmp_path, SITE.replace(old, new)))
    assert problem.startswith(f"site.yaml, line {line}: ") and words in problem


def test_a_longer_loop_of_routes_is_reported_once(tmp_path):
    text = SITE.replace("class: regulator", "reached_via: ovens") + "    reached_via: gas\n"
    (problem,) = problems_of(load_site, write_site(tmp_path, text))
    assert "gas -> ovens -> gas" in problem


def test_the_problems_of_every_file_come_at_once(tmp_path):
    def refuse(text, source):
        raise UserError(f"{source}, line 1: {text}")

    write_site(tmp_path, SITE + "mandate: ours.yaml\ncolour: red\n", SCHEDULE.replace("gas,20", "gsa,lots"))
    (tmp_path / "ours.yaml").write_text("anything goes")
    (tmp_path / "reference_projects.csv").write_text("name,planned_days,actual_days\nMill,0,4\n")
    places = [problem.partition(":")[0] for problem in problems_of(load_site, tmp_path, refuse)]
    assert places == [
        *("site.yaml, line 17", "ours.yaml, line 1", "schedule.csv, row 2", "schedule.csv, row 2"),
        "reference_projects.csv, row 2",
    ]


def test_broken_yaml_does_not_hide_the_schedules_problems(tmp_path):
    problems = problems_of(load_site, write_site(tmp_path, "key: [", SCHEDULE.replace("20", "lots")))
    assert [problem.partition(",")[0] for problem in problems] == ["site.yaml", "schedule.csv"]


def test_a_party_without_a_contact_is_only_a_warning(tmp_path):
    (warning,) = load_site(write_site(tmp_path, SITE + "  - key: town\n")).warnings
    assert '"town" has no contact' in warning


def test_a_folder_says_what_it_lacks(tmp_path):
    assert "no such folder" in problems_of(load_site, tmp_path / "gone")[0]
    assert "no site.yaml" in problems_of(load_site, tmp_path)[0]
    assert "no schedule" in problems_of(load_site, write_site(tmp_path, schedule=""))[0]


def test_two_possible_schedules_must_be_chosen_between(tmp_path):
    write_site(tmp_path, schedule="")
    for name in ("march.csv", "april.csv"):
        (tmp_path / name).write_text(SCHEDULE.replace("Opening", name))
    assert "schedule: april.csv" in problems_of(load_site, tmp_path)[0]
    site = load_site(write_site(tmp_path, SITE + "schedule: march.csv\n", schedule=""))
    assert site.schedule.steps[-1].title == "march.csv"


def test_site_yaml_gives_imported_steps_to_parties(tmp_path):
    text = SITE.replace("class: regulator", "steps: [Gas works]") + '    steps: ["*order", fitter, 2]\n'
    site = load_site(write_site(tmp_path, text, IMPORTED))
    assert [step.performer for step in site.schedule.steps] == ["", "ovens", "gas", "ovens", "ovens", ""]


def test_a_step_cannot_be_given_to_two_parties(tmp_path):
    text = SITE.replace("class: regulator", "steps: [Oven*]") + '    steps: ["*order"]\n'
    (problem,) = problems_of(load_site, write_site(tmp_path, text, IMPORTED))
    assert 'step "4" is given to both "gas" and "ovens"' in problem


def test_resources_that_are_no_party_are_our_own_work_with_a_warning(tmp_path):
    site = load_site(write_site(tmp_path, schedule=IMPORTED))
    assert not any(step.performer for step in site.schedule.steps)
    assert '"Labourer"' in site.warnings[0]


def test_fitting_a_lone_sheet_keeps_unknown_performers_as_written(tmp_path):
    project = load_site(write_site(tmp_path)).project
    lone = sheet(tmp_path, 'id,days,who\na,1,VALE GAS\nb,1,Ada Lead\nc,1,"Us, ovens"\nd,1,Town Hall\n')
    fitted = fit_schedule(lone, project)
    assert [step.performer for step in by_key(fitted).values()] == ["gas", "", "ovens", "Town Hall"]
    assert fitted.holidays == "GB"


@pytest.mark.parametrize(
    "text",
    [
        "name,planned_days,actual_days\nQuay,70,84\n",
        "Past jobs\nProject;Planned (weeks);Actual (weeks)\nQuay;10;12\nTotal;10;12\n",
        "name,start,planned_finish,actual_finish\nQuay,01/01/2025,12/03/2025,26/03/2025\n",
    ],
)
def test_reference_projects_are_given_by_days_or_by_dates(tmp_path, text):
    (tmp_path / "reference_projects.csv").write_text(text)
    assert load_site(write_site(tmp_path)).references == (ReferenceProject("Quay", 70, 84),)


def test_a_site_whose_parties_perform_nothing_gets_a_warning(tmp_path):
    site = load_site(write_site(tmp_path, schedule="key,duration\nopen,1\n"))
    assert "nobody will be chased" in site.warnings[0]


def test_an_ms_project_resource_with_a_partys_name_is_that_party(tmp_path):
    (write_site(tmp_path, schedule="") / "plan.xml").write_text(
        '<Project xmlns="http://schemas.microsoft.com/project">'
        "<Tasks><Task><UID>1</UID><Name>Open</Name></Task></Tasks>"
        "<Resources><Resource><UID>2</UID><Name>Vale Gas</Name></Resource></Resources><Assignments>"
        "<Assignment><TaskUID>1</TaskUID><ResourceUID>2</ResourceUID></Assignment></Assignments></Project>"
    )
    assert load_site(tmp_path).schedule.steps[0].performer == "gas"
