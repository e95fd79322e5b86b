"""Signatures as companies write them, and replies that hide a sentence among them."""

from pathlib import Path

from hypothesis import strategies as st

NOTICE = """\
CONFIDENTIALITY NOTICE: This e-mail message, including any attachments, is for the sole use of the
intended recipient(s) and may contain confidential and privileged information. Any unauthorized review,
use, disclosure or distribution is prohibited. If you are not the intended recipient, please contact the
sender by reply e-mail and destroy all copies of the original message."""
SIGNATURES = (
    "Kind regards,\n\nSam Okafor, PE, PMP\nSenior Project Manager | Northgate Developments LLC\n"
    "T: +1 (617) 555-0100 ext. 12 | M: 617.555.0101\n12 Quay Street, Suite 400\nBoston, MA 02110\n"
    f"www.northgate.example\n\n{NOTICE}",
    "-- \nSam Okafor (he/him)\nHead of Construction, EMEA\nHarbour & Vale Ltd\n4 Mill Lane\nLondon\n"
    "EC1A 1BB\nUnited Kingdom\nMobile +44 (0)20 7946 0000\n\n"
    "Please consider the environment before printing this email.\n"
    "Harbour & Vale Ltd is a company registered in England and Wales. Registered number: 01234567.",
    "Best,\nSam\n\n*Sam Okafor* • VP, Real Estate • Northgate Inc.\n617-555-0100 (cell)\n[image: logo.png]",
    "Thanks\nSam\n________________\nThis email and any files transmitted with it are confidential and "
    "intended solely for the use of the individual or entity to whom they are addressed. If you have "
    "received this email in error please notify the system manager. "
    "Please notify the sender immediately and delete it.",
    "Cheers, Sam\n\nCAUTION: This email originated from outside of the organization. Do not click "
    "links or open attachments unless you recognize the sender and know the content is safe.",
)

_OPENINGS = "I will|Let me|Once we|Maybe|Kindly|Ask Dana to|Better to|You should|Somebody must|Sam can|P.S."
_DEEDS = "ring|visit|soften|rethink|shorten|query|brief|postpone|translate|warn|skip"
_OBJECTS = "them|the council|it|the wording|our lawyer|the Project Manager|Northgate Ltd|that bit"
_ENDINGS = "| first| on Friday| tomorrow| please|, thanks| instead| at 617 555 0100"


@st.composite
def unforeseen_replies(draw):
    """A yes, with one sentence on its line or on any line of the signature."""
    opening, deed, thing, ending = (
        draw(st.sampled_from(each.split("|"))) for each in (_OPENINGS, _DEEDS, _OBJECTS, _ENDINGS)
    )
    sentence = f"{draw(st.sampled_from([opening, '']))} {deed} {thing}{ending}".strip()
    sentence = draw(st.sampled_from([str, str.title, str.upper, str.lower]))(sentence)
    yes = draw(st.sampled_from(["Yes", "OK", "1 yes", "YES ALL", "Hi, go ahead", "Looks good, thanks"]))
    lines = [yes, *draw(st.sampled_from(["", "Thanks,\nSam", *SIGNATURES])).splitlines()]
    index = draw(st.integers(0, len(lines) - 1))
    lines[index] += draw(st.sampled_from(["\n", "\n\n", ". ", ", ", " - "])) + sentence
    return "\n".join(lines)


def replies(name):
    """Those in a file of tests/approvals/replies."""
    lines = (Path(__file__).parents[1] / "approvals/replies" / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines[1:]]
