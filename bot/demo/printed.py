"""The tour, played by a script and told in two screens. What it reports is read back from the store."""

import json
from collections.abc import Callable, Iterable, Iterator
from textwrap import TextWrapper

from bot.demo import story
from bot.demo.post import Folder, Mail
from bot.demo.tour import Tour, touring
from bot.ledger.checks import Mismatch
from bot.model.action import ActionKind
from bot.model.tokens import TOKEN
from bot.model.wording import count, listed
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item
from bot.store.tables.mail import Message
from bot.store.tables.projects import FactRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.pages.party_answers import Choice, Form, answer
from bot.workflow.reports import listings
from bot.workflow.reports.status import against_target
from bot.workflow.reports.verifying import check_ledgers, check_receipt

WIDTH = 80
URL = "https://groundwork.owner.example"
Find = Callable[[Tx], Item | None]


def printed_demo(with_mails: bool) -> Iterator[str]:
    yield "Groundwork is an email bot that tracks what a finish date is waiting on."
    yield "This is a synthetic week on the real bot. No mail leaves, and no model is used."
    with touring(URL) as tour:
        yield f"\nYou lead {_project(tour).terms.name}, and one smaller project.\n{_finish(tour)}"
        told = sum(mail.at < story.STEPS[0].at for mail in tour.post.mails)
        for number, scene in enumerate((_slip, _approval, _waiting_vendor, _vendor_answer, _digest), 1):
            step = story.STEPS[tour.position]
            yield f"\n{number}. {step.title} ({step.at:%A})"
            yield from _folded(scene(tour), "   ")
            if with_mails:
                yield from _in_full(tour.post.mails[told:])
            told = len(tour.post.mails)
            tour.go_on()
        yield "\nBesides"
        yield from _folded(_which_project(tour), "   ")
        yield from _folded(_proof(tour), "   ")
    yield "\nTake the tour in a browser:  groundwork demo --serve"
    if not with_mails:
        yield "Read every mail in full:     groundwork demo --mails"


def _slip(tour: Tour) -> Iterator[str]:
    item = _item(tour, story.slip_ask)
    yield "You forward the utility's notice. Groundwork reads:"
    yield _quote(tour, item.fact)
    yield f"It asks “{item.title}” You reply YES."
    _answer(tour, story.slip_ask, "YES")
    yield _finish(tour)


def _approval(tour: Tour) -> Iterator[str]:
    yield f"The fuel permit is late, so it asks “{_item(tour, story.approval_ask).title}”"
    yield _ruling(_action(tour))
    _answer(tour, story.approval_ask, "YES", {"Auto-Submitted": "auto-replied"})
    yield f"An automatic reply from you says YES: the chase is still {_action(tour).state}."
    _answer(tour, story.approval_ask, "YES")
    yield f"You reply YES yourself, and the undo time passes: it is {_action(tour).state}."


def _waiting_vendor(tour: Tour) -> Iterator[str]:
    yield "The chiller vendor writes, with Groundwork in copy:"
    yield _quote(tour, _item(tour, story.to_do).fact)
    with tour.stage.app.store.read() as tx:
        yield from (_ruling(each) for each in tx.find(Action) if each.decision.kind is ActionKind.SIGN)
    yield "It becomes your to-do. You sign, and reply DONE."
    _answer(tour, story.to_do, "DONE")


def _vendor_answer(tour: Tour) -> Iterator[str]:
    with tour.stage.app.store.read() as tx:
        chase = story.chase(tx)
    assert chase
    yield "The generator is due next week, so it checks in with the vendor."
    yield _ruling(chase)
    [token] = TOKEN.findall(_mail(tour).text)
    answer(tour.stage.app, token, Form([(Choice.ON_TRACK, "")]))
    tour.post.wait()
    with tour.stage.app.store.read() as tx:
        fact = story.said_by(tx, story.VENDOR)[-1]
    yield "The vendor follows the mail's link, and taps an answer:"
    yield _quote(tour, fact)


def _digest(tour: Tour) -> Iterator[str]:
    mail = _mail(tour)
    yield f"“{mail.subject}”"
    yield f"Attached: {listed(file.get_filename('') for file in mail.files)}"


def _which_project(tour: Tour) -> Iterator[str]:
    mail = tour.receive("02")
    question = tour.post.folder(Folder.INBOX)[0]
    yield f"A contact on both of your projects sends “{mail.subject}”."
    tour.post.reply(question, "2")
    tour.skip_undo_time()
    with tour.stage.app.store.read() as tx:
        [filed] = tx.find(Message, sender=mail.sender)
        yield f"Asked which, you reply 2: it is filed under {tx.one(ProjectRow, filed.project).terms.name}."


def _proof(tour: Tour) -> Iterator[str]:
    with tour.stage.app.store.read() as tx:
        rows = list(listings.ledger_rows(tx, story.PROJECT))
        moved = next(row["body"] for row in rows if row["type"] == "finish.moved")
        yield f"The finish moved because of “{tx.one(Message, moved['message']).subject}”."
        yield f"The ledgers verify: {count(sum(head.seq for head in check_ledgers(tx)), 'record')}."
        receipt = next(row for row in rows if row["type"] == "action.approved")
        altered = receipt | {"body": receipt["body"] | {"by": "engineer@owner.example"}}
        yield f"Your approval's receipt {_check(tx, receipt)}. With another name it {_check(tx, altered)}."


def _check(tx: Tx, receipt: listings.Row) -> str:
    try:
        check_receipt(tx, json.dumps(receipt))
    except Mismatch:
        return "does not match"
    return "matches"


def _mail(tour: Tour) -> Mail:
    mail = tour.progress()[-1].mail
    assert mail
    return mail


def _item(tour: Tour, find: Find) -> Item:
    with tour.stage.app.store.read() as tx:
        item = find(tx)
    assert item
    return item


def _answer(tour: Tour, find: Find, word: str, headers: dict[str, str] | None = None) -> None:
    with tour.stage.app.store.read() as tx:
        offer = story.offer_of(tx, _item(tour, find))
    assert offer
    tour.post.reply(_mail(tour), f"{offer.number} {word}", headers)
    tour.skip_undo_time()


def _action(tour: Tour) -> Action:
    with tour.stage.app.store.read() as tx:
        return tx.one(Action, _item(tour, story.approval_ask).action)


def _project(tour: Tour) -> ProjectRow:
    with tour.stage.app.store.read() as tx:
        return tx.one(ProjectRow, story.PROJECT)


def _finish(tour: Tour) -> str:
    row = _project(tour)
    return f"Finish: {against_target(row.finish, row.terms.target)}."


def _quote(tour: Tour, fact: int | None) -> str:
    with tour.stage.app.store.read() as tx:
        return f"  “{' '.join(tx.one(FactRow, fact).fact.quote.split())}”"


def _ruling(action: Action) -> str:
    return f"  {action.decision.verdict.upper()}: “{action.decision.clause}”"


def _in_full(mails: Iterable[Mail]) -> Iterator[str]:
    for mail in mails:
        if mail.folder is not Folder.TEAM:
            head = [f"From: {mail.sender}", f"To: {mail.to}", f"Subject: {mail.subject}"]
            head += (
                ["(an automatic reply)"] if mail.message["Auto-Submitted"] and not mail.is_from_bot else []
            )
            head += [f"Attached: {file.get_filename()}" for file in mail.files]
            is_reply = not mail.is_from_bot and "In-Reply-To" in mail.message  # One line, then a long quote.
            lines = mail.text.rstrip().splitlines()[: 1 if is_reply else None]
            yield ""
            yield from _folded([*head, "", *lines], "   | ")


def _folded(lines: Iterable[str], margin: str) -> Iterator[str]:
    wrapper = TextWrapper(WIDTH, initial_indent=margin, break_long_words=False, break_on_hyphens=False)
    for line in lines:
        wrapper.subsequent_indent = margin + " " * (len(line) - len(line.lstrip(" -")))
        yield wrapper.fill(line) or margin.rstrip()
