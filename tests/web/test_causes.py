"""Asks, ledger rows and the digest lead to the mail behind them, for those who may read it."""

import re

import pytest

from tests.support.browser import Visitor, links_in, words_of
from tests.support.commanding import do
from tests.support.world import ENGINEER, LEAD, SECOND, VENDOR, forward_of, text_of

TRUSSES = "The trusses come on 10 April."


def mail_links(page):
    return re.findall(r'href="([^"]+)">Read the mail<', page.text)


def test_an_unfiled_mail_is_one_card_with_its_choices_and_opens(world, lead, other):
    world.mail(LEAD, forward_of("joe@roofers.example", TRUSSES, "Elm St"), subject="")
    home = lead.get("/")
    assert words_of(home).count(TRUSSES) == 1 and words_of(home).count("File it here") == 2
    [link] = mail_links(home)
    assert TRUSSES in words_of(lead.get(link)) and "filed under no project" in words_of(lead.get(link))
    assert Visitor(world).enrol(ENGINEER).get(link).status_code == 404
    chosen = lead.press(lead.get("/p/mill"), "File it here")
    assert "File it here" not in words_of(lead.get("/"))
    lead.press(chosen, "Undo")
    assert words_of(lead.get("/")).count("File it here") == 2


def test_a_change_opens_its_command_for_the_writer_alone(world, lead):
    world.mail(LEAD, "TARGET 21 May")
    [link] = mail_links(lead.get("/"))
    assert "TARGET 21 May" in words_of(lead.get(link))
    second = Visitor(world).enrol(SECOND)
    assert not mail_links(second.get("/")) and second.get(link).status_code == 404


def test_the_ledger_opens_the_archiving_mail_and_says_what_the_operator_did(world, lead):
    world.mail(LEAD, "ARCHIVE cafe")
    page = lead.get("/p/cafe/ledger?show=changes")
    assert "ARCHIVE cafe" in words_of(lead.get(mail_links(page)[0]))
    assert "The operator, at the command line, started Quay Cafe" in words_of(page)


@pytest.mark.parametrize("command", ["PAUSE", "MANDATE supervised", "DRY RUN", "TARGET 21 May"])
def test_a_change_of_terms_opens_the_command_that_made_it(world, lead, command):
    if command in ("PAUSE", "DRY RUN"):  # These need no yes.
        world.mail(LEAD, command)
    else:
        do(world, command)
    page = lead.get("/p/cafe/ledger?show=changes")
    assert command in words_of(lead.get(mail_links(page)[0]))


def test_what_changed_names_the_sender_and_links_to_the_mail(world, lead, slip):
    lead.press(lead.get("/"), "Confirm")
    world.wait(minutes=3)
    world.mail(LEAD, "DIGEST")
    digest = world.last(LEAD, "What changed")
    assert f"(mail from {VENDOR}, “PO 4410”, 1 Mar 2027)" in text_of(digest)
    assert "23 April" in words_of(lead.get(links_in(digest)[f"Read the mail of 1 Mar 2027 from {VENDOR}"]))
