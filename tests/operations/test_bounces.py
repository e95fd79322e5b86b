"""A report that blames our account or a server tells the operator, and marks nobody as unreachable."""

import pytest

from bot.store.tables.projects import AbsenceRow
from tests.support.world import BOT, ENGINEER, LEAD, VENDOR, text_of

NOT_THEIR_FAULT = [
    ("5.7.708", "550 5.7.708 Service unavailable. Access denied, traffic not accepted from this IP"),
    ("4.4.7", "400 4.4.7 Message expired"),
    ("5.1.8", "550 5.1.8 Access denied, bad outbound sender"),
    ("5.7.26", "550 5.7.26 This mail has been blocked because the sender is unauthenticated"),
]


def exchange_report(mail, status, diagnostic, number=1):
    return f"""\
From: Microsoft Outlook <MicrosoftExchange329e71ec88ae4615bbc36ab6ce41109e@owner.example>
To: <{BOT}>
Subject: Undeliverable
Message-ID: <{number}.{mail["X-Groundwork"]}@owner.example>
Auto-Submitted: auto-replied
Content-Type: multipart/report; report-type=delivery-status; boundary=b

--b

Delivery has failed to these recipients or groups: {mail["To"]}

--b
Content-Type: message/delivery-status

Reporting-MTA: dns;mail.owner.example

Final-Recipient: rfc822;{mail["To"]}
Action: failed
Status: {status}
Diagnostic-Code: smtp;{diagnostic}

--b
Content-Type: text/rfc822-headers

Message-ID: {mail["Message-ID"]}
X-Groundwork: {mail["X-Groundwork"]}

--b--
""".encode()


def absent(world):
    with world.app.store.read() as tx:
        return [each.address for each in tx.find(AbsenceRow)]


@pytest.mark.parametrize(("status", "diagnostic"), NOT_THEIR_FAULT)
def test_a_fault_of_our_account_or_a_delay_tells_the_operator_and_blames_no_vendor(live, status, diagnostic):
    live.deliver(exchange_report(live.last(VENDOR), status, diagnostic))
    live.run()
    assert diagnostic in text_of(live.last(LEAD, "mail is coming back undelivered"))
    assert live.to(LEAD, "They have not been asked") and not absent(live)
    live.days(2)
    assert live.states(VENDOR) == ["bounced"] and live.wait_for("oven")["last_asked"] is None


def test_a_chase_that_keeps_coming_back_is_tried_ever_more_rarely(live):
    sent_on = []
    for week in range(9):
        if len(chases := live.to(VENDOR)) > len(sent_on):
            sent_on.append(week)
            live.deliver(exchange_report(chases[-1], *NOT_THEIR_FAULT[0]))
            live.run()
        live.wait(weeks=1)
    assert sent_on == [0, 1, 3, 7]


def test_a_fault_of_our_account_blames_no_member_and_its_alert_raises_no_other(live):
    live.deliver(exchange_report(live.last(ENGINEER), *NOT_THEIR_FAULT[0]))
    [alert] = live.run()
    assert alert["Subject"] == "Groundwork: mail is coming back undelivered"
    live.wait(days=1)
    live.deliver(exchange_report(alert, *NOT_THEIR_FAULT[0]))
    assert not live.run()


def test_an_unknown_address_is_still_marked_unreachable(live):
    live.deliver(exchange_report(live.last(VENDOR), "5.1.10", "550 5.1.10 RESOLVER.ADR.RecipientNotFound"))
    live.run()
    assert absent(live) == [VENDOR] and not live.to(LEAD, "coming back undelivered")


def test_many_forged_reports_draw_a_few_mails(live):
    targets = [live.last(VENDOR), live.last(ENGINEER)]
    for number in range(60):
        status = ("5.1.1", "5.7.708", "4.4.7")[number % 3]
        live.deliver(exchange_report(targets[number % 2], status, "550 No", number))
    assert [mail["To"] for mail in live.run()].count(LEAD) == 3


def test_a_bounce_of_the_leads_copy_does_not_mark_the_chase_or_the_vendor(live):
    report = exchange_report(live.last(VENDOR), "5.1.1", "550 5.1.1 No such user")
    live.deliver(report.replace(VENDOR.encode(), LEAD.encode()))
    live.run()
    assert live.states(VENDOR) == ["sent"] and not absent(live)
    assert live.to(LEAD, f"Mail does not reach {LEAD}")
