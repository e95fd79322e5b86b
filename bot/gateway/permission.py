"""Writes a standing permission into a mandate."""

from dataclasses import replace
from itertools import takewhile

import yaml

from bot.gateway.clauses import Clause, Mandate, To, Traits
from bot.gateway.recipient import Recipient
from bot.model.action import ActionKind, Author, Verdict
from bot.model.project import Project

_PERMISSIONS = {
    ActionKind.STATUS_REQUEST: "Standing permission: ask {} for status, in the standard wording.",
    ActionKind.PRESS: "Standing permission: ask {} to press a further party, in the standard wording.",
}
_EXCEPTED = "A standing permission is an exception."
_AMENDED = " with standing permissions"


def with_permission(mandate: Mandate, project: Project, kind: ActionKind, party: str) -> str | None:
    """The mandate's text, changed to allow templates of that kind to the party's usual contacts.

    None if no mandate may allow that, or if this one denies it: a permission never lifts a denial.
    The text comes back unchanged if it allows that already.
    """
    addressee = project.party(party)
    if addressee is None or kind not in _PERMISSIONS or mandate.stray_parties(project):
        return None
    action = Recipient(To.USUAL_CONTACT, addressee).traits(kind, Author.TEMPLATE)
    ruling = mandate.clause_for(action)
    if ruling and ruling.verdict is not Verdict.ASK:
        return mandate.text if ruling.verdict is Verdict.ALLOW else None

    permitted = {name: action[name] for name in ("kind", "party", "written_by")}
    permitted["to"] = frozenset([To.USUAL_CONTACT])
    clauses = [
        _excepting(clause, permitted) if clause.verdict is Verdict.ASK and clause.covers(action) else clause
        for clause in mandate.clauses
    ]
    clauses.append(Clause(Verdict.ALLOW, _PERMISSIONS[kind].format(addressee.name), permitted))
    heading = takewhile(lambda line: line.startswith("#"), mandate.text.splitlines(keepends=True))
    text = "".join(heading) + _written(mandate.name.removesuffix(_AMENDED) + _AMENDED, clauses)
    return text if mandate.answer_link else f"{text}answer_link: off\n"


def _excepting(clause: Clause, case: Traits) -> Clause:
    words = clause.words if clause.words.endswith(_EXCEPTED) else f"{clause.words} {_EXCEPTED}"
    return replace(clause, words=words, exceptions=(*clause.exceptions, case))


def _written(name: str, clauses: list[Clause]) -> str:
    sections: dict[str, list[dict[str, object]]] = {}
    for clause in clauses:
        entry: dict[str, object] = {"clause": clause.words, "when": _conditions(clause.when)}
        if clause.exceptions:
            entry["except"] = [_conditions(case) for case in clause.exceptions]
        sections.setdefault(str(clause.verdict), []).append(entry)
    document = {"name": name, **sections}
    return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, allow_unicode=True, width=110)


def _conditions(traits: Traits) -> dict[str, object]:
    ordered = {name: sorted(map(str, values)) for name, values in traits.items()}
    return {name: values[0] if len(values) == 1 else values for name, values in ordered.items()}
