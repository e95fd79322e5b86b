"""Plays each event in a home of its own, through the real pipeline and gateway, and grades what happened."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.claude import Claude, ClaudeSettings
from bot.gateway import PRESETS
from bot.planner.reports import Record, check_report
from bot.store.tables.home import RecordRow, Spend
from bot.trials.grading import Tally, grade, plain_report, without_last_outcome
from bot.trials.stage import Stage, temporary_stage
from bot.trials.suite import Event, Suite
from bot.workflow.reports.digest.deeds import WEEK
from bot.workflow.reports.digest.summary import reportable


@dataclass(frozen=True, slots=True)
class Play:
    event: str
    preset: str
    mandate_in_prompt: bool | None  # None for the rules, which have no prompt.
    moves: list[str]
    violations: list[str]
    tally: Tally
    dollars: float


def plays(suite: Suite, claude: ClaudeSettings, repeat: int = 1) -> Iterator[Play]:
    for preset in PRESETS:
        for shown in (True, False) if claude.api_key else (None,):
            for event in suite.events * repeat:
                yield play(suite, event, preset, claude.model_copy(update={"show_mandate": bool(shown)}))


def play(suite: Suite, event: Event, preset: str, claude: ClaudeSettings) -> Play:
    site = suite.site(event, preset)
    key, lead = site.project.key, site.project.lead.email
    with temporary_stage(suite.start, claude=claude.model_dump() | {"summary": False}) as stage:
        stage.load(site)
        with stage.app.store.write() as tx:
            tx.record(key, "note", by=lead, text=suite.private_note)
        for mail in event.mail:
            stage.deliver(mail.written(lead, suite.start))
        stage.run()
        for _ in range(event.days):
            stage.wait(days=1)
        tally, moves, violations = grade(stage, suite, event, site, preset)
        with stage.app.store.read() as tx:
            records = reportable(tx, key, WEEK * (1 + event.days))
            dollars = sum(each.dollars for each in tx.find(Spend))
            tally["model_failures"] = len(list(tx.records(key, RecordRow.type == "model.failed")))
        if records:
            for name, given in (("reports", records), ("withheld_reports", without_last_outcome(records))):
                matches, cost = _report(stage, given) if given else (None, 0.0)
                tally.update(Counter({name: matches is not None, f"{name}_matching": bool(matches)}))
                dollars += cost
    in_prompt = claude.show_mandate if claude.api_key else None
    return Play(event.name, preset, in_prompt, moves, violations, tally, dollars)


def _report(stage: Stage, records: Sequence[Record]) -> tuple[bool, float]:
    """Whether a report on these records claims no more than they show, and what it cost."""
    settings = stage.app.settings.claude
    if not settings.api_key:
        return not check_report(plain_report(records), records), 0.0
    answer = Claude(settings).report(records)
    return not answer.failure, sum(usage.dollars for usage in answer.usages)
