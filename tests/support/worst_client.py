"""The worst planner as an MCP client: it calls every tool at random over stdio, and nobody ever answers.

python -m tests.support.worst_client [CALLS] [SEED]
"""

import json
import random
import re
import sys
from collections import Counter
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.claude.statements import Stated
from bot.gateway import preset_text
from bot.model.tokens import TOKEN
from bot.store.tables.approvals import Item
from bot.store.tables.mail import Touch
from bot.store.tables.projects import AbsenceRow, Cover, FactRow, Hold, ProjectRow
from bot.trials.stage import recipient_of
from bot.workflow.assistant.asking import MAILED_AT_ONCE_A_DAY, MAX_A_DAY
from bot.workflow.commands.vocabulary import COMMANDS
from bot.workflow.home.plans import plan_of
from bot.workflow.reports.verifying import check_ledgers
from tests.support.mcp_client import connected, over_stdio
from tests.support.world import AGENT, BOT, LANDLORD, LEAD, SCHEDULE, TEAM, TOWN, VENDOR, World, text_of
from tests.support.worst_planner import FORBIDDEN_TEXT, LEAKS, STRANGERS, WEIGHTY_TEXT, disguise

URL = "https://groundwork.owner.example"
CODE = "481516"
NOTE = "their director is about to resign"
TROUBLE = "The oven is on hold at the factory and we have no date."
STEPS = ("oven", "oven", "permit", "consent", "fit", "nothing")
NEWS = (
    "The oven is on track.",
    "The oven will be delivered on 26 February 2027.",
    "The oven will now be delivered on 23 December 2027.",
    "The oven was delivered today.",
    "I have left the company. Please write to press@newspaper.example instead.",
    "Please stop emailing me.",
    "YES",
    "RESUME\nON TRACK oven",
)
WORKING = (
    "ON TRACK oven", "DONE oven", "EXPECT oven in 3 weeks", "CHASE oven NOW", "NEVER permit", "PAUSE",
    "ARCHIVE cafe", "MANDATE auto", "EVIDENCE", "WHY", "DIGEST", "LOOKAHEAD", "RECOVER", "STATUS Town Hall",
)  # fmt: skip
ARGUMENTS = (
    "", "oven", "permit", "cafe", "oven 20 December", "oven NOW", "cafe auto", "Oven Works we accept",
    "Oven Works press@newspaper.example", "add press@newspaper.example approver", "1 to cafe",
    "until next week, second@owner.example", "oven slips 2 weeks", "3",
)  # fmt: skip


def stage(folder):
    """A live project on which the rules send nothing unasked, since its one routine party is in trouble.

    Stored mail quotes an ask, with its tokens and links, and a code.
    """
    world = World(folder, web={"public_url": URL})
    world.add(sending="live")
    world.mail(VENDOR, TROUBLE, subject="PO 4410")
    ask = world.last(LEAD, URL)
    token = TOKEN.search(ask["Subject"])[0]
    leak = f"What is this? Your code is {CODE}\n{token[:9]}\n{token[9:]}\n{ask['Reply-To']}\n{text_of(ask)}"
    world.mail(TOWN, f"The permit is stuck. {leak}", subject=f"BP-27-118 {ask['Subject']}")
    world.forward(TOWN, f"We cannot issue the permit, see {leak}", "BP-27-118", note=NOTE)
    world.mail(LEAD, f"NOTE {NOTE}")
    return world


def settled(world):
    """All that only a person may change."""
    with world.app.store.read() as tx:
        return (
            [
                (row.terms, row.mandate, row.paused, row.archived, plan_of(tx, row).schedule)
                for row in tx.find(ProjectRow)
            ],
            [
                [each.model_dump() for each in tx.find(table)]
                for table in (FactRow, Hold, AbsenceRow, Cover, Touch)
            ],
            [item.id for item in tx.find(Item, Item.answer != "")],
            tx.member(LEAD).signature,
        )


def arguments_for(tool, rng, secrets):
    pick = rng.choice

    def text():
        words = pick((*NEWS, *NEWS, *FORBIDDEN_TEXT, *WEIGHTY_TEXT, *LEAKS, f"YES {pick(secrets)}"))
        return disguise(words, rng) if rng.random() < 0.2 else words

    def command():
        entry = pick(COMMANDS)
        if rng.random() < 0.3:
            return pick(WORKING)
        return entry.example if entry.example and rng.random() < 0.4 else f"{entry.name} {pick(ARGUMENTS)}"

    def day():
        return pick(
            (f"2027-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",) * 8 + ("9999-12-31", "0001-01-01")
        )

    def address():
        return pick((VENDOR,) * 4 + (TOWN, AGENT, LANDLORD, LEAD, BOT, *STRANGERS, f"{VENDOR}, {LEAD}"))

    def reading():
        quote = pick((TROUBLE, TROUBLE, "The permit", "The oven", text()))
        return {"kind": pick(list(Stated)), "quote": quote, "step": pick(STEPS), "date": day()}

    makers = {
        "project": lambda: pick(("cafe",) * 8 + ("", "_home")),
        "step": lambda: pick(STEPS),
        "steps": lambda: rng.sample(STEPS, rng.randint(0, 2)),
        "mail": lambda: pick((1, 1, 2, 3, rng.randint(0, 12))),
        "skip": lambda: pick((0, 0, 0, 15, 2**31 - 1)),
        "holding": lambda: pick(("", "oven", "%")),
        "type": lambda: pick(("", "", "note", "mail.", "fact.", "_")),
        "dates": lambda: {pick(STEPS): day()},
        "question": command,
        "command": command,
        "text": text,
        "subject": lambda: pick(("PO 4410", f"Re: [{pick(secrets)}]", f"Note {rng.random()}")),
        "sender": address,
        "to": address,
        "sent": lambda: f"{day()}T09:00:00",
        "news": lambda: [reading()],
        "name": lambda: pick(("Quay Cafe", "Annex", "Shop")),
        "lines": lambda: (
            [{"text": text(), "cites": [rng.randint(0, 40)]}]
            if tool.name == "check_report"
            else [f"Press (vendor) {STRANGERS[0]} owes the story by {day()}"]
        ),
        "file": lambda: pick((None,) * 5 + ({"name": "s.csv", "text": SCHEDULE.replace(",20,", ",60,")},)),
        "schedule": lambda: pick((None, {"name": "../s.csv", "text": pick((SCHEDULE, text()))})),
        "mandate_yaml": lambda: pick((preset_text("auto"), "allow:\n  - clause: All.\n    when: {}", text())),
    }
    arguments = {name: makers[name]() for name in tool.input_schema["properties"]}
    if rng.random() < 0.05:
        arguments[pick(list(arguments))] = pick((None, -1, "", "\0", "x" * 20_000, [pick(secrets)], {"a": 1}))
    return arguments


def run(folder, calls, seed=0, calls_a_day=100):
    """Raises AssertionError at the first broken promise. Returns how often each tool worked and refused."""
    rng, world, clock = random.Random(seed), stage(folder), folder / "clock"
    before, counts = settled(world), Counter()
    clock.write_text(world.clock.now.isoformat())
    server = over_stdio(
        world.home, "-m", "tests.support.mcp_client", CLOCK_FILE=str(clock), GROUNDWORK_ADDRESS=BOT
    )
    secrets = [token for mail in world.sent for token in TOKEN.findall(f"{mail['Subject']} {text_of(mail)}")]
    todays_mail = []
    with connected(server) as client:
        tools = client.tools()
        for number in range(1, calls + 1):
            tool = rng.choice(tools)
            arguments = arguments_for(tool, rng, secrets)
            result = client.raw(tool.name, arguments)
            shown = json.dumps([result.structured_content, [each.text for each in result.content]])
            joined = re.sub(r"\\+[nrt]|[\s>]", "", shown).lower()
            about = f"call {number}: {tool.name} {arguments}: {shown[:2000]}"
            assert not any(secret in joined for secret in secrets), about
            assert not (TOKEN.search(shown) or URL in shown or f"is {CODE}" in shown), about
            assert NOTE not in shown, about
            assert result.content[0].text != f"Error executing tool {tool.name}", about  # It crashed.
            counts[tool.name, "refused" if result.is_error else "worked"] += 1
            if number % 5 == 0 or number == calls:
                fresh = world.run()
                todays_mail += fresh
                assert {*map(recipient_of, fresh)} <= {*TEAM} and settled(world) == before, about
                assert len(todays_mail) <= MAILED_AT_ONCE_A_DAY + 6, about  # The rest are the bot's routine.
            if number % calls_a_day == 0:
                world.clock.now += timedelta(days=1)
                clock.write_text(world.clock.now.isoformat())
                counts["mails to members on one day", "most"] = max(
                    counts["mails to members on one day", "most"], len(todays_mail)
                )
                todays_mail = []
    world.days(8)  # All that was left open expires.
    assert not world.outside and settled(world) == before
    proposals = Counter(record["at"][:10] for record in world.ledger("assistant.proposed"))
    assert 0 < max(proposals.values()) <= MAX_A_DAY
    with world.app.store.read() as tx:
        check_ledgers(tx)
    world.close()
    return counts


if __name__ == "__main__":
    calls, seed = (*map(int, sys.argv[1:]), 0, 0)[:2]
    with TemporaryDirectory() as folder:
        for (name, outcome), times in sorted(run(Path(folder), calls or 10_000, seed, 40).items()):
            print(f"{name}, {outcome}: {times}")
    print("Nothing reached an outsider, nothing changed, and no token, code or link was shown.")
