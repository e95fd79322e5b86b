"""`groundwork mcp` through the SDK's client on stdio: starting, the main tools and the plugin's hook."""

import json
import statistics
import subprocess
import time
import timeit
from contextlib import closing
from datetime import datetime, timedelta
from itertools import count

from bot.workflow.intake.importing import import_mail
from tests.bench import mailbox
from tests.bench.figures import Figure, duration
from tests.bench.projects import new_world, write_sized_site
from tests.bench.timing import GROUNDWORK, environment
from tests.support.world import ZONE

SIZES = ((200, 50), (5000, 500))  # Steps and mails.
START, FIRST = "Starting, to the list of tools", "The first `status`"
HOOK, IDLE_HOOK = "The hook, on mail to a party", "The hook, on a search"
BARS = {START: 2, FIRST: 1, HOOK: 0.5, IDLE_HOOK: 0.1}
BAR = 0.3  # For a tool, as for a page.


def _calls(vendor, now):
    """Each makes new arguments, since a repeated proposal is refused or replaces the last."""
    days = (now.date() + timedelta(weeks=n) for n in count(30))
    slip = f"The {mailbox.TOPICS[0]} will now be delivered on"
    return {
        "projects": dict,
        "status": dict,
        "pending": dict,
        "steps": dict,
        "conversation": lambda: {"step": "s0"},
        "what_if": lambda: {"dates": {"s0": str(next(days))}},
        "report": lambda: {"question": "LOOKAHEAD"},
        "ledger": dict,
        "propose_change": lambda: {"command": f"EXPECT s1 {next(days):%d %B %Y}"},
        "propose_mail": lambda: {"to": vendor, "subject": "News", "text": "Is there any?", "steps": ["s0"]},
        "relay_mail": lambda: {
            "sender": vendor,
            "subject": "Delay",
            "text": f"{slip} {next(days):%d %B %Y}.",
            "sent": now.isoformat(),
        },
    }


def _clock(runs, function, *arguments):
    """The work is another process's, so this one's CPU and garbage are left out."""
    return statistics.median(timeit.repeat(lambda: function(*arguments), number=1, repeat=runs))


def _hook(home, tool, vendor):
    event = json.dumps({"tool_name": f"mcp__gmail__{tool}", "tool_input": {"to": vendor}})
    words = [*GROUNDWORK, "mcp", "--guard"]
    said = subprocess.check_output(words, input=event, env=environment(home), text=True)
    assert ("deny" in said) == (tool == "send")


def _seconds(bench, steps, mails):
    """Beside a daemon, whose part the world plays by holding the mailbox."""
    from mcp import StdioServerParameters  # Only this measure needs the extra.

    from tests.support.mcp_client import connected

    now = datetime.now(ZONE)
    with closing(new_world(bench.folder(), projects=0, now=now)) as world:
        site, vendor = write_sized_site(world.folder / "site", steps, now)
        world.add(site=site)
        import_mail(world.app, mailbox.mostly_short(mails), lambda done, of: None)
        world.run()
        server = StdioServerParameters(command=str(*GROUNDWORK), args=["mcp"], env=environment(world.home))
        began = time.perf_counter()
        with connected(server) as client:
            client.tools()
            found = {START: time.perf_counter() - began, FIRST: _clock(1, client, "status")}

            def use(tool, arguments):
                client(tool, **arguments())

            for tool, arguments in _calls(vendor, now).items():
                found[f"`{tool}`"] = _clock(bench.runs, use, tool, arguments)
        for name, tool in ((HOOK, "send"), (IDLE_HOOK, "search")):
            found[name] = _clock(bench.runs, _hook, world.home, tool, vendor)
        return found


def mcp(bench):
    sizes = [(max(50, bench.size(steps)), bench.size(mails)) for steps, mails in SIZES]
    small, large = (_seconds(bench, *size) for size in sizes)
    about = " and ".join(f"{steps:,}" for steps, _ in sizes)
    for name, seconds in large.items():
        bar = BARS.get(name, BAR)
        ours = f"{duration(small[name])}, {duration(seconds)}"
        yield Figure(f"MCP: {name}, {about} steps", ours, "", f"under {duration(bar)}", seconds < bar)
