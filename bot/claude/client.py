"""Claude's public face. No method raises: on any failure the caller carries on by rules."""

import logging
from collections.abc import Callable, Sequence
from datetime import date
from typing import TypeVar

from bot.claude import drafting, members, planning, reading
from bot.claude.answer import Answer, Spending, UnusableError
from bot.claude.exchange import Exchange
from bot.claude.planning import Plan
from bot.claude.settings import ClaudeSettings
from bot.model.action import Proposal
from bot.model.brief import Brief
from bot.model.clock import Clock, system_clock
from bot.model.fact import Fact
from bot.model.letter import Letter
from bot.model.project import Project
from bot.model.schedule import Schedule
from bot.model.snapshot import Snapshot
from bot.planner.reports import Line, Record

T = TypeVar("T")

log = logging.getLogger(__name__)


class Claude:
    """Each method blocks for up to the deadline. Call it from any thread but an event loop's."""

    def __init__(
        self,
        settings: ClaudeSettings,
        api_key: str = "",
        *,
        own_address: str = "",
        spent_today: float = 0.0,
        clock: Clock = system_clock,
    ) -> None:
        """`own_address` keeps forwarded notices in. `spent_today` carries the cap over a restart."""
        self._settings = settings
        self._api_key = api_key or settings.api_key
        self._own_address = own_address
        self._spending = Spending(clock, spent_today)

    def read(self, letter: Letter, project: Project, schedule: Schedule) -> Answer[tuple[Fact, ...]]:
        """What a scan seems to say comes back in `notes`, never as a fact."""
        return self._answer(lambda ex: reading.read(ex, letter, project, schedule, self._own_address))

    def plan(
        self, snapshot: Snapshot, news: Sequence[Letter] = (), mandate: str | None = None
    ) -> Answer[Plan]:
        return self._answer(lambda ex: planning.plan(ex, snapshot, news, mandate, self._own_address))

    def check(self, proposal: Proposal) -> Answer[str]:
        """A concern, or "". Having none is no permission."""
        return self._answer(lambda ex: drafting.check(ex, proposal))

    def redraft(self, brief: Brief, proposal: Proposal, instruction: str) -> Answer[Proposal]:
        return self._answer(lambda ex: drafting.redraft(ex, brief, proposal, instruction))

    def interpret(
        self, words: str, vocabulary: str, project: Project, schedule: Schedule, today: date
    ) -> Answer[tuple[str, ...]]:
        """Command lines, to be parsed like any others and restated for a yes."""
        return self._answer(lambda ex: members.interpret(ex, words, vocabulary, project, schedule, today))

    def waits_from(self, prose: str, today: date) -> Answer[tuple[str, ...]]:
        """Lines such as "Acme owes the survey by 12 Mar 2027"."""
        return self._answer(lambda ex: members.waits_from(ex, prose, today))

    def rewrite_mandate(self, current_yaml: str, words: str) -> Answer[str]:
        """YAML, which the gateway has yet to validate."""
        return self._answer(lambda ex: members.rewrite_mandate(ex, current_yaml, words))

    def report(self, records: Sequence[Record]) -> Answer[tuple[Line, ...]]:
        """Fails as a whole if any line claims more than the records that it cites."""
        return self._answer(lambda ex: members.report(ex, records))

    def _answer(self, work: Callable[[Exchange], T]) -> Answer[T]:
        exchange = Exchange(self._settings, self._api_key, self._spending)
        value, failure = None, ""
        try:
            value = work(exchange)
        except UnusableError as error:
            failure = str(error)
        except Exception as error:
            # The type alone: an exception's text can hold mail, or the key.
            failure = f"the call to Claude failed ({type(error).__name__})"
            log.warning("%s", failure)
        usages, notes, dropped = tuple(exchange.usages), tuple(exchange.notes), tuple(exchange.dropped)
        return Answer(value, failure, usages, notes, dropped, exchange.for_operator)
