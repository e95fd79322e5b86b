"""`groundwork mcp` through the SDK's client on stdio: starting, the main tools and the plugin's hook."""

import json
import subprocess
import time
from contextlib import closing
from datetime import datetime, timedelta
from itertools import count

from bot.workflow.intake.importing import import_mail
from tests.bench import mailbox
from tests.bench.figures import Figure, duration
from tests.bench.projects import new_world, write_sized_site
from tests.bench.timing import GROUNDWORK, call, environment
from tests.support.world import ZONE

SIZES = ((200, 50), (5000, 500))  # Steps and mails.
START, HOOK = "Starting, to the list of tools", "The plugin's hook"
BARS = {START: 2, "The first `status`": 1, HOOK: 0.5}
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


def _hook(home, vendor):
    event = json.dumps({"tool_name": "mcp__gmail__send_email", "tool_input": {"to": vendor}})
    words = [*GROUNDWORK, "mcp", "--guard"]
    assert "deny" in subprocess.check_output(words, input=event, env=environment(home), text=True)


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
            found = {START: time.perf_counter() - began, "The first `status`": call(client, "status").clock}

            def use(tool, arguments):
                client(tool, **arguments())

            for tool, arguments in _calls(vendor, now).items():
                found[f"`{tool}`"] = bench.median(call, use, tool, arguments).clock
        return found | {HOOK: bench.median(call, _hook, world.home, vendor).clock}


def mcp(bench):
    sizes = [(max(50, bench.size(steps)), bench.size(mails)) for steps, mails in SIZES]
    small, large = (_seconds(bench, *size) for size in sizes)
    about = " and ".join(f"{steps:,}" for steps, _ in sizes)
    for name, seconds in large.items():
        bar = BARS.get(name, BAR)
        ours = f"{duration(small[name])}, {duration(seconds)}"
        yield Figure(f"MCP: {name}, {about} steps", ours, "", f"under {duration(bar)}", seconds < bar)
