"""Quote headers that are wrapped, starred or have no verb."""

import pytest

from tests.support.raw_mail import letter

BO = "Bo Lind <bo@grid.example>"
ABOVE_ANY_QUOTE = [
    "On 9 March 2027 at 16:02:11, Bo Lind (bo@grid.example) said:",
    f"On 9 March 2027 at 16:02, {BO} replied:",
    f"On Wed, Mar 3,\n2027 at 2:05 PM, {BO} wrote:",
    f"On Wednesday, March\n3, 2027, {BO} wrote:",
    "On Mar 3, 2027, at 2:05 PM, Dr.\nBo Lind wrote:",
    "On Wednesday, Bo Lind <\nbo@grid.example> wrote:",
    "Bo Lind <\nbo@grid.example> wrote:",
    "Bo Lind\n<bo@grid.example> wrote:",
    f"{BO}\nwrote:",
    f"{BO} schrieb am Mi., 3. März\n2027 um 14:05 Uhr:",
    "Bo Lind <\nbo@grid.example> 于2027年3月3日周三 下午2:05写道：",
    f"{BO} wrote in message\nnews:a1@grid.example...",
    "bo@grid.example wrote:",
    "Bo via Grid Portal wrote:",
    f"*On Wed, Mar 3, 2027 at 2:05 PM, {BO} wrote:*",
    "_On 3 March 2027 14:05, Bo Lind wrote:_",
    "*----- Original Message -----*",
    "- - - Original Message - - -",
    f"**From**: {BO}\n**Sent**: 3 March 2027 14:05",
    f"*From:* {BO} *Sent:* 3 March 2027 14:05 *To:* Ann *Subject:* Meter",
    "From: Bo Lind [mailto:bo@grid.example] Sent: Wednesday, March 3,\n2027 2:05 PM To: Ann Subject: Meter",
    "From: Bo Lind\n[mailto:bo@grid.example]",
    f"From:\n\n{BO}\n\nSent:\n\n3 March 2027 14:05\n\nSubject:\n\nMeter",
    "2027-03-03 14:05 GMT+01:00 Bo Lind",
    f"2027/3/3 {BO}",
    f"* {BO} [2027-03-03 14:05]:",
]
ABOVE_A_MARKED_QUOTE = ["On 3 March 2027 at 14:05, Bo Lind:", "Quoting Bo Lind (2027-03-03 14:05:00)"]


@pytest.mark.parametrize(
    ("header", "mark"),
    [(header, "> ") for header in ABOVE_ANY_QUOTE + ABOVE_A_MARKED_QUOTE]
    + [(header, "") for header in ABOVE_ANY_QUOTE],
)
def test_header_and_quote_are_not_new_text(header, mark):
    assert letter(f"It comes on 14 April.\n\n{header}\n\n{mark}24 March").new_text == "It comes on 14 April."


@pytest.mark.parametrize(
    "header",
    [
        f"On Wed, Mar 3, 2027 at 2:05 PM {BO} wrote:",
        "On Wed, Mar 3, 2027 at 2:05 PM Bo Lind <\nbo@grid.example> wrote:",
        f"On Mar 3, 2027, at 2:05 PM, {BO}\nwrote:",
        "On 3/3/27 14:05, Bo Lind wrote:",
        "On 9 March 2027 at 16:02:11, Bo Lind (bo@grid.example) said:",
        f"Am 03.03.2027 um 14:05 schrieb {BO}:",
        f"{BO} schrieb am Mi., 3. März 2027,\n14:05:",
        f"ons. 3. mars 2027 kl. 14:05 skrev {BO}:",
        f"ср, 3 мар. 2027 г. в 14:05, {BO}:",
        f"2027年3月3日(水) 14:05 {BO}:",
        f"---- On Wed, 03 Mar 2027 14:05:00 +0100 {BO} wrote ----",
        f"________________\nFrom: {BO}\nSent: 03 March 2027 14:05\nTo: Ann\nSubject: Meter",
    ],
)
@pytest.mark.parametrize("mark", ["> ", ""])
def test_a_mail_program_s_header_puts_no_yes_in_doubt(header, mark):
    assert letter(f"Yes\n\n{header}\n\n{mark}Send it?").own_text == "Yes"


@pytest.mark.parametrize(
    "body",
    [
        "On 3 March 2027 at 10:00 the inspector said:\nfit a second door.",
        f"On 3 May 2027 at 10:00 call {BO} about this:\nthe gate code",
        "Contacts\n\nBo Lind\n<bo@grid.example>\nThe meter comes on 3 May.",
        "On site\n2027 is the year of the second phase.",
        "From: the depot To: the north gate\nBring a crane.",
    ],
)
def test_own_words_that_resemble_a_header_stay(body):
    assert letter(body).new_text == body


@pytest.mark.parametrize("above", ["On Monday", f"Ann\n{BO}", "See you at 10:00"])
def test_last_own_line_is_not_taken_into_the_header(above):
    assert letter(f"{above}\nOn 3 Mar 2027, at 14:05, {BO} wrote:\n> Old").new_text == above
