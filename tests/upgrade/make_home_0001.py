"""Makes the synthetic homes in format_0001/, by using the first release as its members would.

It works only with that release's code. From a checkout of commit 9ec0b86:

    PYTHONPATH=. python /path/to/make_home_0001.py

The saved homes stand for what users have on disk. Never edit them to make a test pass.
"""

import gzip
import io
import json
import re
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pypdfium2
from bot.workflow.people import active_projects

from bot.approvals import tokens
from bot.mail.ports import Outcome, Result
from bot.model.tokens import TOKEN
from bot.store.tables.approvals import Item, ItemState, Offer, Use
from bot.workflow.cycle import run_cycle
from bot.workflow.operations.backups import back_up
from tests.support.browser import PUBLIC_URL, Visitor, links_in
from tests.support.commanding import do, say
from tests.support.fake_claude import API_KEY, FakeClaude, moves, statements
from tests.support.world import (
    AGENT,
    ENGINEER,
    LEAD,
    SCHEDULE,
    SECOND,
    TOWN,
    VENDOR,
    World,
    text_of,
    write_mail,
    write_site,
)

SAVED = Path(__file__).parent / "format_0001"
ABOUT = "Synthetic: every person, firm and secret here is made up. Written by make_home_0001.py."
HEADER = SCHEDULE.splitlines()[0]
DELI = f"""\
{HEADER}
grill,Grill delivery,ovens,in_progress,,2027-02-01,2027-02-26,,PO 7720
licence,Food licence,town,in_progress,,2027-02-01,2027-04-09,,FL-27-301
open,Opening,,not_started,1,,,grill; licence,
"""
TO_CAFE, TO_DELI = "groundwork+cafe@owner.example", "groundwork+deli@owner.example"


class Home(World):
    def __init__(self, folder, **settings):
        super().__init__(folder, web={"public_url": PUBLIC_URL}, **settings)
        self.asks, self.cookies = {}, {}

    def add_cafe(self, late=(), more="", schedule=SCHEDULE):
        """Each word in `late` is a routine party, and an overdue step that it owes."""
        rows = "".join(f"{k},{k.title()} order,{k},in_progress,,2027-02-01,2027-02-26,,\n" for k in late)
        schedule = schedule.replace("oven; permit", "; ".join((*late, "oven; permit"))) + rows + more
        site = write_site(self.folder / "cafe", schedule=schedule, sending="live", second="approver")
        with (site / "site.yaml").open("a") as file:
            for key in late:
                contacts = f"[{{name: Desk, email: desk@{key}.example}}]"
                file.write(
                    f"  - {{key: {key}, name: {key.title()} Ltd, class: routine, contacts: {contacts}}}\n"
                )
        self.add(site=site)

    def add_deli(self):
        self.add("deli", name="Dock Deli", schedule=DELI)

    def keep(self, name, title="", mail=None):
        """Notes how the lead can answer the open item with this title, from the last mail that showed it."""
        with self.app.store.read() as tx:
            for each in [mail] if mail else reversed(self.to(LEAD)):
                for secret in TOKEN.findall(str(each["Reply-To"])):
                    for offer in tx.find(Offer, notice=tokens.look_up(tx, secret, Use.REPLY).notice):
                        item = tx.one(Item, offer.item)
                        if title in item.title and item.state is ItemState.OPEN and (offer.at or mail):
                            self.asks[name] = _ask(each, offer.number, item)
                            return each
            raise LookupError(name, [(i.title, i.state, i.mail_at) for i in tx.find(Item)])

    def answer(self, name, words, mail):
        return self.reply(mail, f"{self.asks[name]['number']} {words}")

    def show_back(self, name, words, **fields):
        shown = say(self, words, **fields)
        assert shown["Reply-To"], text_of(shown)
        self.keep(name, mail=shown)

    def failing(self, address, outcome):
        send = self.app.sender.send
        return patch.object(
            self.app.sender, "send", lambda raw, to: outcome if to == address else send(raw, to)
        )

    def enrol(self):
        self.cookies = dict(Visitor(self).enrol().cookies)

    def save(self, name):
        inbox = self.home / "mail/inbox"
        with self.app.store.read() as tx:
            finishes = {row.key: str(row.finish) for row in active_projects(tx)}
        about = {
            "about": ABOUT,
            "now": self.clock.now.isoformat(),
            "cookies": self.cookies,
            "asks": self.asks,
            "finishes": finishes,
            "index": (inbox / "groundwork-index").read_text(),
            # In the order of their rows in raw_mail, which hold the same bytes.
            "inbox": sorted(path.name for path in (inbox / "new").iterdir()),
        }
        self.close()
        with closing(sqlite3.connect(self.home / "groundwork.db")) as database:
            raw = [data for (data,) in database.execute("SELECT data FROM raw_mail ORDER BY id")]
            assert raw == [(inbox / "new" / each).read_bytes() for each in about["inbox"]]
            lines = list(_rows(database))
        text = "".join(json.dumps(line, separators=(",", ":"), default=bytes.decode) + "\n" for line in lines)
        (SAVED / f"{name}.json").write_text(json.dumps(about, indent=1) + "\n")
        (SAVED / f"{name}.rows.jsonl.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def _ask(mail, number, item):
    html = mail.get_body(("html",)).get_content()
    link = re.search(rf'href="([^"]+/{number}/(?:yes|sent|done))"', html) if links_in(mail) else None
    return {
        "kind": item.kind,
        "title": item.title,
        "number": number,
        "link": link and link[1],
        "headers": {name: str(mail[name]) for name in ("From", "To", "Reply-To", "Subject", "Message-ID")},
    }


def _rows(database):
    """For each table a line that names it and its columns, then a line for each row."""
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'alembic_version' ORDER BY name"
    for (table,) in database.execute(tables).fetchall():
        rows = database.execute(f'SELECT * FROM "{table}" ORDER BY rowid')
        yield {"table": table, "columns": [column[0] for column in rows.description]}
        yield from rows


def _scan():
    """A PDF without text."""
    pdf, file = pypdfium2.PdfDocument.new(), io.BytesIO()
    page = pdf.new_page(200, 200)
    image = pypdfium2.PdfImage.new(pdf)
    image.set_bitmap(pypdfium2.PdfBitmap.new_native(4, 4, pypdfium2.raw.FPDFBitmap_Gray))
    page.insert_obj(image)
    page.gen_content()
    pdf.save(file)
    return file.getvalue()


def asks(folder):
    """An open ask of each kind, and work that was under way."""
    home = Home(folder)
    quiet = (
        "front,Front awning,agent,in_progress,,2027-02-15,2027-04-06,,\n"
        "rear,Rear awning,agent,in_progress,,2027-02-15,2027-04-07,,\n"
        "survey,Fire survey,agent,in_progress,,2027-02-15,2027-04-08,,\n"
    )
    home.add_cafe(("signs", "tiles", "floors", "glass", "paint"), quiet)
    home.add_deli()
    with (
        home.failing("desk@signs.example", Outcome(Result.UNKNOWN, "the connection dropped")),
        home.failing("desk@tiles.example", Outcome(Result.FAILED, "550 no such user")),
    ):
        home.run()
        home.wait(minutes=30)
    home.enrol()
    home.reply(home.last("desk@floors.example"), "Our fitter would like a word about the colour of the oak.")
    automatic = {"Auto-Submitted": "auto-replied"}
    home.reply(home.last("desk@glass.example"), "I have left the company.", headers=automatic)
    away = "I am out of the office until 22 March."
    home.reply(home.last("desk@paint.example"), away, headers=automatic)
    home.mail(VENDOR, "Please pay the deposit of $900 for PO 4410 by 12 March.", to=TO_CAFE)
    home.forward(AGENT, "The landlord consent for the flue will be issued on 9 April.", to=TO_CAFE)
    home.forward(AGENT, "The awning will be delivered on 14 April.", to=TO_CAFE)
    home.forward(AGENT, "The fire survey will be finished on 13 April.", to=TO_CAFE)
    home.forward(AGENT, "Our office has a new door code.", subject="Door code")
    home.mail(LEAD, "NOTE cafe: the agent hinted at a rent review", proven=False)
    home.keep("proof", "Did you write this?")
    home.wait(hours=23)
    for name, title in {
        "practice": "Try an approval",
        "action": "Chase Town Hall?",
        "draft": "for you to send",
        "resend": "Send again",
        "fact": "Landlord consent",
        "candidate": "Rear awning",
        "other candidate": "Front awning",
        "filing": "File under Dock Deli",
        "todo bounced": "did not reach",
        "todo passed on": "wrote to me alone",
        "todo left": "has left",
        "todo request": "Oven Works asks",
    }.items():
        home.keep(name, title)
    [question] = home.reply(home.keep("action", "Chase Town Hall?"), "99 yes")
    assert "no item 99" in text_of(question)
    home.keep("which", "Chase Town Hall?", question)
    home.answer("corrected", "is 20 April", home.keep("corrected", "Fire survey"))
    with home.failing(ENGINEER, Outcome(Result.RETRY, "the server is down", outage=True)):
        home.mail(ENGINEER, "HELP")
    home.save("asks")


def changes(folder):
    """Weeks of chasing, then an open change for each command that shows one back."""
    home = Home(folder)
    spare = "menu,Menu printing,agent,in_progress,,2027-02-15,2027-04-28,,\n"
    spare += "music,Music licence,agent,in_progress,,2027-02-15,2027-04-29,,\n"
    home.add_cafe(more=spare, schedule=SCHEDULE.replace("2027-04-02", "2027-04-30"))
    home.run()
    for _ in range(3):
        home.answer("action", "yes", home.keep("action", "Town Hall"))
        home.wait(minutes=3)
        if len(home.to(TOWN)) < 3:
            home.reply(home.last(TOWN), "We are looking at it.", cc=LEAD)
            home.wait(days=8)
    home.wait(days=8)
    home.keep("action", "Chase Town Hall?")
    home.keep("permission", "without asking?")
    home.keep("todo escalated", "Oven")
    home.add_deli()
    home.run()
    home.enrol()
    do(home, "CANCEL music")
    home.forward(AGENT, "Our office has a new door code.", subject="Door code", to=TO_CAFE)
    home.show_back("NEW", "NEW Corner Shop\nBright Signs jo@signs.example owes the sign by 26 April")
    later = [("plan.csv", DELI.replace("04-09", "04-16").encode())]
    home.show_back("UPDATE", "UPDATE deli", files=later)
    home.show_back("ADD", "ADD cafe: Vale Gas owes the meter by 23 April before Kitchen installation")
    home.show_back("CANCEL", "CANCEL menu")
    home.show_back("RESTORE", "RESTORE music")
    home.show_back("TARGET", "TARGET cafe 25 June")
    home.show_back("CONTACT", "CONTACT cafe: Oven Works sam@ovens.example")
    home.show_back("TEAM", "TEAM cafe: add Sam Lee sam@owner.example approver")
    home.show_back("MOVE", "MOVE door code to deli")
    text = "We will send the gas certificate by 21 April."
    home.forward("jo@flues.example", text, subject="Gas certificate", note="CHASE THIS", to=TO_CAFE)
    home.keep("CHASE THIS", "ertificate")
    home.show_back("GO LIVE", "GO LIVE deli")
    home.show_back("MANDATE", "MANDATE deli supervised")
    home.show_back("AWAY", f"AWAY until 30 April, {SECOND}")
    home.save("changes")


def holds(folder):
    """Reasons not to chase, a cover, a cancelled step, an archived project and an approved chase."""
    home = Home(folder)
    home.add_cafe(("signs", "tiles", "floors", "glass"))
    home.add_deli()
    for words in ("SNOOZE signs until 19 March", "MINE tiles", "NEVER floors", "CANCEL glass"):
        home.deliver(write_mail(LEAD, words))
    home.run()
    home.answer("cancel", "yes", home.keep("cancel", "Cancel"))
    home.wait(minutes=3)
    home.answer("refused", "no", home.keep("refused", "Chase Town Hall?"))
    home.enrol()
    home.forward(TOWN, "The food licence FL-27-301 will be issued on 16 April.", to=TO_DELI)
    home.mail(VENDOR, "Please pay the deposit of $400 for PO 7720 by 12 March.", to=TO_DELI)
    say(home, "ARCHIVE deli")
    do(home, f"AWAY until 19 March, {ENGINEER}", by=SECOND)
    home.asks.clear()
    home.show_back("UNARCHIVE", "UNARCHIVE deli")
    home.show_back("CHASE", "CHASE floors")
    home.save("holds")


def claude(folder):
    """What Claude leaves behind, an approved chase that has yet to go, and a backup."""
    with FakeClaude() as fake:
        fake.always("Statements", {"facts": []})
        fake.always("Suggestions", moves())
        fake.always("Concern", {"concern": ""})
        fake.queue("Concern", {"concern": "It names an order number."})
        fake.queue("Suggestions", moves({"kind": "question", "note": "Is the flue still needed?"}))
        home = Home(folder, claude={"api_key": API_KEY, "base_url": fake.url})
        home.add_cafe()
        home.run()
        home.enrol()
        fake.queue("Statements", statements(), statements({"kind": "done", "quote": "Flue approved"}))
        home.mail(AGENT, "The drawing is attached.", subject="Drawing", files=[("flue.pdf", _scan())])
        home.wait(days=1)
        home.keep("checked", "Oven Works")
        home.keep("todo question", "A question from Claude")
        home.keep("todo scan", "Look at what came")
        fake.queue("Commands", {"commands": ["EXPECT consent 9 Apr 2027"]})
        home.mail(LEAD, "Had a natter with them, sounds like the second Friday after Easter")
        home.keep("restated", mail=home.last(LEAD, "Did you mean"))
        home.answer("queued", "yes", home.keep("queued", "Chase Town Hall?"))
        home.deliver(write_mail(LEAD, "The board gave us another week", at=home.clock.now))
        run_cycle(home.app)  # Without Claude's turn, so that its job stays queued.
        back_up(home.home, folder / "backup.db", home.clock)
        (SAVED / "claude.backup.gz").write_bytes(gzip.compress((folder / "backup.db").read_bytes(), mtime=0))
        home.save("claude")


def sunday(folder):
    """A notice of delay has been drafted, the week summarised, and the operator told of an outage."""
    with FakeClaude() as fake:
        fake.always("Statements", {"facts": []})
        fake.always("Suggestions", moves())
        fake.always("Concern", {"concern": ""})
        fake.always("Draft", {"text": "Notice of delay under [clause]."})
        fake.always("Report", {"lines": []})
        home = Home(folder, claude={"api_key": API_KEY, "base_url": fake.url, "summary": True})
        home.add_cafe()
        home.run()
        home.wait(days=3)
        fake.queue("Suggestions", moves({"kind": "notice", "steps": ["oven"]}))
        home.mail(VENDOR, "We are looking into it.")
        home.wait(days=3)
        with home.failing(ENGINEER, Outcome(Result.RETRY, "the server is down", outage=True)):
            home.mail(ENGINEER, "HELP")
            home.wait(minutes=40)
        home.save("sunday")


if __name__ == "__main__":
    SAVED.mkdir(exist_ok=True)
    for make in (asks, changes, holds, claude, sunday):
        with tempfile.TemporaryDirectory() as scratch:
            make(Path(scratch))
