import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.raw_mail import letter

BO = "Bo Lind <bo@grid.example>"
ATTRIBUTIONS = [
    f"On Wed, Mar 3, 2027 at 2:05 PM {BO} wrote:",
    "On Wed, Mar 3, 2027 at 2:05 PM Bo Lind <\nbo@grid.example> wrote:",
    "On Wed, Mar 3, 2027 at 2:05 PM Bo Lind <bo@grid.example\n> wrote:",
    f"On 3 Mar 2027, at 14:05, {BO}\nwrote:",
    f"---- On Wed, 03 Mar 2027 14:05:00 +0100 {BO} wrote ----",
    f"On 3 Mar 2027 at 14:05, Grid Connections Ltd.\nFor {BO} wrote:",
    f">>> {BO} 3/3/2027 2:05 PM >>>",
    f"Am 03.03.2027 um 14:05 schrieb {BO}:",
    f"{BO} schrieb am Mi., 3. März 2027,\n14:05:",
    f"Le mer. 3 mars 2027 à 14:05, {BO} a\nécrit\xa0:",
    f"El mié, 3 mar 2027 a las 14:05, {BO} escribió:",
    f"Il giorno 3 mar 2027, alle ore 14:05, {BO} ha scritto:",
    f"Op 3 mrt. 2027 om 14:05 heeft {BO} het volgende geschreven:",
    f"Dne 03.03.2027 v 14:05 {BO} napsal(a):",
    f"W dniu 3.03.2027 o 14:05, {BO} pisze:",
    f"ons. 3. mars 2027 kl. 14:05 skrev {BO}:",
    f"{BO} kirjoitti 3.3.2027 kello 14.05:",
    f"{BO} ezt írta (időpont: 2027. márc. 3., Sze, 14:05):",
    f"{BO}, 3 Mar 2027 Çar, 14:05 tarihinde şunu yazdı:",
    f"ср, 3 мар. 2027 г. в 14:05, {BO}:",
    f"2027年3月3日(水) 14:05 {BO}:",
    f"在 2027年3月3日，下午2:05，{BO} 写道：",
    f"2027년 3월 3일 (수) 오후 2:05, {BO}님이 작성:",
    f"2027-03-03 14:05 GMT+01:00 {BO}:",
]
BLOCKS = [
    f"________________\nFrom: {BO}\nSent: 03 March 2027 14:05\nTo: Ann\nSubject: Meter",
    "-----Original Message-----\nFrom: Bo [mailto:bo@grid.example]\nSent: 3/3/2027 2:05 PM\nSubject: Meter",
    f"*Von:* {BO}\n*Gesendet:* Mittwoch, 3. März 2027 14:05\n*An:* Ann\n*Betreff:* Meter",
    f"De\xa0: {BO}\n\nEnvoyé\xa0: 3 mars 2027 14:05\n\nÀ\xa0: Ann\n\nObjet\xa0: Meter",
    f"发件人：{BO}\n发送时间：2027年3月3日 14:05\n收件人：Ann\n主题：Meter",
    f"________\nNuo: {BO}\nIšsiųsta: 2027-03-03 14:05\nKam: Ann\nTema: Meter",  # Not in the table.
]


@pytest.mark.parametrize("mark", ["> ", ""])
@pytest.mark.parametrize("opening", ATTRIBUTIONS + BLOCKS)
def test_reply_keeps_only_its_own_words(opening, mark):
    read = letter(f"We start on 8 March 2027\n{opening}\n\n{mark}YES\n")
    assert (read.new_text, read.forwarded) == ("We start on 8 March 2027", ())


@pytest.mark.parametrize("opening", ATTRIBUTIONS + BLOCKS)
def test_each_opening_gives_its_author_and_time(opening):
    [forward] = letter(f"{opening}\n\nYES\n", Subject="FW: Meter").forwarded
    assert (forward.sender, forward.subject, forward.new_text) == ("bo@grid.example", "Meter", "YES")
    assert f"{forward.date:%Y-%m-%d %H:%M}" == "2027-03-03 14:05"


@pytest.mark.parametrize(
    "rest",
    [
        f" {ATTRIBUTIONS[0]} YES",
        f" {ATTRIBUTIONS[0]}\n> YES",
        f"-------- Original message --------From: {BO} Date: 3/3/27 14:05 Subject: Meter YES",
        f"\n\nQuoting {BO}:\n> YES",
        "\n\nOn 3 March 2027, Bo wrote:\n\nYES",
        "\n##- Please type your reply above this line -##\nYES",
    ],
)
def test_terse_and_run_together_openings_are_found(rest):
    assert letter(f"Not yet.{rest}").new_text == "Not yet."


def test_answers_between_quotes_are_kept():
    body = f"{ATTRIBUTIONS[0]}\n> Which gate?\nThe north one.\n> And when?\n\nafter lunch\n"
    assert letter(body).new_text == "The north one.\n\nafter lunch"


@pytest.mark.parametrize(
    "lead",
    [
        "We deliver on 3 March 2027 at 10:00, answers below:",
        f"Please ask {BO} about this:",
        "On 3 March 2027 I wrote to the council about this:",
    ],
)
def test_own_lead_in_to_a_quote_is_kept(lead):
    assert letter(f"{lead}\n> Old").new_text == lead


def test_broken_off_end_of_a_quoted_line_stays_quoted():
    body = "No.\n\n> Tell me by the end of the day whether you are content for us to go\nahead\n> Bo"
    assert letter(body).new_text == "No."


def test_mail_that_only_quotes_has_no_new_text():
    assert letter("> YES").new_text == ""


@pytest.mark.parametrize(
    "body",
    [
        "Delivery:\nFrom: the depot\nTo: the north gate\nDate: 3 May\n\nBring a banksman.",
        "On 3 March 2027 the inspector wrote:\nfit a second door.\nWe will by Friday.",
        "On 3 May 2027 at 10:00 we will do this:\nfit the meter",
        "Two things.\n--\nThe meter is now due on 3 May.",
        "Fine.\n\nThanks,\nAnn\n020 7946 0000\nPS the meter slips a week",
        "Fine.\n-- \nAnn\n\nP.S. The meter slips.",
        "Fine.\n\nRegards,\nAnn\n020 7946 0000\nMeter: 3 May",
        "Keys?\nSent with the courier, so phone him.",
        "Hello\n\nThis message is confidential: the meter slips to May.",
        "Original message: lost.\nPlease resend.",
        "Dates\n--- Phase two ---\nDate: 3 May\nTo: be agreed",
        "Noted.\n>From Monday the gate is shut.",
    ],
)
def test_own_words_that_look_like_clutter_are_kept(body):
    assert letter(body).new_text == body


@pytest.mark.parametrize(
    "clutter",
    [
        "-- \nAnn Reyes\nWe build what lasts.",
        "--\nAnn Reyes | Owner Ltd",
        "Sent from my iPhone",
        "Von meinem iPad gesendet",
        "Get Outlook for Android<https://links.example/a>",
        "This email is confidential. If you are not the\nintended recipient, delete it.",
    ],
)
def test_signature_and_disclaimer_are_dropped(clutter):
    assert letter(f"YES\n\n{clutter}\n").new_text == "YES"


def test_contact_card_goes_and_the_sign_off_stays():
    assert letter("Done.\n\nRegards,\nAnn\nSite Lead\n+44 20 7946 0000").new_text == "Done.\n\nRegards,\nAnn"


def test_gateway_warning_does_not_take_the_first_line():
    warning = "CAUTION: This email originated from outside the organisation.\nDo not click links."
    assert letter(f"{warning}\n\nYES").new_text == "YES"


@pytest.mark.parametrize(
    "quote",
    [
        '<div class="gmail_quote">On 3 Mar 2027, Bo wrote:<blockquote>YES</blockquote></div>',
        '<blockquote type="cite"><div>YES</div><blockquote>older</blockquote>YES</blockquote>',
        "<hr><div><b>From:</b> Bo Lind<br><b>Sent:</b> 3 March 2027 14:05<br><b>To:</b> Ann</div><p>YES</p>",
    ],
)
def test_html_quotes_are_dropped(quote):
    assert letter(f"<div>Not yet</div>{quote}", Content_Type="text/html").new_text == "Not yet"


def test_indented_html_is_no_quote():
    html = 'Dates:<blockquote style="margin:0 0 0 40px;border:none;padding:0px">3 May</blockquote>'
    assert letter(html, Content_Type="text/html").new_text == "Dates:\n3 May"


@given(
    st.lists(st.sampled_from(ATTRIBUTIONS + BLOCKS), min_size=1, max_size=4),
    st.lists(st.sampled_from(["> ", ">", "    ", ""]), min_size=4, max_size=4),
    st.sampled_from(["Re: Meter", "Fwd: Meter", "Meter"]),
)
def test_earlier_words_never_become_new_text(openings, marks, subject):
    body = "Earlier."
    for opening, mark in zip(openings, marks, strict=False):
        body = f"Own.\n\n{opening}\n\n" + "".join(f"{mark}{line}\n" for line in body.split("\n"))
    assert letter(body, Subject=subject).new_text == "Own."


@pytest.mark.parametrize(
    "header",
    [
        f"{BO}\nSent by: desk@grid.example\n03/03/2027 02:05 PM\n\nTo\nal@us.example\ncc\n\nSubject\nMeter",
        "Bo Lind/Grid\n03.03.2027 14:05\n\n    To:   al@us.example\n    cc:\n    Subject:   Meter",
        "bo@grid.example on 03/03/2027 02:05:00 PM\n\nTo: al@us.example\nSubject: Meter",
        "---- Bo Lind wrote ----",
    ],
)
def test_a_quote_under_a_lotus_notes_or_ruled_header_is_not_new_text(header):
    assert letter(f"No.\n\n{header}\n\nYES").new_text == "No."


def test_a_delivery_note_is_no_lotus_notes_header():
    text = "Pump 4/5\n03/03/2027 14:05\nTo\nthe north gate\nBring a crane."
    assert letter(text).new_text == text


@pytest.mark.parametrize(
    "line",
    [
        "Get Outlook for iOS",
        "Sent from my phone. Please excuse any typos.",
        "发自我的iPhone",
        "Wysłane z iPhone'a",
    ],
)
def test_a_phones_own_line_is_left_out(line):
    assert letter(f"Friday.\n\n{line}").new_text == "Friday."
