"""`doctor`'s check of Claude. One tiny request to each model tries the key, the credit and the name."""

from collections.abc import Iterator
from dataclasses import asdict

from pydantic import BaseModel

from bot.claude.answer import Job, Spending, UnusableError
from bot.claude.exchange import Exchange, Task
from bot.store.tables.home import Spend
from bot.workflow.home.app import App
from bot.workflow.home.costs import spent_today
from bot.workflow.operations.findings import Finding, Grade


class Ready(BaseModel):
    ready: bool


def check_claude(app: App) -> Iterator[Finding]:
    settings = app.settings.claude
    with app.store.read() as tx:
        spending = Spending(app.clock, spent_today(tx))
    if not settings.api_key:
        yield Finding("Claude", Grade.OK, "There is no key, so it is off and the bot works by its rules.")
        return
    for job in Job:
        model = f"{getattr(settings, f'{job}_model')} ({job}_model)"
        if spending.today() >= settings.daily_cap:
            yield Finding("Claude", Grade.NOTE, f"{model} was not tried, since today's `daily_cap` is spent.")
            continue
        exchange = Exchange(settings, settings.api_key, spending)
        try:
            exchange.ask(
                Task(job, "This only tests the connection. Answer that you are ready."), Ready, {"test": 1}
            )
            finding = Finding("Claude", Grade.OK, f"{model} answers.")
        except UnusableError as error:
            finding = Finding("Claude", Grade.FAILED, f"{model}: {error}.")
        with app.store.write() as tx:
            for usage in exchange.usages:
                tx.add(Spend(id=tx.next_id(Spend), at=tx.now, project="", **asdict(usage)))
        yield finding
