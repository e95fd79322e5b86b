"""Time zones and countries, checked and spelled the standard way."""

from functools import cache
from zoneinfo import available_timezones

from bot.model.errors import UserError
from bot.sites.entries import Entry
from bot.sites.text import folded, suggestion


@cache
def _zones() -> dict[str, str]:
    return {zone.casefold(): zone for zone in available_timezones()}


def read_zone(entry: Entry) -> str:
    text = entry.text()
    if not text:
        return ""
    if zone := _zones().get(text.casefold().replace(" ", "_")):
        return zone
    city = next((z for z in sorted(_zones().values()) if folded(z.split("/")[-1]) == folded(text)), "")
    fix = suggestion(city or text, _zones().values()) or " Write one such as America/New_York."
    entry.complain(f'"{text}" is not a time zone.{fix}')
    return ""


def read_country(entry: Entry) -> str:
    try:
        return country_code(entry.text())
    except UserError as error:
        entry.complain(str(error))
        return ""


def country_code(text: str) -> str:
    """`US` or `GB-SCT`."""
    if not text or folded(text) == "none":
        return ""
    import holidays  # Slow to import, and a country need not be named.

    country, _, region = text.upper().partition("-")
    try:
        known = holidays.country_holidays(country)
    except NotImplementedError:
        raise UserError(
            f'no holidays are known for "{text}". Write a country code, such as US or GB-SCT.'
        ) from None
    code = getattr(known, "country", country)
    regions = {name.upper(): name for name in known.subdivisions}
    if region and region not in regions:
        choices = ", ".join([code, *(f"{code}-{name}" for name in known.subdivisions)])
        raise UserError(f'{code} has no region "{region}". Write one of {choices}.')
    return f"{code}-{regions[region]}" if region else code
