"""A new project's time zone and country: as stated, or the lead's usual ones, or a guess from their mail."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from bot.model.errors import UserError
from bot.store.tables.projects import ProjectRow
from bot.workflow.home.members import working_hours_of

# A mail gives only a UTC offset. The first of these zones with that offset supplies daylight saving.
_LIKELY = {
    "America/New_York": "US",
    "America/Chicago": "US",
    "America/Denver": "US",
    "America/Los_Angeles": "US",
    "Europe/London": "GB",
    "Europe/Berlin": "DE",
    "Europe/Helsinki": "FI",
    "America/Sao_Paulo": "BR",
    "Asia/Dubai": "AE",
    "Asia/Kolkata": "IN",
    "Asia/Singapore": "SG",
    "Asia/Tokyo": "JP",
    "Australia/Sydney": "AU",
    "Pacific/Auckland": "NZ",
}


@dataclass(frozen=True, slots=True)
class Place:
    zone: str
    country: str
    basis: str
    is_guess: bool = False


def place_of(
    member: str, theirs: Sequence[ProjectRow], written: datetime, stated: Mapping[str, str]
) -> Place:
    if theirs:
        hours = working_hours_of(theirs, member)
        place = Place(hours.zone.key, hours.holidays, "as on your other projects")
    else:
        zone = _zone_at(written)
        place = Place(zone, _LIKELY.get(zone, ""), "guessed from the clock on your mail", is_guess=True)
    return restated(place, stated)


def restated(place: Place, stated: Mapping[str, str]) -> Place:
    if "zone" in stated:
        zone = _zone_named(stated["zone"])
        country = place.country if zone == place.zone else _LIKELY.get(zone, "")
        place = Place(zone, country, "as you wrote")
    if "country" in stated:
        from bot.sites.places import country_code  # The readers are slow to import.

        place = replace(place, country=country_code(stated["country"]))
    return place


def _zone_at(moment: datetime) -> str:
    def fits(zone: str) -> bool:
        return moment.astimezone(ZoneInfo(zone)).utcoffset() == moment.utcoffset()

    return next(filter(fits, _LIKELY), "") or next(filter(fits, sorted(available_timezones())), "UTC")


def _zone_named(words: str) -> str:
    wanted = words.casefold().replace(" ", "_")
    for zone in sorted(available_timezones()):
        if wanted in (zone.casefold(), zone.casefold().rpartition("/")[2]):
            return zone
    raise UserError(f"“{words}” is not a time zone. Write one such as America/New_York, or a large city.")
