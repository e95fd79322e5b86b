"""The parties and waits that some mail speaks of, each wait with its quote. Pure.

A first reading finds what is awaited. The reader of project mail then follows each wait to its last word.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta

from bot.facts import FactReader
from bot.facts.lexicon import BULK_SENDERS
from bot.facts.sentences import sentences_of
from bot.facts.voices import YEARS, opening
from bot.model.addresses import domain_of
from bot.model.errors import UserError
from bot.model.fact import FactKind
from bot.model.letter import Forward, Kind, Letter
from bot.model.project import Party, PartyClass
from bot.model.schedule import DAY_START
from bot.model.tokens import redact
from bot.model.wording import day
from bot.workflow.commands.names import THING, home_of, references_in
from bot.workflow.commands.owed import MAX_LINES, Owed, Who
from bot.workflow.commands.parties import is_own
from bot.workflow.commands.starting.adding import with_found
from bot.workflow.commands.starting.draft import Draft, Line, site_of
from bot.workflow.commands.starting.firms import firm_of
from bot.workflow.commands.starting.mentions import NOT_AWAITED, Mention, mentions_in
from bot.workflow.commands.starting.titles import (
    bare_subject,
    is_same_thing,
    may_be_a_part,
    thing_in_subject,
)

LONG_PAST = timedelta(days=60)  # Before the newest mail. Such a wait has most likely been met.
_READ = 6000  # Characters of each mail.
_LONGEST_QUOTE = 240
_STAGE = re.compile(r"\b(?:review|check|drawings|plans|comments)$", re.IGNORECASE)  # On the way to a permit.
_ADVERT = re.compile(r"unsubscribe|view (?:this )?in (?:your )?browser|email preferences", re.IGNORECASE)


@dataclass(slots=True)
class _Wait:
    line: Line
    threads: set[str] = field(default_factory=set)
    is_titled: bool = True
    is_sure: bool = True  # False while only a subject, which may be any small talk, says what it is.
    dated_in: Forward | None = None


def mails_in(letter: Letter) -> list[Forward]:
    """The letter itself, the mails inside it, and their documents."""
    if letter.kind is not Kind.HUMAN:
        return []
    text = (letter.text, letter.new_text)
    own = Forward(letter.sender, letter.subject, letter.date, *text, letter.sender_name, letter.recipients)
    return [own, *forwards_in(letter)] if letter.forwarded else [own, *_documents(letter, own)]


def forwards_in(letter: Letter) -> list[Forward]:
    """Their documents count only where it is plain whose they are."""
    others = [each for each in letter.forwarded if home_of(each.sender) != home_of(letter.sender)]
    is_plain = len({home_of(each.sender) for each in others}) == 1
    return [*letter.forwarded, *(_documents(letter, others[0]) if is_plain else ())]


def _documents(letter: Letter, carrier: Forward) -> Iterator[Forward]:
    texts = ("\n".join(each.pages[:2]) for each in letter.attachments if each.pages)
    return (replace(carrier, text=text, new_text=text) for text in texts)


def with_mail(draft: Draft, mails: Iterable[Forward], today: date, *, chosen: bool) -> Draft:
    """Where a member has not `chosen` the mails, an outsider with no wait is a party only if we wrote too."""
    ordered = _in_order(mails, today)
    ours = {home_of(each.email) for each in draft.project.team}
    firms: dict[str, list[Forward]] = defaultdict(list)
    for mail in ordered:
        outside = [each for each in (mail.sender, *mail.recipients) if _is_outside(each, ours, draft)]
        if outside and not (mail.sender in outside and _is_bulk(mail)):
            firms[home_of(outside[0])].append(mail)
    for home, thread in firms.items():
        if len(draft.lines) >= MAX_LINES:
            return draft.noting(f"I stopped at {len(draft.lines)} lines. Use only this project's mail.")
        theirs = [each for each in thread if home_of(each.sender) == home]
        addresses = [a for each in thread for a in (each.sender, *each.recipients) if home_of(a) == home]
        larger, party = draft, None
        for who in firm_of(addresses, theirs):
            larger, party = _with_contact(larger, who, party, home)
        assert party is not None
        waits = _waits_of(larger, party, home, thread)
        is_private = not chosen and "@" in home  # At free mail, small talk is more likely than an order.
        sure = [each for each in waits if each.is_sure] or ([] if is_private else waits)
        found, explained = _last_words(larger, sure, thread)
        found += (
            replace(each.line, left_out="I cannot tell whether this is a wait of its own")
            for each in waits
            if each not in sure and each.line.quote not in explained
        )
        if found or chosen or 0 < len(theirs) < len(thread):
            draft = with_found(larger, [_unless_stale(each, _day(ordered[-1])) for each in found])
    return draft


def name_in(mails: Iterable[Forward]) -> str:
    """The proper name that most firms have in their subjects: most likely the project's."""
    senders: dict[str, set[str]] = defaultdict(set)
    for mail in mails:
        for name in re.findall(r"(?:\d+ )?[A-Z][a-z'’]+(?: [A-Z][a-z'’]+)*", bare_subject(mail.subject)):
            words = name.split()
            for end in range(len(words), 0, -1):
                if (part := " ".join(words[:end])) == thing_in_subject(part, ()) and not THING.search(part):
                    senders[part].add(home_of(mail.sender))
    shared = Counter({name: len(each) for name, each in senders.items() if len(each) > 2})
    return next((name for name, _ in shared.most_common(1)), "")


def _with_contact(draft: Draft, who: Who, party: Party | None, home: str) -> tuple[Draft, Party]:
    known = (p for p in draft.project.parties if any(home_of(each.email) == home for each in p.contacts))
    if party := party or next(known, None):
        who = replace(who, name=party.name, label="")
    try:
        return draft.with_party(who)
    except UserError:  # Its name fits two parties.
        return draft.with_party(replace(who, name=f"{who.name} ({home})"))


def _in_order(mails: Iterable[Forward], today: date) -> list[Forward]:
    """Oldest first, each once, and each with a date. A forward lists its mails from the newest."""
    once: dict[tuple[str, str], Forward] = {}
    for mail in reversed(list(mails)):
        written = mail.date if mail.date and mail.date.year in YEARS else None
        written = written or datetime(today.year, today.month, today.day)
        words = opening(redact(mail.new_text), _READ)
        key = (mail.sender, f"{written.date()}{''.join(words.split())}")
        once.setdefault(key, replace(mail, date=written.replace(tzinfo=UTC), new_text=words))
    return sorted((each for each in once.values() if each.sender), key=lambda each: each.date or 0)


def _day(mail: Forward) -> date:
    assert mail.date is not None
    return mail.date.date()


def _is_outside(address: str, ours: set[str], draft: Draft) -> bool:
    return (
        "." in domain_of(address) and home_of(address) not in ours and not is_own(address, draft.own_address)
    )


def _is_bulk(mail: Forward) -> bool:
    is_advert = _ADVERT.search(mail.text) and not references_in(mail.subject)
    return bool(is_advert) or mail.sender.partition("@")[0] in BULK_SENDERS


def _waits_of(draft: Draft, party: Party, home: str, mails: Sequence[Forward]) -> list[_Wait]:
    """`mails` are from the party and to it."""
    waits: list[_Wait] = []
    names = (draft.project.name, party.name)
    found = [
        each
        for mail in mails
        for each in mentions_in(mail, home_of(mail.sender) == home, names, draft.place.country)
    ]
    for each in found:
        if each.days:
            _note(waits, party, each)
    for each in found:
        is_covered = any(_thread(each.mail) in wait.threads for wait in waits)
        is_other = THING.search(each.thing) and home_of(each.mail.sender) == home
        is_stage = party.party_class is PartyClass.REGULATOR and _STAGE.search(each.thing)
        if not each.days and ((is_other and not is_stage) or not is_covered):
            _note(waits, party, each)
    for wait in waits:
        _gather_references(wait, waits, mails)
    return waits


def _thread(mail: Forward) -> str:
    return bare_subject(mail.subject).casefold()


def _note(waits: list[_Wait], party: Party, mention: Mention) -> None:
    """A new wait, or a newer date for one that is known."""
    mail, title = mention.mail, mention.title
    references = references_in(mention.sentence.text) or references_in(mail.subject)
    kind = "Application" if party.party_class is PartyClass.REGULATOR else "Order"
    owed = Owed(party.name, title or " ".join((kind, *references[:1])), mention.days, references=references)
    line = _quoting(Line(owed), mention.sentence.quote, mail, mention.doubt)
    if not (wait := _wait_meant(waits, mention, references)):
        is_sure = bool(title != mention.topic or mention.thing or references or THING.search(title))
        waits.append(_Wait(line, {_thread(mail)}, bool(title), is_sure, mail if mention.days else None))
        return
    old = wait.line.owed
    line = replace(line, doubt="") if wait.is_titled and not title else line
    if wait.is_titled and mention.thing and may_be_a_part(mention.thing, old.what):
        line = replace(line, doubt=f"This is about “{mention.thing}”. If that is another thing, add it.")
    elif wait.dated_in is mail and old.by not in (None, mention.days) and not line.doubt:
        line = replace(line, doubt=f"That mail also says: “{wait.line.quote}”")
    owed = replace(owed, what=old.what if wait.is_titled or not title else title)
    owed = replace(owed, references=tuple(dict.fromkeys((*old.references, *references))))
    is_newer = mention.days and not (mention.is_shipping and wait.line.source == line.source and old.by)
    wait.line = replace(line, owed=owed) if is_newer else replace(wait.line, owed=replace(owed, by=old.by))
    wait.dated_in = mail if is_newer else wait.dated_in
    wait.threads.add(_thread(mail))
    wait.is_titled |= bool(title)
    wait.is_sure |= bool(mention.thing)


def _wait_meant(waits: Sequence[_Wait], mention: Mention, references: Sequence[str]) -> _Wait | None:
    thing, numbers = mention.thing, _digits(references)
    # Two orders for like things are two waits.
    waits = [
        w
        for w in waits
        if not (numbers and w.line.owed.references)
        or numbers & _digits(w.line.owed.references)
        or _thread(mention.mail) in w.threads
    ]
    if thing and mention.days:  # One mail does not give one thing two names and two dates.
        dated = [w for w in waits if w.dated_in is mention.mail and w.is_titled]
        waits = [w for w in waits if w not in dated or not may_be_a_part(thing, w.line.owed.what)]
    near = [
        w for w in waits if _thread(mention.mail) in w.threads or numbers & _digits(w.line.owed.references)
    ]
    choices = (
        [w for w in waits if is_same_thing(thing or mention.context, w.line.owed.what)],
        [w for w in near if not (thing and w.is_titled)],
        [w for w in waits if not thing and is_same_thing(mention.topic, w.line.owed.what)],
        waits if len(waits) == 1 and not mention.title else [],
    )
    return next((each[-1] for each in choices if each), None)


def _digits(references: Iterable[str]) -> set[str]:
    return {re.sub(r"\D", "", each) for each in references}


def _quoting(line: Line, quote: str, mail: Forward, doubt: str = "") -> Line:
    quote = quote if len(quote) <= _LONGEST_QUOTE else f"{quote[:_LONGEST_QUOTE]}…"
    source = f"{mail.sender_name or mail.sender}, {day(_day(mail))}"
    return replace(line, quote=quote, source=source, written=_day(mail), doubt=doubt)


def _gather_references(wait: _Wait, waits: Sequence[_Wait], mails: Sequence[Forward]) -> None:
    """From anywhere in a thread that is about this wait alone."""
    own = wait.threads - {thread for other in waits if other is not wait for thread in other.threads}
    texts = (f"{m.subject}\n{m.new_text}" for m in mails if _thread(m) in own)
    sentences = (each.text for text in texts for each in sentences_of(text))
    found = (each for text in sentences if not NOT_AWAITED.search(text) for each in references_in(text))
    by_digits = {re.sub(r"\D", "", each): each for each in reversed((*wait.line.owed.references, *found))}
    references = tuple(reversed(by_digits.values()))[:3]
    wait.line = replace(wait.line, owed=replace(wait.line.owed, references=references))


def _last_words(
    draft: Draft, waits: Sequence[_Wait], mails: Sequence[Forward]
) -> tuple[list[Line], set[str]]:
    """Each wait after any slip, trouble or word that it is done; and all the quotes that were about them."""
    explained = set()
    lines = [wait.line for wait in waits]
    reader, start = None, datetime.combine(_day(mails[0]), DAY_START)
    for mail in mails if lines else ():
        if not any(line.written and line.written <= _day(mail) for line in lines):
            continue
        if reader is None:
            site, keys = site_of(replace(draft, lines=tuple(lines), file=None))
            reader, places = (
                FactReader(site.project, replace(site.schedule, start=start)),
                {key: n - 1 for n, key in keys.items()},
            )
        thread = [key for key, at in places.items() if _thread(mail) in waits[at].threads]
        letter = Letter("", mail.sender, mail.subject, mail.date, mail.new_text, mail.new_text)
        for fact in reader.read(letter, thread):
            explained |= {fact.quote} if fact.about and fact.kind is FactKind.EXPECTED else set()
            if (at := places.get(fact.about or "")) is None or _is_older(fact.quote, mail, lines[at], mails):
                continue
            line = lines[at]
            if fact.kind is FactKind.DONE:
                lines[at] = replace(_quoting(line, fact.quote, mail), left_out="done already")
            elif fact.kind is FactKind.EXPECTED and fact.earliest and fact.latest:
                if not draft.project.member(mail.sender):
                    references = line.owed.references or references_in(mail.subject)
                    owed = replace(line.owed, by=(fact.earliest, fact.latest), references=references)
                    lines[at] = _quoting(replace(line, owed=owed, left_out=""), fact.quote, mail)
            elif fact.kind in (FactKind.BLOCKED, FactKind.NOT_BEFORE, FactKind.WAITING, FactKind.UNCLEAR):
                lines[at] = replace(
                    line, doubt=f"On {day(_day(mail))} they wrote: “{fact.quote[:_LONGEST_QUOTE]}”"
                )
            reader = None if lines[at].owed != line.owed else reader
    return lines, explained


def _is_older(quote: str, mail: Forward, line: Line, mails: Sequence[Forward]) -> bool:
    """Whether the mail is the one that the line quotes, or came before it."""
    words = "".join(line.quote.rstrip("…").split())
    return any(words in "".join(each.new_text.split()) for each in mails[mails.index(mail) :])


def _unless_stale(line: Line, newest: date) -> Line:
    is_stale = line.owed.by and line.owed.by[1] < newest - LONG_PAST and not line.left_out
    return replace(line, left_out="long past, so most likely done") if is_stale else line
