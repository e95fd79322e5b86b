import random

import pytest

from bot.mail.status_codes import Blame, blame


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("5.1.1", Blame.RECIPIENT),
        ("550-5.1.1 The email account that you tried to reach does not exist", Blame.RECIPIENT),
        ("smtp;550 5.1.10 RESOLVER.ADR.RecipientNotFound", Blame.RECIPIENT),
        ("5.7.133", Blame.RECIPIENT),
        ("5.7.708", Blame.OUR_ACCOUNT),
        ("550 5.1.8 Access denied, bad outbound sender", Blame.OUR_ACCOUNT),
        ("554 5.2.2 mailbox full; STOREDRV.Submission.Exception:QuotaExceededException", Blame.OUR_ACCOUNT),
        ("421 Closing", Blame.OUR_ACCOUNT),
        ("4.4.7", Blame.DELAY),
        ("450 4.1.1 Try later", Blame.DELAY),
        ("550 5.1.1 <groundwork@owner.example>: Sender address rejected", Blame.UNKNOWN),
        ("550 5.7.1 Blocked by 5.1.1.9", Blame.UNKNOWN),
        ("5.1.1.9", Blame.UNKNOWN),
        ("550 No", Blame.UNKNOWN),
        ("", Blame.UNKNOWN),
    ],
)
def test_whose_fault_a_code_is(said, expected):
    assert blame(said) is expected


def test_a_code_that_nobody_foresaw_never_blames_the_recipient():
    rng = random.Random(1)
    for _ in range(500):
        status = f"{rng.choice('245')}.{rng.randrange(10)}.{rng.randrange(800, 1000)}"
        assert blame(f"550 {status} no such user, see 5.1.1") is not Blame.RECIPIENT
