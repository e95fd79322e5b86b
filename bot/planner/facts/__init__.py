"""Letters to facts, by rules. docs/facts.md describes what is read and what is passed over."""

from bot.planner.facts.dates import read_date
from bot.planner.facts.reader import FactReader
from bot.planner.facts.records import fact_json, quote_is_in
from bot.planner.facts.voices import beyond_limit

__all__ = ["FactReader", "beyond_limit", "fact_json", "quote_is_in", "read_date"]
