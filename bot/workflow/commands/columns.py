"""Shows which column of a sheet was taken for what, and reads a member's corrections to that."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.model.layout import NO_CORRECTIONS, Corrections, Layout, Meaning, SheetKind
from bot.model.letter import Attachment
from bot.model.notice import Block, Bullets, Text
from bot.model.wording import listed
from bot.workflow.commands.phrases import trimmed

_TAB = re.compile(
    r"(?:(?:use|read|take|try|it['’]?s(?: on)?) )?(?:the )?(?:(?:tab|sheet)(?: is| called|:)? (?P<after>.+?)"
    r"|(?P<before>.+?) (?:tab|sheet))(?: instead)?",
    re.IGNORECASE,
)
_ORDER = re.compile(
    r"(?:the )?(?:dates? (?:are |is )?)?(?:in )?(?:(?P<day>day[ -]first|dd?/mm?(?:/y+)?|european|british|uk)"
    r"|month[ -]first|mm?/dd?(?:/y+)?|american|us)(?: dates| format| style)?",
    re.IGNORECASE,
)
_IGNORE = re.compile(
    r"(?:ignore|skip|leave out|(?:don['’]?t|do not) (?:use|read)|drop(?= .*col)) (.+)", re.IGNORECASE
)
_INSTEAD = re.compile(r",? (?:and )?(?:not|instead of|rather than) ", re.IGNORECASE)
_VERB = re.compile(r"^(?:use|take|read|treat) ", re.IGNORECASE)
_IS = re.compile(
    r" (?:(?:is|are)(?: in| under)?|should be|means|has|holds|as|for|=|->|→) |[:=] ?", re.IGNORECASE
)
_LETTER = re.compile(r"(?i:col(?:umn|\.)? )([A-Za-z]{1,2})|([A-Z])")
_WHEN = {
    SheetKind.SCHEDULE: Meaning.FINISH,
    SheetKind.PROCUREMENT: Meaning.PROMISED,
    SheetKind.SUBMITTALS: Meaning.DUE_BACK,
}
# Beside the meanings' own labels, the words that a correction may have and still be sure to hold no "but".
_PLAIN_WORDS = """
    a an the our their its it this that is are in under as for of on should be means has holds use take read
    treat col column columns and or instead rather than ignore ignored skip drop leave left out unused
    vendor supplier subcontractor company name description e mail po ref no eta ros delivery expected
    revised confirmed need site actual received shipping weeks days
"""


@dataclass(frozen=True, slots=True)
class Sheet:
    """A member's file, kept with its ask so that a reply can have it read again."""

    name: str
    base64: str
    corrections: Corrections = NO_CORRECTIONS
    problems: tuple[str, ...] = ()  # Why it could not be read.

    @classmethod
    def of(cls, file: Attachment, corrections: Corrections = NO_CORRECTIONS) -> "Sheet":
        return cls(file.name, b64encode(file.data).decode(), corrections)

    @property
    def file(self) -> Attachment:
        return Attachment(self.name, "application/octet-stream", b64decode(self.base64))

    def corrected(self, later: Sequence[Corrections]) -> "Sheet":
        corrections = self.corrections
        for each in later:
            corrections = corrections.plus(each)
        return replace(self, corrections=corrections, problems=())


def columns_taken(layout: Layout | None) -> list[Block]:
    if layout is None:
        return []
    examples = listed((f"“{each}”" for each in _examples(layout)), "or")
    how = f"To correct that, reply with what a column holds, or leave one out: {examples}."
    return [Text(f"I read it as {layout.summary}", "strong"), Bullets(layout.lines()), Text(how, "muted")]


def _examples(layout: Layout) -> Iterator[str]:
    """Each would change how this very sheet is read."""
    dated = [each for each in layout.left if each.holds_dates]
    if dated:
        yield f"{dated[0].heading or dated[0].name} is the {_WHEN[layout.kind].label}"
    spare = [each for each in layout.taken if each.meaning is not Meaning.TITLE]
    yield from (f"ignore {each.heading or each.name}" for each in (spare or layout.taken)[-1:])
    yield from (f"use the tab {tab}" for tab in layout.other_tabs[:1])


def unread_sheet(sheet: Sheet) -> tuple[Block, ...]:
    how = (
        "Reply with the mended file, or say what its columns hold, a line for each: “Artikel is the title”, "
        "“column D is the promised date”, “ignore Notes”."
    )
    return (*map(Text, sheet.problems), Text(how, "strong"))


def with_headings_quoted(words: str, layout: Layout | None) -> str:
    """So that "Est. Delivery" is not cut in two."""
    for column in layout.columns if layout else ():
        if re.search(r"[.,;] | and | - ", column.heading):
            words = re.sub(
                rf"(?i)(?<![\"“]){re.escape(column.heading)}", lambda found: f"“{found[0]}”", words
            )
    return words


def correction_in(wish: str, layout: Layout | None) -> Corrections | None:
    """Without a layout, any words may be a heading."""
    if order := _ORDER.fullmatch(wish):
        return Corrections(day_first=bool(order["day"]))
    if pairs := tuple(_pairs(wish, layout)):
        return Corrections(pairs)
    tab = _TAB.fullmatch(wish)
    name = trimmed(tab["after"] or tab["before"]) if tab else ""
    is_meant = not layout or _VERB.match(wish) or name.casefold() in map(str.casefold, layout.other_tabs)
    return Corrections(tab=name) if name and is_meant else None


def is_plain(wish: str, layout: Layout | None) -> bool:
    """Whether a correction has only known words. Meanings are read loosely, so others could hide a doubt."""
    if layout is None or _ORDER.fullmatch(wish):
        return layout is not None
    said, *wrong = _INSTEAD.split(wish, maxsplit=1)
    if wrong and not (_column(wrong[0], layout) or _is_a_label(wrong[0])):
        return False
    headings = [each.heading.casefold() for each in layout.columns]
    for heading in sorted((each for each in headings if headings.count(each) == 1), key=len, reverse=True):
        said = re.sub(rf"(?i)(?<!\w){re.escape(heading)}(?!\w)", " ", said) if heading else said
    words = re.findall(
        r"\w+", re.sub(r"(?i:\bcol(?:umn|\.)? [a-z]{1,2}|\bdo(?:n['’]?t| not) use)\b|\b[A-Z]\b", " ", said)
    )
    known = {*_PLAIN_WORDS.split(), *(word for each in Meaning for word in each.label.split())}
    is_ambiguous = any(headings.count(each) > 1 and each and each in said.casefold() for each in headings)
    return any(_pairs(wish, layout)) and known.issuperset(map(str.casefold, words)) and not is_ambiguous


def _is_a_label(words: str) -> bool:
    return words.casefold().removeprefix("the ") in {each.label for each in Meaning}


def said_of(corrections: Corrections) -> list[str]:
    from bot.sites import read_meaning  # The readers are slow to import.

    meanings = ((name, read_meaning(words) or Meaning.IGNORE) for name, words in corrections.columns)
    said = [
        f"“{name}” is {'left out' if m is Meaning.IGNORE else f'read as: {m.label}'}." for name, m in meanings
    ]
    if corrections.day_first is not None:
        said.append(f"Dates have the {'day' if corrections.day_first else 'month'} first.")
    return said + [f"I read the tab “{corrections.tab}”."] * bool(corrections.tab)


def _pairs(wish: str, layout: Layout | None) -> Iterator[tuple[str, str]]:
    from bot.sites import read_meaning

    if ignored := _IGNORE.fullmatch(wish):
        names = [_column(each, layout) for each in re.split(r", ?(?:and )?| and | or ", ignored[1])]
        names = [whole] if layout and (whole := _column(ignored[1], layout)) else names
        yield from ((name, "ignore") for name in names if all(names))
        return
    said, *wrong = _INSTEAD.split(_VERB.sub("", wish), maxsplit=1)
    other = layout.column(_column(wrong[0], layout)) if wrong and layout else None
    cuts = [(said[: each.start()], said[each.end() :]) for each in _IS.finditer(said)]
    cuts += [(right, left) for left, right in cuts]
    cuts += [(said, other.meaning.label)] if other and other.meaning else []
    for heading, meaning in cuts:
        if (name := _column(heading, layout)) and read_meaning(meaning):
            # In "ETA is the promised date, not the order date", the last words are no column.
            if (other and not read_meaning(wrong[0])) or (other and other.is_called(wrong[0])):
                yield other.heading or other.name, "ignore"
            yield name, meaning
            return


def _column(words: str, layout: Layout | None) -> str:
    """Its heading where it has one, which still fits once columns have been moved about."""
    whole = trimmed(words)
    bare = trimmed(re.sub(r"(?i)^(?:the |my |our )?(?:column (?=\S{3}))?| col(?:umn)?$", "", whole))
    letter = _LETTER.fullmatch(bare)
    name = f"column {(letter[1] or letter[2]).upper()}" if letter else bare
    if layout is None:
        return name
    column = layout.column(whole) or layout.column(bare) or layout.column(name)
    if column is None:
        return ""
    is_unique = column.heading and sum(each.is_called(column.heading) for each in layout.columns) == 1
    return column.heading if is_unique else f"column {column.letter}"
