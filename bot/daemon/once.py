"""`run --once`: the daemon's work without the daemon, for cron and for trials."""

from bot.daemon.signals import stopping_on_signals
from bot.daemon.vitals import beat
from bot.model.errors import UserError
from bot.workflow.claude.worker import drain
from bot.workflow.cycle import Cycle
from bot.workflow.home.app import App

MAX_PASSES = 10  # Mail that never stops coming must not keep it running.


def run_once(app: App) -> None:
    if not app.store.mailbox_lock.hold():
        problem = "another `groundwork run` holds this mailbox and is doing the work"
        raise UserError(f"{problem}; stop it first, or leave it to it")
    signals: list[bool] = []
    cycle = Cycle(app, lambda: bool(signals))
    with stopping_on_signals(lambda: signals.append(True)):
        for _ in range(MAX_PASSES):
            done = cycle.run()
            # Work that the daemon gives to a thread of its own is done here, and counts as more to do.
            has_more = drain(app) or (done.next_due is not None and done.next_due <= app.clock())
            if signals or done.mailbox_fault or not has_more:
                break
    if faults := [*filter(None, (done.mailbox_fault, done.sending_fault))] or [*done.stalled.values()]:
        raise UserError(*faults)
    if signals:
        raise UserError("stopped before all was done; nothing is lost, and the next run goes on from here")
    if app.settings.heartbeat_url:
        beat(app.settings.heartbeat_url)
