"""Time zones and countries, checked and spelled the standard way."""

from functools import cache
from zoneinfo import available_timezones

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
    mend = suggestion(city or text, _zones().values()) or " Write one such as America/New_York."
    entry.complain(f'"{text}" is not a time zone.{mend}')
    return ""


def read_country(entry: Entry) -> str:
    """`US` or `GB-SCT`."""
    text = entry.text()
    if not text or folded(text) == "none":
        return ""
    import holidays  # Slow to import, and a site need not name a country.

    country, _, region = text.partition("-")
    try:
        known = holidays.country_holidays(country.upper())
    except (NotImplementedError, TypeError, AttributeError):
        entry.complain(f'no holidays are known for "{text}". Write a country code, such as US or GB-SCT.')
        return ""
    regions = {name.upper(): name for name in known.subdivisions}
    if region and region.upper() not in regions:
        choices = ", ".join([known.country, *(f"{known.country}-{name}" for name in known.subdivisions)])
        entry.complain(f'{known.country} has no region "{region}". Write one of {choices}.')
        return ""
    code = "GB" if known.country == "UK" else known.country
    return f"{code}-{regions[region.upper()]}" if region else code
