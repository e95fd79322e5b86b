"""Letters to facts, by rules. docs/facts.md describes what is read and what is passed over."""

from bot.facts.dates import read_date
from bot.facts.reader import FactReader
from bot.facts.records import fact_json, quote_is_in
from bot.facts.voices import beyond_limit

__all__ = ["FactReader", "beyond_limit", "fact_json", "quote_is_in", "read_date"]
