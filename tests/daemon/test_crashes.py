from tests.support.crash import MUST_BE_ZERO, crash_test
from tests.support.graph_lab import graph_lab
from tests.support.lab import dovecot_lab


def test_kills_and_server_faults_lose_nothing_and_send_nothing_twice(tmp_path):
    with dovecot_lab() as lab:
        figures = crash_test(lab, tmp_path, kills=16, messages=80)
    assert {name: figures[name] for name in MUST_BE_ZERO} == dict.fromkeys(MUST_BE_ZERO, 0)
    assert figures["messages"] >= 80 and figures["outside mails"] >= 3
    assert figures["restart imap"] and figures["restart smtp"] and figures["change uidvalidity"]
    assert figures["ledgers verified"] == figures["projects"] + 1


def test_kills_and_faults_of_graph_lose_nothing_and_send_nothing_twice(tmp_path):
    with graph_lab() as lab:
        figures = crash_test(lab, tmp_path, kills=16, messages=80)
    assert {name: figures[name] for name in MUST_BE_ZERO} == dict.fromkeys(MUST_BE_ZERO, 0)
    assert figures["messages"] >= 80 and figures["outside mails"] >= 3
    assert figures["reset connections"] and figures["revoke tokens"] and figures["expire links"]
