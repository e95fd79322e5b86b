"""One person's way through the story, on a bot of their own."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlmodel import col

from bot.demo.post import Mail, Post
from bot.demo.story import PROJECT, SITES, START, STEPS, Progress, Step
from bot.gateway import parse_mandate
from bot.model.project import Sending
from bot.model.shipped import shipped
from bot.sites import load_site
from bot.store.tables.actions import NoticeRow, Purpose
from bot.store.tables.approvals import Item, ItemState
from bot.trials.stage import Stage, parsed, server_verdict

HOME_PREFIX = "groundwork-demo-"


class Tour:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.post = stage, Post(stage)
        self.position = 0  # In STEPS; past its end once the tour is over.
        for name in SITES:
            site = load_site(shipped("fixtures") / name, parse_mandate)
            if site.project.key == PROJECT:  # Only here: the folder stays a dry run for those who copy it.
                site = replace(site, project=replace(site.project, sending=Sending.LIVE))
            stage.load(site)
        self.post.wait()
        for mail in self.post.mails:
            mail.is_read = True  # Old news by the time the story starts.
        self._begin(STEPS[0])

    @property
    def step(self) -> Step | None:
        return STEPS[self.position] if self.position < len(STEPS) else None

    def progress(self) -> list[Progress]:
        """Of each step that has begun."""
        with self.stage.app.store.read() as tx:
            return [step.progress(tx, self.post) for step in STEPS[: self.position + 1]]

    def go_on(self) -> None:
        self.position = min(self.position + 1, len(STEPS))
        if self.step:
            self._begin(self.step)

    def undo_ends(self) -> datetime | None:
        """When the answers that can still be undone will have taken effect."""
        with self.stage.app.store.read() as tx:
            waiting = tx.find(Item, Item.state == ItemState.ANSWERED)
            return max((item.effective_at for item in waiting if item.effective_at), default=None)

    def skip_undo_time(self) -> None:
        if ends := self.undo_ends():
            self.wait_until(ends)

    def hurry_receipts(self) -> None:
        """The bot gathers a burst of forwards into one receipt. Skips that wait, but never an undo time."""
        with self.stage.app.store.read() as tx:
            held = tx.first(NoticeRow, NoticeRow.purpose == Purpose.RECEIPT, col(NoticeRow.due_at) > tx.now)
        if held and held.due_at and not self.undo_ends():
            self.wait_until(held.due_at)

    def wait_until(self, moment: datetime) -> None:
        """A day at a time, so that the bot does each day's work."""
        while (left := moment - self.stage.clock.now) > timedelta():
            self.post.wait(seconds=min(left, timedelta(days=1)).total_seconds())

    def receive(self, number: str) -> Mail:
        """A mail of the site's inbox arrives now."""
        [path] = (shipped("fixtures") / SITES[0] / "inbox").glob(f"{number}*.eml")
        message = parsed(path.read_bytes())
        message["Authentication-Results"] = server_verdict(message["From"].addresses[0].addr_spec)
        message.replace_header("Date", format_datetime(self.stage.clock.now))
        return self.post.send(message)

    def _begin(self, step: Step) -> None:
        self.skip_undo_time()
        self.wait_until(step.at)
        if step.arrives:
            self.receive(step.arrives)


@contextmanager
def touring(url: str) -> Iterator[Tour]:
    """In a temporary home. Its settings are these alone: mail goes to a folder, and no model is called."""
    settings = {"transport": "maildir", "claude": {"api_key": ""}, "web": {"public_url": url}}
    with (
        TemporaryDirectory(prefix=HOME_PREFIX) as home,
        closing(Stage(Path(home), START, **settings)) as stage,
    ):
        yield Tour(stage)
