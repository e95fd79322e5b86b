"""An evidence pack's chronology: the disclosed records in order, and what we still owe."""

import json
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

from bot.ledger.records import Record
from bot.model.fact import FactKind
from bot.model.wording import count, day
from bot.workflow.reports.disclosure import Disclosure
from bot.workflow.reports.narration import narrate


class Chronology:
    def __init__(self, rules: Disclosure) -> None:
        self._rules = rules
        self._mandates: dict[int, str] = {}
        self._owed: dict[int, str] = {}

    def tell(self, record: Record, is_shown: bool) -> Iterator[str]:
        if not is_shown and record.type != "mail.filed":
            return
        at, body = self._rules.row.local(datetime.fromisoformat(record.at)), json.loads(record.body or "{}")
        if is_shown:
            body |= self._details(record.type, body, at.date())
        elif original := self._rules.extracted.get(body["message"]):
            # The record's own subject is the forwarder's, and stays withheld.
            written = f", dated {day(original.date)}" if original.date else ""
            origin = f"Forwarded mail from {original.sender}{written}"
            body |= {"origin": origin, "subject": original.subject, "suffix": "-extracted.txt"}
        else:
            return
        if words := narrate(record.type, body, for_pack=True):
            yield f"{at:%Y-%m-%d %H:%M}  #{record.seq}  {' '.join(words.split())}"

    def still_owed(self) -> Iterator[str]:
        if self._owed:
            yield "\nRequests to us that nobody has marked as done:"
            yield from (f"- {words}" for words in self._owed.values())

    def _details(self, record_type: str, body: dict[str, Any], on: date) -> dict[str, str]:
        """What its wording needs beyond its body. Notes what later lines will need."""
        match record_type:
            case "mail.filed":
                return {"origin": f"Mail from {body['sender']}", "suffix": ".eml"}
            case "fact.read":
                if body["kind"] == FactKind.REQUEST:
                    self._owed[body["fact"]] = body["statement"]
                where = ", ".join(filter(None, (f"mail {body['message']:06}", body["source"])))
                return {"verb": "promised" if body["kind"] == FactKind.EXPECTED else "wrote", "where": where}
            case "item.answered":
                days = (on - (self._rules.facts[body["fact"]].fact.due or on)).days
                late = f", {count(days, 'day')} after it was due" if days > 0 else ""
                return {"late": late, "request": self._owed.pop(body["fact"], "a request")}
            case "action.decided":
                self._mandates[body["action"]] = f"mandate {body['mandate']}, “{body['clause']}”"
            case "action.sent":
                who = f"approved by {body['approved_by']}" if body["approved_by"] else "allowed"
                return {"authority": f"{who} under {self._mandates.get(body['action'], 'the mandate')}"}
        return {}
