"""A new project's draft: read from mail or typed lines, and mended by reply."""

from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.mail.reading import read_letter
from bot.model.errors import UserError
from bot.model.project import Member, Project
from bot.workflow.commands.owed import read_lines
from bot.workflow.commands.places import Place
from bot.workflow.commands.starting.adding import with_typed
from bot.workflow.commands.starting.draft import Draft, site_of
from bot.workflow.commands.starting.from_mail import mails_in, with_mail
from bot.workflow.commands.starting.mending import mend, wishes_for
from tests.support.old_mail import DANA, MAILBOX, old
from tests.support.world import BOT, LEAD

TODAY = date(2027, 4, 19)
BLANK = Draft(Project("", "Lakeview", (Member("", LEAD),), holidays="US"), Place("UTC", "US", ""), BOT)


def typed(text):
    return with_typed(BLANK, read_lines(text, TODAY, "US").typed, TODAY)


def lines_of(draft):
    """Each kept line as: what, who, due, references."""
    owed = (line.owed for line in draft.kept.values())
    return [" | ".join((o.what, o.who, f"{o.by[1]:%m-%d}" if o.by else "-", *o.references)) for o in owed]


def parties_of(draft):
    return [
        " | ".join((p.name, p.party_class, *(f"{c.name} {c.email}".strip() for c in p.contacts)))
        for p in site_of(draft)[0].project.parties
    ]


@pytest.mark.parametrize(("text", "line", "party"), [
    ("Building permit - City of Marlow, permits@marlow.example, submitted 4/12, should have it by May 14",
     "Building permit | City of Marlow | 05-14", "City of Marlow | regulator | permits@marlow.example"),
    ("Building permit - City of Marlow, permits@marlow.example, submitted 4/12,\nshould have it by May 14",
     "Building permit | City of Marlow | 05-14", "City of Marlow | regulator | permits@marlow.example"),
    ("Walk-in cooler from ColdCo (sam@coldco.example), PO 4471, ordered 3/2, 10 week lead time",
     "Walk-in cooler | ColdCo | 05-11 | PO 4471", "ColdCo | binding | sam@coldco.example"),
    ("Hood: Ventline Inc, ETA June 3, need it by June 10",
     "Hood | Ventline Inc | 06-03", "Ventline Inc | binding"),
    ("Switchgear, Voltmere (vendor), was 5/3 now 6/14",
     "Switchgear | Voltmere | 06-14", "Voltmere | routine"),
    ("Landlord (Quay Estates, Pat Doyle, pat@quay.example) needs to sign the consent by 5/7",
     "Sign the consent | Quay Estates | 05-07", "Quay Estates | binding | Pat Doyle pat@quay.example"),
    ("Signage — Bright Signs — Jo Park jo@signs.example — 555-201-3344 — promised for mid June",
     "Signage | Bright Signs | 06-20", "Bright Signs | binding | Jo Park jo@signs.example"),
    ("Waiting on Lumen for internet install, ticket #88213344, no date yet",
     "Internet install | Lumen | - | 88213344", "Lumen | binding"),
    ("Fire alarm permit submitted to Marlow on 4/2, expect it back in 6 weeks",
     "Fire alarm permit | Marlow | 05-14", "Marlow | regulator"),
    ("Plan review - Marlow Fire Marshal - in review since 3/30",
     "Plan review | Marlow Fire Marshal | -", "Marlow Fire Marshal | regulator"),
    ("Building permit #BP-27-118 - City of Marlow - May 14th hopefully",
     "Building permit | City of Marlow | 05-14 | BP-27-118", "City of Marlow | regulator"),
    ("I think the tiles from Tile Barn should be here around the 20th",
     "Tiles | Tile Barn | 04-20", "Tile Barn | binding"),
    ("Transformer (Vale Energy) - WR# 4455667 - told us 12 weeks on March 1",
     "Transformer | Vale Energy | 05-24 | WR# 4455667", "Vale Energy | binding"),
    ("Windows – Clearview – vendor – went in 3/15 – 8-10 wks",
     "Windows | Clearview | 05-24", "Clearview | routine"),
    ("Norton Air (vendor) Priya Shah <priya@norton.example> owes the rooftop unit by 7 May",
     "Rooftop unit | Norton Air | 05-07", "Norton Air | routine | Priya Shah priya@norton.example"),
    *((f"Signage from BrightSign {remark}", "Signage | BrightSign | -", "BrightSign | binding")
      for remark in ("sometime in spring, not sure yet", "in the summer", "once we pay", "no date yet")),
    ("Once Upon a Tile owes the tiles sometime soon", "Tiles | Once Upon a Tile | -",
     "Once Upon a Tile | binding"),
    ("Acme owes the oven by 31 Feb", "Oven | Acme | -", "Acme | binding"),
])  # fmt: skip
def test_a_typed_line_gives_its_party_class_address_and_date(text, line, party):
    draft = typed(text)
    assert (lines_of(draft), parties_of(draft)) == ([line], [party])


@pytest.mark.parametrize(("mails", "lines", "parties"), [
    ([("Mike Ross <mross@lifts.example>", (3, 2), "Lakeview elevator",
       "Factory has us down for a ship date of 5/14. Figure a week in transit, so on site around 5/21.\n\n"
       "Mike Ross | Sr. Project Manager\nApex Lifts Company")],
     ["Elevator | Apex Lifts Company | 05-21"],
     ["Apex Lifts Company | binding | Mike Ross mross@lifts.example"]),
    ([("no-reply@permits.marlow.example", (3, 3), "[ePermits] Record BLD2027-00412 updated",
       "Type: Tenant improvement\nEstimated issue date: 04/20/2027\n\nWrite to building@marlow.example\n\n"
       "City of Marlow Building Division")],
     ["Tenant improvement | City of Marlow | 04-20 | BLD2027-00412"],
     ["City of Marlow | regulator | building@marlow.example"]),
    ([("Bob K <bob@airco.example>", (3, 8), "RTUs and curbs - PO 7781",
       "The curbs will deliver 4/5 and the rooftop units are on track for 6/1."),
      ("Bob K <bob@airco.example>", (3, 22), "RE: RTUs and curbs - PO 7781",
       "Rooftop units have slipped two weeks.")],
     ["Curbs | Airco | 04-05 | PO 7781", "Rooftop units | Airco | 06-15 | PO 7781"],
     ["Airco | binding | Bob K bob@airco.example"]),
    ([("Lee <lee@studio9.example>", (3, 8), "Thursday",
       "Can we meet Thursday? I'm out Friday. I'll have the drawings to you by 3/19. Have a great trip on "
       "Monday!"
       "\n\nLee Warner\nStudio 9 Architects")],
     ["Drawings | Studio 9 Architects | 03-19"],
     ["Studio 9 Architects | binding | Lee lee@studio9.example"]),
    ([(DANA, (3, 9), "Fiber", "When can you install our internet circuit?", "biz@lumen.example")],
     ["Internet circuit | Lumen | -"], ["Lumen | binding | biz@lumen.example"]),
    ([("sue@doorco.example", (3, 1), "Dates", "So far:\n- Frames: 3/22\n- Doors: 4/12\n\nDoorco Supply")],
     ["Frames | Doorco Supply | 03-22", "Doors | Doorco Supply | 04-12"],
     ["Doorco Supply | binding | sue@doorco.example"]),
    ([("kim@insure.example", (3, 12), "Invoice 5512", "Payment is due April 11.")], [], []),
    ([("ed@glass.example", (3, 1), "Storefront glass", "Glass should be here March 18."),
      ("ed@glass.example", (3, 18), "Re: Storefront glass", "Delivered this morning.")], [], []),
])  # fmt: skip
def test_mail_gives_its_waits_and_parties(mails, lines, parties):
    draft = from_mail([old(*each) for each in mails])
    assert (lines_of(draft), parties_of(draft)) == (lines, parties)


def from_mail(mails):
    found = [each for mail in mails for each in mails_in(read_letter(mail.as_bytes()))]
    return with_mail(BLANK, found, TODAY, chosen=False)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Floor tile", "Wall tile"),
        ("Front door", "Back door"),
        ("Walk-in cooler", "Walk-in freezer"),
        ("Doors", "Door hardware"),
        ("Kitchen floor tile", "Kitchen wall tile"),
    ],
)
def test_two_like_things_of_one_firm_keep_their_own_dates(one, other):
    text = f"The {one.lower()} is backordered, ETA 6/12. The {other.lower()} will arrive 5/20."
    draft = from_mail([old("al@tilebarn.example", (4, 1), "Tile order", text)])
    assert lines_of(draft) == [f"{one} | Tilebarn | 06-12", f"{other} | Tilebarn | 05-20"]


def test_a_date_that_may_be_another_things_is_put_in_doubt():
    texts = ("The doors will arrive 6/12.", "The door hardware will arrive 5/20.")
    draft = from_mail([old("al@door.example", (4, at), "PO 4412", text) for at, text in enumerate(texts, 1)])
    assert "Door hardware" in draft.line(1).doubt


def test_a_partys_name_that_runs_on_is_put_in_doubt():
    assert "party's name" in typed("Chairs from Seat Co pending our colour choice").line(1).doubt


def test_each_quote_is_in_the_mail_and_the_order_of_reading_does_not_matter():
    draft = from_mail(MAILBOX)
    text = " ".join(" ".join(mail.get_content().split()) for mail in MAILBOX)
    assert len(draft.lines) == 4
    assert all(line.quote in text for line in draft.lines)
    assert from_mail([*reversed(MAILBOX), *MAILBOX]) == draft


def test_a_line_that_could_be_read_either_way_follows_the_others_and_says_so():
    draft = typed("Building permit - City of Marlow - May 14\nTerrazzo - Mohawk - May 3")
    assert lines_of(draft)[1] == "Terrazzo | Mohawk | 05-03"
    assert "swap" in draft.line(2).doubt
    assert lines_of(mend(draft, ["swap 2"], TODAY).draft)[1] == "Mohawk | Terrazzo | 05-03"


def test_private_mail_in_an_old_mailbox_is_left_out():
    draft = from_mail([old("Mum <mum@gmail.com>", (4, 1), "Easter", "We will arrive on April 24.")])
    assert (len(draft.lines), lines_of(draft), parties_of(draft)) == (1, [], [])


@pytest.mark.parametrize(
    "text",
    [
        "Structural review is in progress. The building permit will be issued by May 14.",
        "We received your drawings. They are under review, and we will issue the building permit May 14.",
        "Your building permit is in plan review. Review should be complete by May 14.",
    ],
)
def test_the_stages_of_a_permit_are_one_wait(text):
    mail = old("City of Marlow <permits@marlow.example>", (4, 15), "Lakeview tenant improvement", text)
    assert lines_of(from_mail([mail])) == ["Building permit | City of Marlow | 05-14"]


def test_a_work_request_is_a_reference():
    mail = old("tom@valepower.example", (4, 1), "New service WR 551902", "We will set the meter on May 3.")
    assert lines_of(from_mail([mail])) == ["Meter | Valepower | 05-03 | WR 551902"]


@pytest.mark.parametrize(
    "line",
    [
        "Landlord sign-off on the flue - Pier Holdings - May 3",
        "Lease amendment from Pier Holdings by May 3",
        "Keys from Quay Estates by May 3",
        "Meter from Vale Gas by May 3",
        "Drawdown from Marlow Credit Union by May 3",
        "Health inspection from Tri-District by May 3",
    ],
)
def test_all_vendors_loosens_no_landlord_utility_lender_or_inspector(line):
    draft = mend(typed(f"{line}\nChairs from Ferrow by June 5"), ["all vendors"], TODAY).draft
    assert [party.party_class for party in draft.project.parties] == ["binding", "routine"]
    assert mend(draft, ["1 is a vendor"], TODAY).draft.project.parties[0].party_class == "routine"


def test_a_line_that_is_needed_before_another_is_linked_to_it():
    assert mended("the permit is needed before the oven").draft.line(2).after == (1,)


def test_small_talk_is_no_wait():
    assert not typed("Hi, here's what I'm waiting on. Let me know.\nSorry, can you set this up").kept


def test_one_doubtful_line_never_rejects_the_rest():
    draft = typed(
        f"Acme owes the oven by 31 Feb\nLux jo@lux owes the lamps by 3 May\nVolt {LEAD} owes the panel by 4 "
        f"May\n"
        "sort out the thing\nWe paint, 3 days, after the moon\nTile Barn owes the tiles by 5 May"
    )
    assert list(draft.kept) == [1, 2, 3, 5, 6]
    assert [bool(line.doubt) for line in draft.kept.values()] == [True, True, True, True, False]


DRAFT = typed(
    "Building permit - City of Marlow - May 14\nOven Works owes the oven by 3 May\nCooler - ColdCo - June 1\n"
    "Flue consent from Quay Estates (landlord) by 5/7\nBright Signs owes the sign by 5/20\nFurniture by May "
    "30"
)
DUE, NO_SIGN = "+Cooler | ColdCo | 06-18", "-Bright Signs | binding"


def mended(words):
    return mend(DRAFT, wishes_for(DRAFT, words), TODAY)


@pytest.mark.parametrize(("words", "changes"), [
    *((words, [DUE]) for words in (
        "3 is due 18 June", "#3 should be 6/18", "3 - 18 June", "3: June 18", "change 3 to 18 June",
        "line 3 moved to June 18th, not June 1", "the cooler is due 18 June",
        "No, the date for 3 is 6/18 per Amy",
    )),
    *((words, [NO_SIGN]) for words in (
        "drop 5", "5 no", "Remove the sign, it's already here", "5 is a duplicate of 2", "We don't need 5",
    )),
    ("Drop 2 and 5, 3 is due June 18", [DUE, NO_SIGN, "-Oven Works | binding"]),
    ("all vendors", ["+ColdCo | routine", "+Oven Works | routine", "+Bright Signs | routine"]),
    ("ColdCo and Oven Works are vendors", ["+ColdCo | routine", "+Oven Works | routine"]),
    ("drop the oven, the cooler and the sign", [NO_SIGN, "-Oven Works | binding", "-ColdCo | binding"]),
    ("drop the sign and the cooler is due 18 June", [DUE, NO_SIGN]),
    ("The cooler company is just Arctic Air, their email is al@arctic.example",
     ["+Cooler | Arctic Air | 06-01", "+Arctic Air | binding | al@arctic.example"]),
    ("all vendors except 2 and 5", ["+ColdCo | routine"]),
    ("ColdCo is a vendor, their email is amy@coldco.example",
     ["+ColdCo | routine | amy@coldco.example"]),
    ("3's contact is Amy Wu amy@coldco.example", ["+ColdCo | binding | Amy Wu amy@coldco.example"]),
    ("3 is from Arctic Air, not ColdCo", ["+Cooler | Arctic Air | 06-01", "+Arctic Air | binding"]),
    ("6 is from Seat Co", ["+Furniture | Seat Co | 05-30", "+Seat Co | binding"]),
    ("6: Seat Co owes the chairs by 2 June", ["+Chairs | Seat Co | 06-02", "+Seat Co | binding"]),
    ("call 3 Freezer. 3 is PO 4471", ["+Freezer | ColdCo | 06-01 | PO 4471"]),
    ("rename ColdCo to ColdCo Ltd", ["+Cooler | ColdCo Ltd | 06-01", "+ColdCo Ltd | binding"]),
    ("add Vale Gas owes the meter by 3 May", ["+Meter | Vale Gas | 05-03", "+Vale Gas | binding"]),
])  # fmt: skip
def test_a_reply_mends_just_what_it_names(words, changes):
    made = mended(words)
    before, after = ({*lines_of(each), *parties_of(each)} for each in (DRAFT, made.draft))
    assert after - before == {each[1:] for each in changes if each[0] == "+"}
    assert before - after >= {each[1:] for each in changes if each[0] == "-"}
    assert not made.problems


@pytest.mark.parametrize(
    "words",
    [
        "3 is not due 18 June",
        "3 is wrong",
        "3 is 2 weeks later",
        "drop 9",
        "3 is due 31 June",
        "drop 5 if Bob agrees",
        "3 after 3",
        f"3 is {LEAD}",
    ],
)
def test_a_doubtful_wish_changes_nothing_and_stops_no_other(words):
    made = mended(f"{words}\ndrop 2\nyes")
    assert made.draft == mended("drop 2").draft
    assert len(made.problems) == 1
    assert not made.may_start


@pytest.mark.parametrize(
    ("words", "starts"),
    [
        ("Yes, but drop 5", True),
        ("3 is due 18 June, otherwise fine. Go ahead", True),
        ("Looks good except 3 is due 18 June", True),
        ("drop 5", False),
        ("OK, drop 5", False),
        ("Drop 5? Looks good", False),
        ("1 yes, drop 5", False),
        ("yes, drop 5, but wait until I call you", False),
        ("Yes. Call 3 Freezer once I have checked", False),
    ],
)
def test_a_yes_beside_a_mend_counts_only_if_nothing_is_in_doubt(words, starts):
    assert mended(words).may_start is starts


PIECES = "1 3 6 9 drop keep swap is from after via ColdCo , . and not all vendors ours add x@y.example 6/18"


@given(st.lists(st.sampled_from(PIECES.split()), max_size=9))
def test_any_reply_leaves_a_sound_draft_whose_numbers_stand(words):
    with suppress(UserError):
        draft = mended(" ".join(words)).draft
        assert len(draft.lines) >= len(DRAFT.lines)
        assert site_of(draft)[1].keys() == draft.kept.keys()
