"""Whether a log writes the day or the month first. One warning names all the columns in doubt."""

import re
from collections.abc import Callable, Iterable

from bot.model.wording import listed
from bot.sites.dates import ambiguity, country_orders, possible_orders
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.log.cells import numeric_dates
from bot.sites.text import some

Cells = list[tuple[int, str]]  # Each with its column.


def is_day_first(cells: Cells, country: str, fits: Callable[[bool], bool], findings: Findings) -> bool:
    """`fits` says whether, in that order, every delivery follows its order."""
    texts = [(column, found) for column, text in cells for found in numeric_dates(text)]
    distinct = {text for _, text in texts}
    orders = possible_orders(distinct)
    doubtful = {*filter(ambiguity, distinct)}
    if not (unclear := [(column, text) for column, text in texts if text in doubtful]):
        return orders[0]
    proofs = {possible_orders([text.replace(".", "/")]) for text in distinct} - {(True, False)}
    if len(proofs) > 1:
        why = "some dates in the file have the day first and some the month"
    elif proofs or (len(orders) == 1 and country_orders(country) != (False,)):
        return orders[0]
    else:
        why = "nothing shows whether the day or the month comes first"
        if len(orders := country_orders(country)) > 1:
            orders = tuple(filter(fits, orders))
        if len(orders) != 1:
            fix = "or name the country: `holidays` in site.yaml, or --country for a lone file"
            where = f"{findings.table.grid.place}: under {findings.table.name(unclear[0][0])}"
            findings.problems.append((0, f"{where}, {ambiguity(unclear[0][1])}, {fix}."))
            return True
    examples = some([*dict.fromkeys(f'"{text.removesuffix("/2000")}"' for _, text in unclear)], 3)
    first = "day" if orders[0] else "month"
    findings.note(f"under {_names(unclear, findings)}, {why}. I read {examples} with the {first} first.")
    return orders[0]


def check_swaps(cells: Cells, findings: Findings) -> None:
    """Excel in another country turns 03/04 into the wrong date, and leaves 23/04 as text."""
    stored = [(column, text) for column, text in cells if re.fullmatch(r"\d{4}-\d\d-\d\d", text)]
    typed = [found for _, text in cells for found in numeric_dates(text)]
    is_suspect = typed and not any(map(ambiguity, typed)) and all(int(text[8:]) <= 12 for _, text in stored)
    if is_suspect and (swapped := [(column, text) for column, text in stored if text[5:7] != text[8:]]):
        days = some([*dict.fromkeys(text for _, text in swapped)])
        findings.note(
            f"under {_names(swapped, findings)}, Excel may have swapped the day and the month of {days}."
        )


def _names(cells: Iterable[tuple[int, str]], findings: Findings) -> str:
    return listed(map(findings.table.name, sorted({column for column, _ in cells})))
