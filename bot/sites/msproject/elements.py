"""The elements of an MS Project .xml file, and the ways in which it writes values."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse as guarded_iterparse

from bot.model.errors import UserError

SAVE_AGAIN = "In MS Project, save it again as XML (File, Save As, XML Format)."
_DURATION = re.compile(r"(-)?P(?:([\d.]+)D)?T?(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?")
_DEEPEST = 8


@dataclass(frozen=True, slots=True)
class Record:
    """An XML element: the text of its leaf children, and its nested elements."""

    place: str
    values: dict[str, str]
    parts: dict[str, list["Record"]]

    def __getitem__(self, name: str) -> str:
        return self.values.get(name, "")

    def all(self, *path: str) -> list["Record"]:
        found = [self]
        for name in path:
            found = [part for record in found for part in record.parts.get(name, ())]
        return found

    def flag(self, name: str, default: bool = False) -> bool:
        return self[name].lower() in ("1", "true") if self[name] else default

    def number(self, name: str, default: int = 0) -> int:
        try:
            return round(float(self[name])) if self[name] else default
        except (ValueError, OverflowError):
            raise self.error(name, "a number") from None

    def minutes(self, name: str) -> int | None:
        if not self[name]:
            return None
        try:
            sign, *parts = match.groups("") if (match := _DURATION.fullmatch(self[name])) else ()
            sizes = zip(parts, (1440, 60, 1, 1 / 60), strict=True)
            minutes = math.fsum(float(part or 0) * size for part, size in sizes)
            return 0 if sign else round(minutes)
        except (ValueError, OverflowError):
            raise self.error(name, "a duration like PT8H0M0S") from None

    def time(self, name: str) -> datetime | None:
        if self[name] in ("", "NA"):
            return None
        try:
            return datetime.fromisoformat(self[name]).replace(tzinfo=None)
        except ValueError:
            raise self.error(name, "a date like 2027-03-12T17:00:00") from None

    def error(self, name: str, wanted: str) -> UserError:
        return UserError(f"{self.place}: {name} is {self[name][:40]!r}, not {wanted}. {SAVE_AGAIN}")


def read_project(path: Path) -> Record:
    try:
        _check_root(path)
        return _parsed(path)
    except DefusedXmlException:
        message = f"{path.name}: it declares a DTD or entities, which I do not read. {SAVE_AGAIN}"
        raise UserError(message) from None
    except (ParseError, ValueError, LookupError) as error:
        raise UserError(f"{path.name}: it is cut short or is not XML ({error}). {SAVE_AGAIN}") from None


def _check_root(path: Path) -> None:
    """Entities can be declared only before the root, so past it the faster parser is safe."""
    with path.open("rb") as file:
        _, root = next(guarded_iterparse(file, events=("start",), forbid_dtd=True))
    if _name(root.tag) == "APIBusinessObjects":
        raise UserError(f"{path.name}: this is P6's own XML. In P6, export it as XER instead.")
    if _name(root.tag) != "Project":
        raise UserError(f"{path.name}: this XML is not an MS Project schedule. {SAVE_AGAIN}")


def _parsed(path: Path) -> Record:
    """Tasks and assignments are most of a file, so each is parsed and freed as soon as it is read."""
    bulk: dict[str, list[Record]] = {"Task": [], "Assignment": []}
    with path.open("rb") as file:
        for _, element in iterparse(file):
            if element.tag.endswith(("Task", "Assignment")) and (name := _name(element.tag)) in bulk:
                place = f"{path.name}, {name.lower()} UID {element.findtext('{*}UID')}"
                bulk[name].append(_record(element, place))
                element.clear()
    project = _record(element, path.name)
    project.parts.update(bulk)
    return project


def _record(element: Element, place: str, depth: int = 0) -> Record:
    values, parts = {}, defaultdict(list)
    for child in element:
        if not len(child):
            values[_name(child.tag)] = (child.text or "").strip()
        elif depth < _DEEPEST:
            parts[_name(child.tag)].append(_record(child, place, depth + 1))
    return Record(place, values, parts)


@lru_cache(1024)
def _name(tag: str) -> str:
    return tag.rpartition("}")[2]
