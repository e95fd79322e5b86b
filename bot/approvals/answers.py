"""Reads a member's reply as answers. An answer with words that nobody foresaw is QUALIFIED."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from bot.approvals.courtesies import without_greeting, without_thanks
from bot.approvals.grammar import DEEDS, FILLERS, Clause, Reading, read, without_assent
from bot.approvals.names import Writer
from bot.approvals.reasons import corrected_date, is_date, is_excuse, is_reason, opens_a_reason, stands_alone
from bot.approvals.signatures import Line, classify, opens_with_sign_off, remarks_in


class Verb(StrEnum):
    YES = "yes"
    NO = "no"
    LATER = "later"
    DONE = "done"
    SENT = "sent"
    EDIT = "edit"
    IS = "is"  # `2 is 12 March`
    ON_TRACK = "on_track"
    BLOCKED = "blocked"
    OUR_MOVE = "our_move"
    STOP = "they_said_stop"
    PUSH_BACK = "push_back"
    UNDO = "undo"
    PICK = "pick"  # A bare number, for "1 or 2?".
    QUALIFIED = "qualified"  # In doubt, as in `Yes, but soften it`: it gets a question, and changes nothing.


class Topic(StrEnum):
    """What the words of an answer are about, where they tell. "That date is right" sends no mail."""

    MAIL = "mail"
    DATE = "date"
    CHORE = "chore"  # "Paid".


@dataclass(frozen=True, slots=True)
class Answer:
    verb: Verb
    number: int | None = None
    words: str = ""  # The reason, the date or the new text.
    to_all: bool = False
    to_both: bool = False  # To all, provided that there are two.
    topics: frozenset[Topic] = frozenset()
    refuses: bool = field(default=False, compare=False)  # A no such as "Reject", which doubts no reading.


# Yes, done and sent have many forms, which are in grammar.toml.
_WORDS = {
    Verb.LATER: "later|not now|not yet|not today|hold off(?: for now)?"
    "|(?:remind me|ask me again|ask again)(?: later)?",
    Verb.NO: "no|nope|nah|n|rejected|reject|declined?|deny|not right|not approved|wrong|skip(?: it)?"
    "|(?:don['’]?t|do not) send(?: it| this| that)?",
    Verb.ON_TRACK: "on[ _-]track",
    Verb.BLOCKED: "blocked",
    Verb.OUR_MOVE: "our[ _]move",
    Verb.STOP: "they[ _]said[ _]stop",
    Verb.PUSH_BACK: "push[ _-]?back(?: on (?:it|that|this))?",
    Verb.EDIT: "edit",
    Verb.UNDO: "undo",
    Verb.IS: "is",
}
_VERB = re.compile(
    "(?:" + "|".join(f"(?P<{v}>{words})" for v, words in _WORDS.items()) + r")(?![\w'’/]|-\w)", re.I
)
_REFUSAL = re.compile("reject|declin|deny|not approved", re.I)
_TOPICS = {
    Topic.MAIL: re.compile(r"\bsend\b|\bchase (?:them|it)\b"),
    Topic.DATE: re.compile(r"(?<!\ba )(?<!\bfirm )\bdates?\b"),
}
_NUMBERS = r"#?\d{1,3}(?:(?: ?[,&] ?|,? and )#?\d{1,3}){0,30}"
_NUMBERS_FIRST = re.compile(rf"(?:items? )?(?P<numbers>{_NUMBERS})(?![\d/])[ :.)=–-]*(?P<rest>.*)", re.I)
_NUMBERS_AFTER = re.compile(
    rf"[ ,]*(?:to |on |for |with )?(?:items? )?(?P<numbers>{_NUMBERS})(?P<rest>[ ,.!].*|)", re.I
)
# Where the next answer starts, if a verb opens `then`: in "1 yes, 2 no", and in "yes to 1, no to 2".
_BEFORE_NUMBERS = re.compile(
    rf"(?<=[^\d\s,;])(?<!\band)(?: ?[,;.] ?| and | )(?={_NUMBERS}[ :.)=–-]+(?:are )?(?P<then>.*))|; ?", re.I
)
_BEFORE_VERB = re.compile(r"(?<=\d)(?:[,.] ?| and )(?=(?P<then>\D+ #?\d.*))|; ?", re.I)
_AFTER_DATE = re.compile(r"(?<=\d), ?(?=\d{1,3} (?P<then>.*))")
_LINKING = re.compile(r"^(?:(?:is|are) (?:both |all )?|both )(?=\D)", re.I)  # "1 and 2 are done"
_ALL = re.compile(r"[ ,]*(?:to |for )?(?:all|both)\b(?! good| the best)(?: of them)?", re.I)
_ALL_FIRST = re.compile(r"(?:all|both) (?:are )?(?=approved|confirmed|ok\b|yes|done|sent)", re.I)
# Among the words of a yes. "All good" and "thanks all" may be said of one item.
_EVERY = re.compile(
    r"(?<!thanks )\bboth\b|\ball of\b|\b(?:them|they|these) all\b"
    r"|\b(?:to|for|on|with|send|approved?|yes|ok) (?:, )?(?:all|everything|the lot)(?= ,| please| thanks|$)"
)
_OPEN_SENTENCES_TOO = (Verb.DONE, Verb.SENT, Verb.ON_TRACK, Verb.BLOCKED, Verb.OUR_MOVE, Verb.PUSH_BACK)
_EDGES = " ,.:;!–—-"
_LONGEST_LINE = 400
_MAX_LINES = 200  # Looked through for further answers.
_UNKNOWN = Writer()


def parse_answers(own_text: str, writer: Writer = _UNKNOWN, in_quote: Sequence[str] = ()) -> list[Answer]:
    """The answers on the first line after any greeting, and on numbered lines below. Empty if none.

    `in_quote` is what they typed in the quoted mail.
    """
    lines = without_greeting(own_text).splitlines()
    while lines and not without_thanks(lines[0]):
        del lines[0]
    assent = read("\n".join(lines))  # It may run over several lines, and into a signature.
    if assent.is_yes and not remarks_in(assent.rest.splitlines(), writer, without_assent):
        return _doubted([_yes(assent, lines[0])], list(in_quote))
    if not lines or not (first := _line(lines[0], writer)):
        return []
    sections = _sections(first, lines[1:], writer)
    answers: list[Answer] = []
    remarks: list[str] = []
    for section in sections:
        (*others, last), below = section
        if last.verb is Verb.EDIT:
            answers += [*others, replace(last, words=_new_text([last.words, *below], writer))]
            continue
        said = remarks_in(below, writer, _trim(last.verb))
        if last.verb is Verb.NO and said:
            last = _no(last, "\n".join([last.words, *said]).strip())
            said = [] if last.verb is Verb.IS else said
        # Lines under a no are its reason. At the end of the mail they may be about any of the answers.
        if last.verb is not Verb.NO or section is sections[-1]:
            remarks += said
        answers += [*others, last]
    return _doubted(answers, [*remarks, *in_quote])


def _sections(
    first: list[Answer], lines: Sequence[str], writer: Writer
) -> list[tuple[list[Answer], list[str]]]:
    """Each line's answers, with the lines between it and the next line of answers."""
    sections: list[tuple[list[Answer], list[str]]] = [(first, [])]
    for index, (line, kind) in enumerate(zip(lines, classify(lines, writer), strict=True)):
        may_answer = first[0].number and kind is Line.REMARK and index < _MAX_LINES
        found = _line(line, writer) if may_answer else []
        if sections[-1][0][-1].verb is Verb.EDIT and any(a.words or a.verb is Verb.PICK for a in found):
            found = []  # A numbered list in the new text.
        if found and all(answer.number for answer in found):
            sections.append((found, []))
        else:
            sections[-1][1].append(line)
    return sections


def _doubted(answers: list[Answer], remarks: list[str]) -> list[Answer]:
    """A remark may be about any answer, so it leaves only NO, UNDO and EDIT standing."""
    remarks += [each.words for each in answers if each.verb is Verb.QUALIFIED]
    remarks += [each.words for each in answers if each.verb is Verb.NO and not stands_alone(each.words)]
    words = " ".join(dict.fromkeys(remarks))[:_LONGEST_LINE]
    standing = (Verb.NO, Verb.UNDO, Verb.EDIT)
    return [_doubt(each, words) if remarks and each.verb not in standing else each for each in answers]


def _doubt(answer: Answer, words: str) -> Answer:
    return replace(answer, verb=Verb.QUALIFIED, words=words)


def _new_text(lines: list[str], writer: Writer) -> str:
    """Down to the member's name, without banners. Empty if it is only a signature."""
    kinds = classify(lines, writer)
    if Line.REMARK not in kinds or opens_with_sign_off(lines, writer):
        return ""
    last = max(index for index, kind in enumerate(kinds) if kind in (Line.REMARK, Line.NAME))
    closing = [line for line, kind in zip(lines[last:], kinds[last:], strict=True) if kind is Line.COURTESY]
    return "\n".join([*lines[: last + 1], *closing]).strip().rstrip("\n-_=")


def _line(line: str, writer: Writer) -> list[Answer]:
    line = " ".join(line.split()).strip("*_")
    whole = _part(line, writer)
    if len(line) > _LONGEST_LINE or (whole and whole[0].verb is Verb.EDIT):
        return whole
    # In "2 is March 12, 1 yes" the 12 ends a date; in "12, 1 yes" it is an item.
    pieces = _split(_AFTER_DATE, line) if re.search(r"\bis |['’]s ", line, re.I) else [line]
    for joint in (_BEFORE_NUMBERS, _BEFORE_VERB):
        found = [_part(part, writer) for piece in pieces for part in _split(joint, piece) if part]
        if found and all(answers and answers[0].number for answers in found):
            return [answer for answers in found for answer in answers]
    return whole


def _split(joint: re.Pattern[str], line: str) -> list[str]:
    """At each joint that another answer follows."""
    cuts = [cut for cut in joint.finditer(line) if cut["then"] is None or _verb(cut["then"])]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(line)]
    return [line[start:end] for start, end in zip(starts, ends, strict=True)]


def _part(part: str, writer: Writer) -> list[Answer]:
    """One verb, for any number of items."""
    numbers: list[int] = []
    if numbered := _NUMBERS_FIRST.fullmatch(part):
        numbers, part = _numbers(numbered), numbered["rest"]
        if not _verb(part) and not remarks_in([part], writer):
            return [Answer(Verb.PICK, numbers[0])] if len(numbers) == 1 else []
        if _verb(unlinked := _LINKING.sub("", part)) and not is_date(unlinked):
            part = unlinked
    all_first = None if numbers else _ALL_FIRST.match(part)
    if not (found := _verb(part[all_first.end() :] if all_first else part)):
        return []
    answer, typed, rest = found
    verb, everything = answer.verb, all_first
    if not numbers and verb not in (Verb.LATER, Verb.EDIT, Verb.IS):
        if all_behind := _ALL.match(rest):
            everything, rest = all_behind, rest[all_behind.end() :]
        elif (behind := _NUMBERS_AFTER.fullmatch(rest)) and (
            verb is Verb.UNDO or not _trim(verb)(behind["rest"])
        ):
            numbers, rest = _numbers(behind), ""
    if everything:
        answer = replace(answer, to_all=True, to_both="both" in everything[0].lower())
    answer = _with_words(answer, typed, rest, writer)
    if not numbers and (verb is Verb.IS or (verb in _OPEN_SENTENCES_TOO and answer.words)):
        return []  # "Sent from my phone", or the command `DONE step`.
    return [replace(answer, number=number) for number in numbers] or [answer]


def _verb(part: str) -> tuple[Answer, str, str] | None:
    """The answer that opens it, as it was typed, and what follows."""
    assent, deed = read(part), read(part, DEEDS)
    if assent.is_yes:
        return _yes(assent, part), part.removesuffix(assent.rest), assent.rest
    if deed.clauses - FILLERS:
        verb = Verb.SENT if deed.clauses.isdisjoint((Clause.DONE, Clause.CHORE)) else Verb.DONE
        topics = frozenset([Topic.CHORE] if Clause.CHORE in deed.clauses else [])
        return Answer(verb, topics=topics), part.removesuffix(deed.rest), deed.rest
    match = _VERB.match(part) or _VERB.match(without_thanks(part))
    if not match or not assent.rest:  # "No problem" is no refusal.
        return None
    answer = Answer(Verb(match.lastgroup or ""), refuses=bool(_REFUSAL.match(match[0])))
    return answer, match[0], match.string[match.end() :]


def _yes(assent: Reading, line: str) -> Answer:
    topics = frozenset(topic for topic, words in _TOPICS.items() if words.search(assent.words))
    to_all = bool(_EVERY.search(assent.words) or _ALL_FIRST.match(line))
    return Answer(Verb.YES, to_all=to_all, to_both=to_all and "both" in assent.words, topics=topics)


def _trim(verb: Verb) -> Callable[[str], str]:
    """What takes off the harmless words after this verb."""
    return without_assent if verb is Verb.YES else without_thanks


def _with_words(answer: Answer, typed: str, rest: str, writer: Writer) -> Answer:
    verb, words = answer.verb, rest.lstrip(_EDGES)
    if verb is Verb.EDIT:  # "Edit the last line" is a wish, and not the new text.
        is_text = typed.isupper() or not re.match(r",? [a-z]", rest)
        return replace(answer, words=words) if is_text else _doubt(answer, f"{typed}{rest}")
    if verb is Verb.YES:
        return _doubt(answer, words or rest) if remarks_in([rest], writer, without_assent) else answer
    if verb is not Verb.IS and not remarks_in([words], writer):
        return answer
    if verb is Verb.NO:
        is_set_apart = rest[0] in ",.:;!–—" or rest[:2] in (" -", " –", " —", " (")
        is_stressed = typed.isupper() and not words.isupper()
        if is_set_apart or is_stressed or opens_a_reason(words) or corrected_date(words):
            return _no(answer, words)
        return _doubt(answer, f"{typed}{rest}")
    if verb is Verb.UNDO or (verb in (Verb.LATER, Verb.IS) and is_date(words)):
        return replace(answer, words=words)
    return answer if verb is Verb.LATER and is_excuse(words) else _doubt(answer, words)


def _no(answer: Answer, why: str) -> Answer:
    if date := corrected_date(why):
        return replace(answer, verb=Verb.IS, words=date)
    if is_reason(why) and not (answer.to_all and not stands_alone(why)):
        return replace(answer, words=why)
    return _doubt(answer, why)


def _numbers(match: re.Match[str]) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", match["numbers"])]
