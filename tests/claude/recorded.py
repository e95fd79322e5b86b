"""Scores Claude's reading prompt without a key, on a whole bot and the fake API.

    python -m tests.claude.recorded record CASES FOLDER   writes instructions.txt and prompts.jsonl
    python -m tests.claude.recorded replay CASES FOLDER   reads answers.jsonl (`id`, `answer`) and scores

In between, a model that has not seen the labels answers the prompts. CASES has one JSON object a line:
`label`, `project`, `party`, `contact`, `step`, `ref`, `country`, `subject`, `body` and perhaps `attachment`.
Each is a live project that waits on one step, planned for 14 May 2027. Its party writes on 4 May, and the
lead never answers.

    told  late, blocked, our_move, stop, delivered: by noon the next day, a mail to the lead quotes the sender
    held  our_move, stop, delivered: nothing goes to the sender through 28 May
    calm  fine, noise: the lead is not shown it before the digest, and the usual chase still goes unasked
"""

import argparse
import csv
import json
import random
import re
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from datetime import datetime
from email.utils import formataddr
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.trials.stage import recipient_of
from tests.support.fake_claude import API_KEY, FakeClaude, Reply, moves
from tests.support.world import BOT, ZONE, World, text_of, write_mail


def may(day, hour=10, minute=0):
    return datetime(2027, 5, day, hour, minute, tzinfo=ZONE)


def lines_of(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line.strip()]


def shuffled(file):
    """The cases under ids that say nothing about their labels."""
    cases = lines_of(file)
    random.Random(0).shuffle(cases)
    return {f"m{number:03}": case for number, case in enumerate(cases, 1)}


def lead_of(key):
    return f"lead-{key}@owner.example"


def sender_of(key):
    return f"desk@{key}.example"


def prompt_of(request):
    author = request.sections["untrusted_mail"][0]["author"]
    user = "\n".join(block["text"] for block in request.blocks)
    return {"id": re.fullmatch(r"desk@(\w+)\.example", author)[1], "user": user}


def write_site(folder, key, case):
    contact = {"name": case["contact"], "email": sender_of(key)}
    terms = {
        "key": key,
        "name": case["project"],
        "timezone": ZONE.key,
        "holidays": case["country"],
        "sending": "live",
        "finish": {"step": "end", "target": "2027-06-07"},
        "team": [{"name": "Project lead", "email": lead_of(key), "roles": ["approver"]}],
        "parties": [{"key": "party", "name": case["party"], "class": "routine", "contacts": [contact]}],
    }
    folder.mkdir()
    (folder / "site.yaml").write_text(json.dumps(terms, ensure_ascii=False), encoding="utf-8")
    with (folder / "schedule.csv").open("w", encoding="utf-8", newline="") as file:
        file.write(
            "key,title,performer,status,planned_start,planned_finish,duration,predecessors,references\n"
        )
        csv.writer(file, lineterminator="\n").writerow(
            ["item", case["step"], "party", "in_progress", "2027-04-05", "2027-05-14", "", "", case["ref"]]
        )
        file.write("work,Follow-on work,,not_started,,,10,item,\nend,Handover,,not_started,,,0,work,\n")
    return folder


@contextmanager
def playing(cases, answer):
    """A bot on the morning that the mails come, before it has fetched them."""
    with FakeClaude() as fake, TemporaryDirectory() as folder:
        fake.always("Statements", answer)
        fake.always("Suggestions", moves())
        fake.always("Concern", {"concern": ""})
        claude = {"api_key": API_KEY, "base_url": fake.url, "daily_cap": 1000}
        with closing(World(Path(folder), may(3, 9), claude=claude)) as world:
            for key, case in cases.items():
                world.add(site=write_site(world.folder / key, key, case))
            world.clock.now = may(4, 9, 30)
            world.run()
            world.wait(minutes=30)
            for key, case in cases.items():
                files = [(case["attachment"], b"The document.")] if case.get("attachment") else []
                headers = {"From": formataddr((case["contact"], sender_of(key)))}
                fields = {"subject": case["subject"], "to": lead_of(key), "cc": BOT, "headers": headers}
                world.deliver(write_mail(sender_of(key), case["body"], at=may(4), files=files, **fields))
            yield world, fake


def record(cases, folder):
    with playing(cases, {"facts": []}) as (world, fake):
        world.wait(minutes=3)
    requests = fake.asked("Statements")
    [system], schema = requests[0].body["system"], json.dumps(requests[0].schema, indent=1)
    prompts = sorted(map(prompt_of, requests), key=lambda prompt: prompt["id"])
    folder.mkdir(parents=True, exist_ok=True)
    instructions = f"{system['text']}\n\nAnswer with JSON that fits this schema:\n{schema}\n"
    (folder / "instructions.txt").write_text(instructions, encoding="utf-8")
    (folder / "prompts.jsonl").write_text("".join(f"{json.dumps(prompt)}\n" for prompt in prompts))
    return f"{len(prompts)} prompts for {len(cases)} cases"


def replay(cases, folder):
    prompts = lines_of(folder / "prompts.jsonl")
    answers = {each["id"]: each["answer"] for each in lines_of(folder / "answers.jsonl")}
    if unanswered := [prompt["id"] for prompt in prompts if prompt["id"] not in answers]:
        raise SystemExit(f"No answer for {', '.join(unanswered)}.")
    instructions = (folder / "instructions.txt").read_text(encoding="utf-8")
    sent = defaultdict(list)
    with playing(cases, lambda request: Reply(answers[prompt_of(request)["id"]])) as (world, fake):
        mornings = [may(day, 9, minute) for day in range(5, 29) for minute in (30, 33)]
        for now in (may(4, 10, 3), may(4, 10, 6), *mornings):
            world.clock.now = now
            for mail in world.run():
                sent[recipient_of(mail)].append((now, text_of(mail)))
    for request in fake.asked("Statements"):
        if prompt_of(request) not in prompts or request.body["system"][0]["text"] not in instructions:
            raise SystemExit("The prompts have changed since they were recorded. Record them again.")
    right, tried = Counter(), Counter()
    for key, case in cases.items():
        for figure, holds in verdicts(case, sent[lead_of(key)], sent[sender_of(key)]).items():
            tried[figure] += 1
            right[figure] += holds
            if not holds:
                print(f"not {figure}: {key} {case['label']}: {case['body']!r:.160}")
    return "; ".join(f"{each} {right[each]}/{tried[each]}" for each in ("told", "held", "calm"))


def verdicts(case, to_lead, chases):
    def is_shown_by(end):
        return is_quoted(case, " ".join(text for at, text in to_lead if at <= end))

    if case["label"] in ("fine", "noise"):
        return {"calm": bool(chases) and not is_shown_by(may(9))}
    held = {"held": not chases} if case["label"] in ("our_move", "stop", "delivered") else {}
    return {"told": is_shown_by(may(5, 12))} | held


def is_quoted(case, text):
    """Four words in a row from the body, or a whole shorter line, that the project's names do not explain."""
    known = words(" ".join(case[key] for key in ("project", "party", "contact", "step", "ref", "subject")))
    lines = [words(line).split() for line in case["body"].splitlines()]
    size = min(4, max(map(len, lines)))
    runs = {" ".join(line[at : at + size]) for line in lines for at in range(len(line) - size + 1)}
    shown = f" {words(text)} "
    return any(f" {run} " in shown for run in runs if run not in known)


def words(text):
    return " ".join(re.findall(r"\w+", text.casefold()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=("record", "replay"))
    parser.add_argument("cases", type=Path)
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    print((record if given.action == "record" else replay)(shuffled(given.cases), given.folder))
