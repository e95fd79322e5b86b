"""A member's command by mail, and its yes."""

from tests.support.world import LEAD, text_of


def say(world, words, by=LEAD, **fields):
    """The answer."""
    sent = world.mail(by, words, **fields)
    return next(m for m in sent if m["To"].addresses[0].addr_spec == by and m["In-Reply-To"])


def told(world, words, **fields):
    answer = say(world, words, **fields)
    return f"{answer['Subject']}\n{text_of(answer)}"


def approve(world, mail):
    world.reply(mail, "yes")
    world.wait(minutes=3)


def do(world, words, **fields):
    """Says it and approves it. Returns what was shown back."""
    shown = say(world, words, **fields)
    assert shown["Reply-To"], text_of(shown)
    approve(world, shown)
    return text_of(shown)


def waits(world, project="cafe"):
    return {wait["step"]: wait for wait in world.status(project)["waits"]}
