"""Scores the fact reader on labelled situations: `python -m tests.support.situations FILE`.

Each is a party's mail of 4 May about its one step, which is planned for 14 May.
"""

import json
import sys
from collections import Counter
from datetime import date, datetime
from email.message import EmailMessage
from pathlib import Path

from bot.facts import FactReader
from bot.mail.reading import read_letter
from bot.model.fact import FactKind
from bot.model.project import Contact, Member, Party, Project
from bot.model.schedule import Schedule, Step

PLANNED = date(2027, 5, 14)
QUIET = (FactKind.ON_TRACK, FactKind.AWAY, FactKind.STARTED)


def letter_of(case):
    mail = EmailMessage()
    mail["From"] = f'"{case["contact"]}" <desk@party.example>'
    mail["Subject"] = case["subject"]
    mail["Date"] = "Tue, 04 May 2027 10:00:00 +0000"
    mail.set_content(case["body"])
    return read_letter(mail.as_bytes())


def project_of(case):
    party = Party("party", case["party"], contacts=(Contact(case["contact"], "desk@party.example"),))
    team = (Member("Lead", "desk@us.example"),)
    project = Project("job", case["project"], team, (party,), holidays=case["country"])
    references = (case["ref"],) if case["ref"] else ()
    step = Step("item", case["step"], "party", planned_finish=datetime(2027, 5, 14), references=references)
    return project, Schedule("job", (step,))


def facts_of(case):
    return FactReader(*project_of(case)).read(letter_of(case))


def is_quiet(fact):
    return fact.kind in QUIET or (fact.kind is FactKind.EXPECTED and fact.latest <= PLANNED)


def verdicts(label, facts):
    if label in ("fine", "noise"):
        return {"calm": all(map(is_quiet, facts))}
    is_told = any(not is_quiet(fact) and fact.kind is not FactKind.LEFT for fact in facts)
    return {"told": is_told} | ({"held": is_told} if label in ("our_move", "stop", "delivered") else {})


def report(readings):
    right, tried, kinds = Counter(), Counter(), Counter()
    for case, facts in readings:
        kinds.update(f"{case['label']} as {fact.kind}" for fact in facts)
        for figure, holds in verdicts(case["label"], facts).items():
            tried[figure] += 1
            right[figure] += holds
            if not holds and figure != "held":
                print(f"not {figure}: {case['body']!r}", [(str(f.kind), f.quote[:40]) for f in facts])
    print(dict(sorted(kinds.items())))
    print("; ".join(f"{figure} {right[figure]}/{tried[figure]}" for figure in sorted(tried)))


if __name__ == "__main__":
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    report((case, facts_of(case)) for case in map(json.loads, lines))
