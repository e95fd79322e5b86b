"""Model-labelled mails for the fact reader, and their small projects (tests/facts/mails).

A mail is `[party, subject, body, labels]`. Labels are parted by ";" and give a fact's kind, then its
values in the order of its JSON keys; dates leave out the year, and "-" is null. A set's `misread` lists,
by their opening words, the mails that the rules are known to get wrong.
`python -m tests.support.labelled_mail [FILE...]` prints the misses and both scores.
"""

import sys
from datetime import UTC, datetime
from email.utils import format_datetime
from functools import cache
from pathlib import Path

import yaml

from bot.facts import FactReader, fact_json
from bot.mail.reading import read_letter
from bot.model.letter import Kind, Letter
from bot.model.project import Contact, Member, Party, Project
from bot.model.schedule import Schedule, Step

FILES = sorted((Path(__file__).parents[1] / "facts/mails").glob("*.yaml"))
LABELLED = ("expected", "done", "started", "request", "away", "left")
WEDNESDAY = datetime(2027, 3, 10, 9, tzinfo=UTC)


def reader_of(steps, country="US"):
    """Steps are `key: [title, performer, planned finish, reference...]`."""
    keys = sorted({row[1] for row in steps.values()} - {""})
    parties = tuple(Party(key, key, contacts=(Contact(key, f"desk@{key}.example"),)) for key in keys)
    project = Project("job", "Alder Yard", (Member("Lead", "desk@us.example"),), parties, holidays=country)
    rows = (
        Step(
            key,
            title,
            performer,
            planned_finish=datetime.fromisoformat(f"2027-{day}"),
            references=tuple(refs),
        )
        for key, (title, performer, day, *refs) in steps.items()
    )
    return FactReader(project, Schedule("job", tuple(rows)))


def letter(party, subject, body, **fields):
    kind = Kind.AUTO_REPLY if subject.startswith("Automatic reply") else Kind.HUMAN
    fields = {"kind": kind, "date": WEDNESDAY, "text": body, "new_text": body} | fields
    return Letter(message_id="", sender=f"desk@{party}.example", subject=subject, **fields)


def as_received(party, subject, body):
    """Through the mail reader, so that a body may be HTML or hold a quote or a forward."""
    head = {
        "From": f"desk@{party}.example",
        "Subject": subject,
        "Date": format_datetime(WEDNESDAY),
        "Content-Type": f"text/{'html' if body.startswith('<') else 'plain'}; charset=utf-8",
    }
    return read_letter(
        "".join([*(f"{name}: {value}\n" for name, value in head.items()), "\n", body]).encode()
    )


def labels_of(facts):
    """Of the kinds that the sets label. A request's step is not labelled either."""
    labels = set()
    for fact in (each for each in facts if each.kind in LABELLED):
        keys = fact_json(fact)
        values = [keys[key] for key in list(keys)[: list(keys).index("quote")]]
        labels.add(" ".join(dict.fromkeys((value or "-").removeprefix("2027-") for value in values)))
    return labels


@cache
def contents(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def cases(path):
    data = contents(path)
    reader = reader_of(data["steps"], data["country"])
    for party, subject, body, labels in data["mails"]:
        yield reader, as_received(party, subject, body), set(filter(None, labels.split("; ")))


def score(path, show=lambda *words: None):
    """Right facts, labelled facts and reported facts."""
    right = labelled = reported = 0
    for reader, mail, wanted in cases(path):
        found = labels_of(reader.read(mail))
        right, labelled, reported = right + len(found & wanted), labelled + len(wanted), reported + len(found)
        if found != wanted:
            show(mail.subject, repr(mail.text), "\n  missed", wanted - found, "wrong", found - wanted)
    return right, labelled, reported


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or FILES):
        right, labelled, reported = score(path, print)
        print(f"{path.name}: found {right}/{labelled}, true {right}/{reported}")
