"""Trains the model of wording on tests/facts/wording: `python -m tests.support.train_wording`."""

import json
import random
from collections import Counter
from datetime import date
from pathlib import Path

import numpy as np

from bot.facts.meanings import Clock
from bot.facts.sentences import sentences_of
from bot.facts.steps import StepIndex
from bot.facts.wording import LABELS, NEWS, SCALE, WEIGHTS, features_of, setting_of, whole_of
from tests.support.labelled_mail import FILES, WEDNESDAY, as_received, contents
from tests.support.situations import letter_of, project_of

DATA = Path(__file__).parents[1] / "facts/wording"
WRITTEN, PLANNED = date(2027, 5, 4), date(2027, 5, 14)
MIN_WEIGHT = 0.3
MIN_COUNT = 2  # A feature seen once only learns its example by heart.


def example(label, text, country="US", setting=frozenset()):
    clock = Clock(WRITTEN, country)
    return (
        LABELS.index(label),
        [features_of(each, clock, [PLANNED]) for each in sentences_of(text)],
        set(setting),
    )


def mail_example(case):
    index, text = StepIndex(*project_of(case)), letter_of(case).own_text
    setting = setting_of(case["subject"], text, lambda words: index.plainly_named(words, ["item"]))
    return example(case["label"], text, case["country"], setting)


def sentence_examples():
    lines = {label: (DATA / f"{label}.txt").read_text(encoding="utf-8").splitlines() for label in LABELS}
    return [example(label, line) for label in LABELS for line in lines[label]]


def dated_examples():
    """The sets that test the rules, where a single label says what kind of news a mail is."""
    news = {"done": "delivered", "request": "our_move", "started": "fine", "away": "noise"}
    for path in FILES:
        data = contents(path)
        for party, subject, body, labels in data["mails"]:
            kind, *values = labels.split() or [""]
            text, step = as_received(party, subject, body).new_text, data["steps"].get("".join(values[:1]))
            planned = [date.fromisoformat(f"2027-{step[2]}")] if step else []
            label = news.get(kind)
            if kind == "expected" and step and len(values[-1]) == len("05-14"):
                label = "late" if values[-1] > step[2] else "fine"
            if label and text and ";" not in labels:
                clock = Clock(WEDNESDAY.date(), data["country"])
                features = [features_of(each, clock, planned) for each in sentences_of(text)]
                yield LABELS.index(label), features, {"(dated set)"}


def mails():
    return [json.loads(line) for line in (DATA / "mails.jsonl").read_text(encoding="utf-8").splitlines()]


def with_mixtures(examples):
    """Bad news stays bad beside pleasant words, and small talk changes nothing."""
    choice = random.Random(0).choice
    harmless = [each for each in examples if each[0] >= len(NEWS)]
    news = [each for each in examples if each[0] < len(NEWS)]
    chat = [sentences for label, sentences, setting in examples if LABELS[label] == "noise" and not setting]
    mixed = []
    for _ in range(len(examples) // 4):
        (label, bad, setting), (calm, good, other) = choice(news), choice(harmless)
        mixed += [(label, good[:2] + bad, setting or other), (calm, good + choice(chat), other)]
    return examples + mixed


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
        weights -= 0.1 * (mean / (1 - 0.9**step)) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-8)
    return weights.T


def train(examples):
    labels = np.array([label for label, _, _ in examples])
    wholes = [whole_of(sentences, setting) for _, sentences, setting in examples]
    distinct = {frozenset(each) for _, sentences, setting in examples for each in sentences}
    counts = Counter(name for each in [*distinct, *(setting for _, _, setting in examples)] for name in each)
    counts.update(name for whole in wholes for name in whole if name.startswith("days:"))
    names = ["(bias)", *sorted(name for name, count in counts.items() if count >= MIN_COUNT)]
    index = {name: row for row, name in enumerate(names)}
    truth = np.eye(len(LABELS))[labels]
    mail_of = np.repeat(np.arange(len(examples)), [len(sentences) for _, sentences, _ in examples])

    def by_sentence(odds):
        """Only the mail has a label, so its odds are the sum of its sentences'."""
        sums = np.array([np.bincount(mail_of, each) for each in odds.T]).T
        return odds * (1 / (1 + sums.sum(axis=1, keepdims=True)) - truth[:, : len(NEWS)] / sums)[mail_of]

    def by_whole(odds):
        return odds / odds.sum(axis=1, keepdims=True) - truth

    sentences = [sentence for _, each, _ in examples for sentence in each]
    first = fit(sentences, index, 0.25, len(NEWS), by_sentence, 0.2)
    weights = np.hstack([first, fit(wholes, index, 0.5, len(LABELS), by_whole, 0.03)])
    # Every word stays, so that the model can tell which words it has never met.
    kept = [row for row, name in enumerate(names) if name.isalpha() or abs(weights[row]).max() >= MIN_WEIGHT]
    return [names[row] for row in kept], weights[kept]


if __name__ == "__main__":
    names, weights = train(
        [*with_mixtures([*sentence_examples(), *map(mail_example, mails())]), *dated_examples()]
    )
    rows = zip(names, np.rint(weights * SCALE).astype(int).tolist(), strict=True)
    WEIGHTS.write_text("".join("\t".join([name, *map(str, row)]) + "\n" for name, row in rows), "utf-8")
