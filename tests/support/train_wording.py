"""Trains the model of wording on tests/facts/wording: `python -m tests.support.train_wording`.

With `--by-writer` it writes nothing, and prints the scores of a cross-validation.
"""

import json
import random
import sys
from collections import Counter
from datetime import date
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

import numpy as np

from bot.facts import verdicts
from bot.facts.meanings import Clock
from bot.facts.sentences import sentences_of
from bot.facts.steps import StepIndex
from bot.facts.verdicts import LABELS, NEWS
from bot.facts.wording import features_of, setting_of, whole_of, wording_of
from tests.support.labelled_mail import FILES, WEDNESDAY, as_received, contents
from tests.support.situations import facts_of, letter_of, project_of, report

DATA = Path(__file__).parents[1] / "facts/wording"
WRITTEN, PLANNED = date(2027, 5, 4), date(2027, 5, 14)
CLOCK = Clock(WRITTEN, "US")
MIN_WEIGHT = 3  # As stored.
MIXTURES = 200
KINDS = {"done": "delivered", "request": "our_move", "started": "fine"}
MIN_COUNT = 2  # A feature seen once only learns its example by heart.


def example(label, text, clock=CLOCK, planned=(PLANNED,), setting=()):
    features = [features_of(wording_of(each, clock, planned)) for each in sentences_of(text)]
    return LABELS.index(label), features, setting


def mail_example(case):
    index, text = StepIndex(*project_of(case)), letter_of(case).own_text
    setting = setting_of(case["subject"], text, lambda words: index.plainly_named(words, ["item"]))
    return example(case["label"], text, Clock(WRITTEN, case["country"]), setting=setting)


def sentence_examples():
    """Some stand in a reply about the step, where thanks and small talk are as harmless as anywhere."""
    settings = cycle([(), (), setting_of("Re: the step", "", bool)])
    for label in LABELS:
        for line in (DATA / f"{label}.txt").read_text(encoding="utf-8").splitlines():
            yield example(label, line, setting=next(settings))


def plain_examples():
    """From the sets that test the rules: the mails whose one label says what kind of news they are."""
    for data in map(contents, FILES):
        for party, subject, body, labels in data["mails"]:
            kind, *values = labels.split() or [""]
            text, step = as_received(party, subject, body).new_text, data["steps"].get("".join(values[:1]))
            planned, label = step[2] if step else "03-20", KINDS.get(kind)
            if kind == "expected" and step and len(values[-1]) == len(planned):
                label = "late" if values[-1] > planned else "fine"
            if label and text and ";" not in labels:
                clock = Clock(WEDNESDAY.date(), data["country"])
                yield example(label, text, clock, (date.fromisoformat(f"2027-{planned}"),))


def mails():
    return [json.loads(line) for line in (DATA / "mails.jsonl").read_text(encoding="utf-8").splitlines()]


def mixtures(examples):
    """Bad news stays bad beside pleasant words."""
    choice = random.Random(0).choice
    harmless = [each for each in examples if each[0] >= len(NEWS)]
    news = [each for each in examples if each[0] < len(NEWS)]
    for _ in range(MIXTURES):
        (label, bad, setting), (_, good, other) = choice(news), choice(harmless)
        yield label, good + bad, setting or other


def fit(bags, index, damping, width, gradient, decay):
    """Adam on a linear model. `gradient` gives the loss's slope for each bag's scores."""
    rows = [[0, *sorted(index[name] for name in bag if name in index)] for bag in bags]
    columns = np.concatenate(rows)
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    values = np.where(columns == 0, 1, np.array([len(bag) ** -damping for bag in bags])[owners])
    weights, mean, spread = np.zeros((3, width, len(index)))
    for step in range(1, 151):
        scores = np.array([np.bincount(owners, each[columns] * values) for each in weights])
        slopes = gradient(np.exp(scores.T)).T
        slope = np.array([np.bincount(columns, each[owners] * values, len(index)) for each in slopes])
        slope += decay * weights
        mean, spread = 0.9 * mean + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        weights -= 0.3 * (mean / (1 - 0.9**step)) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-8)
    return weights.T


def train(examples):
    """The text of the table of weights."""
    distinct = {frozenset(each.every) for _, sentences, _ in examples for each in sentences}
    counts = Counter(name for each in distinct for name in each)
    for _, sentences, setting in examples:
        counts.update(whole_of(sentences, setting).difference(*(each.every for each in sentences)))
    examples = [*examples, *mixtures(examples)]
    labels = np.array([label for label, _, _ in examples])
    wholes = [whole_of(sentences, setting) for _, sentences, setting in examples]
    names = [verdicts.BIAS, *sorted(name for name, count in counts.items() if count >= MIN_COUNT)]
    index = {name: row for row, name in enumerate(names)}
    truth = np.eye(len(LABELS))[labels]
    mail_of = np.repeat(np.arange(len(examples)), [len(sentences) for _, sentences, _ in examples])

    def by_sentence(odds):
        """Only the mail has a label, so its odds are the sum of its sentences'."""
        sums = np.array([np.bincount(mail_of, each) for each in odds.T]).T
        return odds * (1 / (1 + sums.sum(axis=1, keepdims=True)) - truth[:, : len(NEWS)] / sums)[mail_of]

    def by_whole(odds):
        return odds / odds.sum(axis=1, keepdims=True) - truth

    sentences = [sentence.every for _, each, _ in examples for sentence in each]
    first = fit(sentences, index, verdicts.SENTENCE_DAMPING, len(NEWS), by_sentence, 0.04)
    second = fit(wholes, index, verdicts.WHOLE_DAMPING, len(LABELS), by_whole, 0.001)
    rows = zip(names, map(cell, first), map(cell, second), strict=True)
    # Every word stays, so that the model can tell which words it has never met.
    return "".join("\t".join(row) + "\n" for row in rows if row[0].isalpha() or any(row[1:]))


def cell(weights):
    rounded = np.rint(weights * verdicts.SCALE).astype(int)
    return " ".join(map(str, rounded)) if abs(rounded).max() >= MIN_WEIGHT else ""


def cross_validated(lines, cases):
    """Reads each writer's mail with a model that has met none of it. An id begins with its writer."""
    for writer in sorted({case["id"][0] for case in cases}):
        others = [mail_example(case) for case in cases if case["id"][0] != writer]
        model = verdicts.Model(train([*lines, *others]))
        with patch("bot.facts.concerns.trained", lambda model=model: model):
            yield from ((case, facts_of(case)) for case in cases if case["id"][0] == writer)


if __name__ == "__main__":
    lines, cases = [*sentence_examples(), *plain_examples()], mails()
    if sys.argv[1:] != ["--by-writer"]:
        verdicts.WEIGHTS.write_text(train([*lines, *map(mail_example, cases)]), "utf-8")
    else:
        report(cross_validated(lines, cases))
