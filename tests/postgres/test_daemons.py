"""Three real daemons on one database. With `-s`, each takeover's time is printed."""

import signal
import time

import pytest

from bot.ledger.checks import check_chain
from bot.model.action import State
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.mail import Message
from tests.support.crash import MUST_BE_ZERO, crash_test
from tests.support.daemons import installed
from tests.support.lab import dovecot_lab, wait_until
from tests.support.world import AGENT, VENDOR, write_mail, write_site


def test_kills_and_server_faults_lose_nothing_and_send_nothing_twice(postgres, tmp_path):
    with dovecot_lab() as lab:
        url = postgres.new_organisation()
        figures = crash_test(lab, tmp_path, kills=12, messages=48, daemons=3, database_url=url)
    assert {name: figures[name] for name in MUST_BE_ZERO} == dict.fromkeys(MUST_BE_ZERO, 0)
    assert figures["messages"] >= 48 and figures["outside mails"] >= 3
    assert figures["ledgers verified"] == figures["projects"] + 1


@pytest.mark.parametrize("fate", ["killed", "cut off"])
def test_another_takes_over_from_a_holder_that_is_lost_in_mid_send(postgres, tmp_path, fate):
    url = postgres.new_organisation()
    with dovecot_lab() as lab, installed(tmp_path, lab.toml(database_url=url)) as site:
        holder = site.start_and_settle()
        standbys = [daemon.wait_for("standing by") for daemon in (site.start(), site.start())]
        lab.fail_next("stall", to=VENDOR)  # The server takes the message, and never says so.
        site.add(write_site(tmp_path / "cafe", sending="live"))
        wait_until(lambda: "stall" in lab.smtp.played, 60)
        lab.deliver(write_mail(AGENT, "For the file.", at=site.clock(), proven=None).as_bytes())

        lost_at = time.monotonic()
        if fate == "killed":
            holder.end(signal.SIGKILL)
        else:
            postgres.cut(url, only_the_lock=True)
        wait_until(lambda: any(each.said("holding the mailbox") for each in standbys), 60)
        print(f"{fate}: taken over after {time.monotonic() - lost_at:.1f} s")
        wait_until(lambda: site.read(lambda tx: tx.first(Item, Item.kind == ItemKind.RESEND)), 60)
        if fate == "cut off":
            lab.restart_smtp()  # Ends the old holder's send.
            holder.wait_for("standing by")

        assert sum(len(each.said("holding the mailbox")) for each in standbys) == 1
        assert sum(VENDOR in mail.recipients for mail in lab.accepted) == 1
        with site.app.store.read() as tx:
            assert [each.state for each in tx.find(Action, Action.recipient == VENDOR)] == [State.UNKNOWN]
            assert len(tx.find(Message, Message.sender == AGENT)) == 1
            assert check_chain("cafe", tx.records("cafe")).seq > 0
        assert not [line for each in site.daemons for line in each.log if "traceback" in line]
