"""Reads a mandate. Nothing is skipped: a misspelt denial that was passed over would let mail out.

The YAML is composed, not loaded, so each value keeps its line, a repeated key is seen, and a party
called `no` or `007` stays text.
"""

from collections.abc import Collection
from difflib import get_close_matches
from functools import lru_cache

import yaml

from bot.gateway.clauses import CONDITIONS, PRECEDENCE, Clause, Mandate, Traits
from bot.model.action import Verdict
from bot.model.errors import UserError
from bot.model.shipped import PRESETS, shipped
from bot.model.wording import listed

MAX_CHARACTERS = 100_000
MAX_DEPTH = 10
_SWITCH = {"on": True, "yes": True, "true": True, "off": False, "no": False, "false": False}


def preset_text(name: str) -> str:
    if name not in PRESETS:
        raise UserError(f"There is no preset mandate called {name!r}. {_choices(name, PRESETS)}")
    return (shipped("mandates") / f"{name}.yaml").read_text(encoding="utf-8")


@lru_cache(maxsize=256)
def parse_mandate(text: str, source: str = "mandate") -> Mandate:
    """Raises UserError with every problem, each under `source` and its line."""
    reader = _Reader()
    mandate = reader.mandate(_compose(text.replace("\u00a0", " "), source), text)  # As pasted from mail.
    if reader.problems:
        in_order = sorted(reader.problems, key=lambda problem: problem[0])
        raise UserError(*(f"{source}, line {line}: {problem}" for line, problem in in_order))
    return mandate


def _compose(text: str, source: str) -> yaml.Node:
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{source}: a mandate holds at most {MAX_CHARACTERS:,} characters. Shorten it.")
    try:
        _refuse_blowups(text, source)
        root: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UserError(f"{source}, line {line}: a control character. Save it as plain UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = _line(error.problem_mark)
        raise UserError(
            f"{source}, line {line}: this is not YAML ({error.problem}). "
            "Indent with spaces, and put quotes around words that hold a colon."
        ) from None
    except (ValueError, OverflowError):
        raise UserError(f"{source}: a \\U escape names no character. Type the character itself.") from None
    if root is None:
        raise UserError(f"{source}: the mandate is empty. Start from {listed(PRESETS, 'or')}.")
    return root


def _refuse_blowups(text: str, source: str) -> None:
    """Aliases and deep nesting let a short file cost without bound, and hide what a clause says."""
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
            fault = "this is nested too deeply" if depth > MAX_DEPTH else "an alias (*) is not allowed"
            raise UserError(f"{source}, line {_line(event.start_mark)}: {fault}. Write the clause out.")


def _line(mark: object) -> int:
    return getattr(mark, "line", 0) + 1


def _choices(given: str, known: Collection[str]) -> str:
    close = get_close_matches(given.lower(), list(known), n=1)
    return (f"Did you mean {close[0]}? " if close else "") + f"Use {listed(known, 'or')}."


class _Reader:
    """Walks the YAML, and goes on after a problem so that all are reported at once."""

    def __init__(self) -> None:
        self.problems: list[tuple[int, str]] = []

    def report(self, node: yaml.Node, problem: str) -> None:
        self.problems.append((_line(node.start_mark), problem))

    def mandate(self, root: yaml.Node, text: str) -> Mandate:
        fields = self.fields(root, ("name", "answer_link", *map(str, PRECEDENCE)))
        name = self.words(fields["name"], "name") if "name" in fields else "custom"
        clauses = tuple(
            self.clause(verdict, node)
            for verdict in PRECEDENCE
            if verdict in fields
            for node in _one_or_many(fields[verdict])
        )
        return Mandate(name, clauses, text, "answer_link" not in fields or self.is_on(fields["answer_link"]))

    def is_on(self, node: yaml.Node) -> bool:
        word = self.words(node, "answer_link").lower()
        if word and word not in _SWITCH:
            self.report(node, f"`answer_link` cannot be {word!r}. Use on or off.")
        return _SWITCH.get(word, False)

    def clause(self, verdict: Verdict, node: yaml.Node) -> Clause:
        fields = self.fields(node, ("clause", "when", "except"))
        if isinstance(node, yaml.MappingNode):
            if "clause" not in fields:
                self.report(node, "this clause has no words. Add `clause:` and a sentence to quote.")
            if "when" not in fields:
                self.report(node, "this clause covers nothing. Add `when:`, such as `when: {to: outsider}`.")
        return Clause(
            verdict,
            self.words(fields["clause"], "clause") if "clause" in fields else "",
            self.conditions(fields["when"]) if "when" in fields else {},
            tuple(map(self.conditions, _one_or_many(fields["except"]))) if "except" in fields else (),
        )

    def conditions(self, node: yaml.Node) -> Traits:
        if isinstance(node, yaml.MappingNode) and not node.value:
            self.report(node, f"there is no condition here. Set {listed(CONDITIONS, 'or')}.")
        return {name: self.values(name, value) for name, value in self.fields(node, CONDITIONS).items()}

    def values(self, name: str, node: yaml.Node) -> frozenset[str]:
        items = _one_or_many(node)
        if not items:
            self.report(node, f"`{name}` is empty. Give it a value, or remove it.")
        known = [str(value) for value in CONDITIONS[name] or ()]
        found: set[str] = set()
        for item in items:
            value = self.words(item, name).lower()
            if value and known and value not in known:
                self.report(item, f"`{name}` cannot be {value!r}. {_choices(value, known)}")
            elif value and "," in value:
                self.report(item, f"{value!r} is read as one name. Put brackets around a list: [{value}].")
            elif value and value in found:
                self.report(item, f"{value!r} is listed twice. Remove one.")
            found.add(value)
        return frozenset(found)

    def fields(self, node: yaml.Node, known: Collection[str]) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            self.report(node, f"write `key: value` lines here, with the keys {listed(known, 'or')}.")
            return {}
        found: dict[str, yaml.Node] = {}
        for key_node, value in node.value:
            key = self.words(key_node, "key").lower()
            if key in found:
                self.report(key_node, f"`{key}` is given twice. Join the two under one `{key}`.")
            elif key in known:
                found[key] = value
            elif key:
                self.report(key_node, f"`{key}` is not a key here. {_choices(key, known)}")
        return found

    def words(self, node: yaml.Node, name: str) -> str:
        words = " ".join(node.value.split()) if isinstance(node, yaml.ScalarNode) else ""
        if not words:
            self.report(node, f"`{name}` needs plain words. Write them on the same line.")
        return words


def _one_or_many(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.SequenceNode):
        return list(node.value)
    return [] if node.value == "" else [node]
