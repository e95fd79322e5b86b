import pytest

from bot.workflow.reports.verifying import check_file
from tests.support.world import LEAD, text_of, write_mail


@pytest.mark.parametrize("form", ["whole", "html", "attached", "quoted"])
def test_a_digest_vouches_for_the_ledger_however_it_was_kept(world, form):
    world.add()
    world.run()
    world.mail(LEAD, "DIGEST", subject="")
    digest = world.last()
    kept = write_mail(LEAD, "For the file.", subject="Fwd: digest")
    if form == "whole":
        kept = digest
    elif form == "html":
        kept.set_content(text_of(digest, "html"), "html")
    elif form == "attached":
        kept.add_attachment(digest)
    else:
        kept.set_content("".join(f"> {line}\n" for line in text_of(digest).splitlines()), cte="base64")
    with world.app.store.read() as tx:
        [verdict] = check_file(tx, kept.as_bytes())
    assert verdict.startswith("cafe: the ledger is unaltered")
