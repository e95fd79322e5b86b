"""Notices as plain text. Lines are left long, so that a phone folds them to its own width."""

from collections.abc import Iterable

from bot.model import notice as n
from bot.notices.links import Links

_BAR_WIDTH = 16
_SHADES = {"gap": "░", "slack": "▒", "work": "▓", "critical": "█", "over": "█"}


def as_text(blocks: Iterable[n.Block], links: Links | None = None) -> str:
    return "\n\n".join(filter(None, (_block(block, links) for block in blocks))) + "\n"


def _block(block: n.Block, links: Links | None) -> str:
    match block:
        case n.Heading():
            return f"{block.text}:" if block.minor else f"== {block.text} =="
        case n.Text() | n.Code():
            return block.text
        case n.Bullets():
            return "\n".join(f"- {line}" for line in block.lines)
        case n.Pairs():
            return "\n".join(f"{label}: {value}" for label, value in block.rows)
        case n.Quote():
            return _set_off(f"“{block.text}”\n{block.source}")
        case n.Draft():
            files = "".join(f"Attached: {file}\n" for file in block.files)
            body = block.body + (block.footer if links and links.link_url else "")
            return _set_off(f"To: {block.to}\nSubject: {block.subject}\n{files}\n{body}")
        case n.Link():
            return f"{block.label}: {block.url}"
        case n.Entries():
            return "\n".join(f"- {title}\n{_set_off(details)}" for title, details in block.rows)
        case n.Scores():
            return "\n".join(f"- {score.name}: {score.words}" for score in block.rows)
        case n.Chart():
            return "\n".join(f"{_drawn(bar)} {bar.label}: {bar.note}" for bar in block.bars)
        case n.Card():
            return _card(block, links)


def _drawn(bar: n.Bar) -> str:
    drawn, percent = "", 0
    for width, tone in bar.parts:
        percent += width
        reach = round(percent * _BAR_WIDTH / 100)
        if tone in ("work", "critical"):  # However short, it shows.
            drawn = drawn[: _BAR_WIDTH - 1] + _SHADES[tone]
        drawn = drawn.ljust(reach, _SHADES[tone])
    return drawn


def _set_off(text: str) -> str:
    """Indented, so that others' words never pass for the bot's own."""
    return "\n".join(f"    {line}".rstrip() for line in text.strip().splitlines())


def _card(card: n.Card, links: Links | None) -> str:
    parts = [f"{card.heading}\n{card.caption}".rstrip(), as_text(card.blocks, links).rstrip()]
    if links and links.link_url:
        parts.append("\n".join(f"{button.label}: {links.url(card, button)}" for button in card.buttons))
    elif links and not card.brief:
        parts.append("\n".join(f"{b.label}: reply {card.reply(b.typed.upper())}" for b in card.buttons))
    return "\n\n".join(filter(None, parts))
