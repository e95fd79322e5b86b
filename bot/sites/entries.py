"""YAML read as it was typed, with line numbers.

Values stay text, so Norway (`NO`) is not false and step `010` is not eight. A fault is noted and reading
goes on, so that one run lists them all.
"""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

import yaml

from bot.model.errors import UserError
from bot.model.wording import listed
from bot.sites.text import folded, suggestion, tidy

Choice = TypeVar("Choice", bound=StrEnum)


class NoSettings(UserError):
    """The file is YAML, but holds no `name: value` lines."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One value in the file. A missing value has no node, and takes its parent's line."""

    node: yaml.Node | None
    name: str
    file: str
    line: int
    problems: list[str]

    def __bool__(self) -> bool:
        return self.node is not None and not self.node.tag.endswith(":null")

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def complain(self, problem: str) -> None:
        self.problems.append(f"{self.place}: {problem}")

    def fields(self, *names: str) -> dict[str, "Entry"]:
        """An entry for each of `names`, given or not."""
        found = {name: self._child(None, name) for name in names}
        if self and not self.is_mapping:
            self.complain(f"{self.name} needs settings such as `{names[0]}: ...` and `{names[1]}: ...`.")
            # Report this once, and not again for each setting that is therefore missing.
            return {name: Entry(None, name, self.file, self.line, []) for name in names}
        known = {folded(name): name for name in names}
        for key, value in self.node.value if self and self.node else ():
            label = self._child(key, "a setting's name")
            name = known.get(folded(label.text()))
            if name is None:
                fix = suggestion(label.text(), names) or f" It takes {listed(names)}."
                label.complain(f'{self.name} has no setting "{label.text()}".{fix}')
            elif found[name].node is not None:
                label.complain(f"{name} is also set on line {found[name].line}. Keep one.")
            else:
                found[name] = self._child(value, name)
        return found

    def pairs(self, example: str) -> list[tuple[str, "Entry"]]:
        """A mapping whose names are the user's own."""
        if self and not self.is_mapping:
            self.complain(f"{self.name} needs lines such as `{example}`.")
        nodes = self.node.value if self.node and self.is_mapping else ()
        return [(self._child(key, "a name").text(), self._child(value, self.name)) for key, value in nodes]

    def items(self, name: str) -> list["Entry"]:
        """A list's entries. A lone value counts as a list of one."""
        nodes = self.node.value if isinstance(self.node, yaml.SequenceNode) else [self.node]
        return [item for node in nodes if (item := self._child(node, name))]

    def text(self) -> str:
        if isinstance(self.node, yaml.ScalarNode):
            return tidy(self.node.value) if self else ""
        if self:
            self.complain(f"{self.name} must be one value. Put it in quotes if it holds a colon or brackets.")
        return ""

    def required(self, example: str) -> str:
        if isinstance(self.node, yaml.CollectionNode) or self.text():
            return self.text()
        self.complain(f"{self.name} is missing. Add `{self.name}: {example}`.")
        return ""

    def choice(self, default: Choice) -> Choice:
        choices = {folded(choice): choice for choice in type(default)}
        return choices.get(self._among(choices, choices.values()), default)

    def flag(self) -> bool:
        yes, no = ("true", "yes", "y", "on", "1"), ("false", "no", "n", "off", "0")
        return self._among(yes + no, ("true", "false")) in yes

    def _among(self, words: Collection[str], shown: Collection[str]) -> str:
        text = self.text()
        if text and folded(text) not in words:
            self.complain(f'{self.name} cannot be "{text}". Write {listed(shown, "or")}.')
        return folded(text)

    def _child(self, node: yaml.Node | None, name: str) -> "Entry":
        return Entry(node, name, self.file, node.start_mark.line + 1 if node else self.line, self.problems)


def parse_entries(text: str, file: str, problems: list[str]) -> Entry:
    try:
        node = yaml.compose(text.replace("\xa0", " "), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(
            f"{file}, line {line}: this is not valid YAML ({error.problem}). Indent with spaces, close each "
            "bracket, and put quotes round a value that holds a colon."
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise UserError(f"{file}: this is not a YAML file. Save it again as plain text.") from None
    if not isinstance(node, yaml.MappingNode):
        raise NoSettings(f"{file}: it holds no settings. It needs at least `key:`, `name:` and `team:`.")
    return Entry(node, "the site", file, 1, problems)
