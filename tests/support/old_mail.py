"""Synthetic mail from before a project was started, as its manager's mailbox would hold it."""

from datetime import datetime
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid

from tests.support.world import LEAD, ZONE


def old(sender, day, subject, text, to=LEAD):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = sender, to, subject
    mail["Date"] = format_datetime(datetime(2027, *day, 10, tzinfo=ZONE))
    mail["Message-ID"] = make_msgid(domain="old.example")
    mail.set_content(text)
    return mail


SAM, DANA = "Sam Ortiz <sam@coldco.example>", f"Dana Ruiz <{LEAD}>"
MAILBOX = [
    old(
        SAM, (1, 18), "Order confirmation PO 4471 - Lakeview",
        "Hi Dana,\n\nThanks for the order. Your walk-in cooler is scheduled for delivery on April 9.\n\n"
        "Best,\nSam Ortiz\nAccount Manager | ColdCo Refrigeration\n555-201-3344\n",
    ),
    old(
        SAM, (2, 22), "RE: Order confirmation PO 4471 - Lakeview",
        "Dana, bad news. The compressor is late, so we are now looking at April 23.\n\nSam\n",
    ),
    old(
        "Permit Desk <permits@marlow.example>", (2, 10), "Building permit BP-27-118, Lakeview",
        "We received your application on February 8. Plan review is under way and we expect to issue the "
        "permit by March 26.\n\nPriya Nair\nPermit Technician\nCity of Marlow\n",
    ),
    old(
        DANA, (2, 12), "Lakeview - flue consent",
        "Pat, any update on the flue consent? We need it to start on the roof.\n\nDana\n",
        "pat@quayestates.example",
    ),
    old(
        "Pat Doyle <pat@quayestates.example>", (2, 15), "Re: Lakeview - flue consent",
        "It is with our surveyor. You should have it by the end of next month.\n\nPat Doyle\n"
        "Property Manager, Quay Estates\n",
    ),
    old(
        "Jo Park <jo@brightsigns.example>", (2, 1), "Lakeview sign drawings",
        "I'll send the sign drawings by Friday.\n\nJo\nBright Signs\n",
    ),
    old(
        "Jo Park <jo@brightsigns.example>", (2, 5), "Re: Lakeview sign drawings",
        "The sign drawings are done. Invoice 2231 is due March 5.\n\nJo\nBright Signs\n",
    ),
    old(
        "Kitchen Weekly <hello@kitchenweekly.example>", (2, 20), "Spring sale",
        "Our new ranges will arrive on March 15!\n\nUnsubscribe here.\n",
    ),
    old("Lee Chan <lee@owner.example>", (2, 21), "Lunch", "The slides will be ready on Friday.\n"),
]  # fmt: skip


def attached(mails=MAILBOX):
    return [(f"{number}.eml", mail.as_bytes()) for number, mail in enumerate(mails)]
