"""Mail to members: queued with the change that it reports, and retried until it goes."""

import re
from base64 import b64decode
from dataclasses import replace
from datetime import datetime, timedelta

from sqlmodel import col, select, update

from bot.approvals import browsers, tokens
from bot.approvals.causes import cause_of
from bot.approvals.word_runs import fingerprint
from bot.mail.compose import compose, new_message_id
from bot.mail.ports import Outcome, Result, Sender
from bot.mail.reading.html_text import html_to_text
from bot.mail.settings import MailSettings
from bot.model.letter import Attachment, Bounce, Outgoing
from bot.model.notice import Block, Card, Notice, Text
from bot.model.tokens import redact
from bot.model.wording import listed
from bot.notices.links import Links
from bot.notices.markup import as_html_mail
from bot.notices.plain import as_text
from bot.outbox.pacing import retry_delay
from bot.store.tables.actions import NoticeRow, Purpose
from bot.store.tables.approvals import Item, Offer, Token, Use
from bot.store.transaction import Tx

_STAMP = "notice-"
LONGEST_SUBJECT = 140  # So that a client which cuts long subjects keeps the token at the end.


def queue(tx: Tx, to: str, purpose: Purpose, notice: Notice, answering: tuple[str, ...] = ()) -> NoticeRow:
    """`to` is a member's stored address or the operator's, never one taken from mail."""
    subject = " ".join(redact(notice.subject).split())
    if len(subject) > LONGEST_SUBJECT:
        subject = subject[: LONGEST_SUBJECT - 1] + "…"
    return tx.add(
        NoticeRow(
            id=tx.next_id(NoticeRow),
            recipient=to,
            purpose=purpose,
            notice=replace(notice, subject=subject),
            answering=answering,
            created_at=tx.now,
            due_at=tx.now,
        )
    )


def prepare(tx: Tx, row: NoticeRow, settings: MailSettings, public_url: str) -> bytes:
    """The message, with tokens minted for this attempt. Commit before sending it."""
    row.attempts += 1
    row.notice = _within_size(row.notice, settings.max_file_megabytes)
    notice, links = row.notice, None
    if row.purpose is Purpose.CODE:
        notice = replace(
            notice, blocks=(Text(f"Your code is {browsers.mint_code(tx, row)}", "strong"), *notice.blocks)
        )
    elif tx.first(Offer, Offer.notice == row.id):
        reply_token = tokens.mint(tx, Use.REPLY, row)
        links = Links(settings.reply_address(reply_token), f"{notice.subject} [{reply_token}]")
        if public_url and row.purpose is not Purpose.PROOF:
            links = replace(links, link_url=f"{public_url}/a/{tokens.mint(tx, Use.LINK, row)}")
            notice = _with_causes(tx, row, public_url)
    text, html = as_text(notice.blocks, links), as_html_mail(notice, links)
    if links:
        row.fingerprint = fingerprint(*(f"{notice.subject}\n{each}" for each in (text, html_to_text(html))))
    return compose(
        Outgoing(
            sender=settings.address,
            sender_name="Groundwork",
            to=row.recipient,
            subject=links.subject if links else notice.subject,
            text=text,
            html=html,
            date=tx.now,
            message_id=new_message_id(settings.address),
            stamp=f"{_STAMP}{row.id}",
            reply_to=links.reply_to if links else "",
            references=row.answering,
            attachments=tuple(Attachment(f.name, f.media_type, b64decode(f.base64)) for f in notice.files),
            is_answer=bool(row.answering),
        )
    )


def _within_size(notice: Notice, megabytes: int) -> Notice:
    """With files that the way out cannot take, the words would never arrive either."""
    if sum(len(each.base64) for each in notice.files) * 3 // 4 <= megabytes << 20:
        return notice
    return _without_files(notice, f"I can attach only {megabytes} MB to a mail")


def lighten(row: NoticeRow) -> None:
    """After a server has refused its size. It stays due, and goes without its files."""
    row.notice = _without_files(row.notice, "The mail server found this mail too large")


def _without_files(notice: Notice, why: str) -> Notice:
    names = redact(listed(each.name for each in notice.files))
    words = f"{why}, so I left out {names}. Ask whoever runs me for a copy."
    return replace(notice, blocks=(*notice.blocks, Text(words, "strong")), files=())


def _with_causes(tx: Tx, row: NoticeRow, public_url: str) -> Notice:
    """Each card ends in a link to the page that shows what it came from."""
    items = {offer.number: tx.get(Item, offer.item) for offer in tx.find(Offer, notice=row.id)}

    def linked(block: Block) -> Block:
        item = items.get(block.number) if isinstance(block, Card) else None
        if isinstance(block, Card) and item and (link := cause_of(tx, item, row.recipient)):
            return replace(block, blocks=(*block.blocks, replace(link, url=public_url + link.url)))
        return block

    return replace(row.notice, blocks=tuple(map(linked, row.notice.blocks)))


def settle(tx: Tx, row: NoticeRow, outcome: Outcome) -> None:
    row.detail, row.is_refused = redact(outcome.detail), outcome.result is Result.FAILED
    if outcome.result is Result.SENT:
        row.sent_at = tx.now
        dequeue(row)
    elif outcome.result is Result.FAILED:
        row.due_at = tx.now + retry_delay(row.attempts, timedelta(hours=6))
    elif not outcome.outage:  # In an outage all sending rests, and this keeps its place.
        row.due_at = tx.now + retry_delay(row.attempts, timedelta(minutes=10))


def dequeue(row: NoticeRow) -> None:
    """Its text goes too, so that nothing of a project outlives the project in a mail about several."""
    row.due_at, row.notice = None, Notice("", ())


def drop_fingerprints(tx: Tx) -> None:
    """Of the notices that have no token left, and so cannot be answered."""
    unanswerable = (col(NoticeRow.fingerprint) != "", col(NoticeRow.id).not_in(select(Token.notice)))
    tx.run(update(NoticeRow).where(*unanswerable).values(fingerprint=""))


def bounced(tx: Tx, bounce: Bounce) -> NoticeRow | None:
    """The notice that a report says has failed. Anyone can write a report, so its address must fit too."""
    stamped = re.fullmatch(rf"{_STAMP}([0-9]{{1,9}})", bounce.stamp)
    row = tx.get(NoticeRow, int(stamped[1])) if stamped and not bounce.delayed else None
    return row if row and row.recipient in bounce.failed else None


def send_unqueued(
    sender: Sender, own_address: str, to: str, notice: Notice, now: datetime, stamp: str
) -> Outcome:
    """Past the store, for when that cannot be written or must not be. Only to an operator or to ourselves."""
    text, message_id = as_text(notice.blocks, None), new_message_id(own_address)
    mail = Outgoing(
        sender=own_address,
        sender_name="Groundwork",
        to=to,
        subject=notice.subject,
        text=text,
        date=now,
        message_id=message_id,
        stamp=stamp,
    )
    return sender.send(compose(mail), to)
