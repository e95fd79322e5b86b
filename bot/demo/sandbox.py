"""One visitor's throw-away bot: a temporary home, a tour, and the product's pages."""

import asyncio
from contextlib import ExitStack

from starlette.requests import Request
from starlette.responses import Response

from bot.approvals.browsers import enrol, member_at
from bot.demo.inbox import Inbox
from bot.demo.limits import Limits, Rate
from bot.demo.post import LEAD
from bot.demo.tour import touring
from bot.web import Visit, site
from bot.workflow.home.plans import forget_plans

LONGEST_GAP = 600  # Seconds. The story's clock runs like the visitor's, and waits while they are away.


class Sandbox:
    def __init__(self, url: str, limits: Limits, now: float) -> None:
        self._stack = ExitStack()
        self.tour = self._stack.enter_context(touring(url))
        inbox = Inbox(self.tour)
        routes = inbox.routes(limits.mail_bytes)
        self.site = site(self.tour.stage.app, self.tour.post.wait, routes, inbox.banner)
        self.turn = asyncio.Lock()  # Held for a whole request, since the bot works on one thread at a time.
        self.rate = Rate(limits.requests_a_minute, now)
        self.used, self.ends = now, now + limits.lifetime

    def catch_up(self, now: float) -> None:
        """Does what has fallen due, so no bot needs a thread of its own."""
        if (gap := int(now - self.used)) > 0:
            self.used += gap
            self.tour.post.wait(seconds=min(gap, LONGEST_GAP))

    def size(self) -> int:
        return sum(path.stat().st_size for path in self.tour.stage.home.rglob("*"))

    def enter(self, request: Request) -> Response:
        """Enrols this browser as the lead's, and opens the inbox."""
        visit = Visit(Request({**request.scope, "app": self.site}))
        with self.tour.stage.app.store.write() as tx:
            is_enrolled = member_at(tx, visit.cookie) == LEAD
            cookie = visit.cookie if is_enrolled else enrol(tx, LEAD, request.headers.get("user-agent", ""))
        return visit.set_cookie(visit.redirect("/inbox"), cookie)

    def close(self) -> None:
        self._stack.close()
        forget_plans()  # The visitor's own projects would stay in memory.
