"""Notices as HTML, escaped by Jinja."""

from collections.abc import Iterable
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bot.model.notice import Block, Notice
from bot.notices.links import Links
from bot.notices.styles import DARK_SHEET, LIGHT


@cache
def environment(package: str) -> Environment:
    templates = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters["lines"] = lambda text: Markup("<br>").join(text.strip().splitlines())
    return templates


def _inline(name: str) -> Markup:
    return Markup('class="{}" style="{}"').format(name, LIGHT[name])


def _by_class(name: str) -> Markup:
    return Markup('class="{}"').format(name)


def as_html_mail(notice: Notice, links: Links | None = None) -> str:
    template = environment(__package__).get_template("mail.html")
    return template.render(notice=notice, blocks=notice.blocks, links=links, look=_inline, dark=DARK_SHEET)


def as_page_part(blocks: Iterable[Block]) -> Markup:
    """Without inline styles, which the pages' content security policy forbids."""
    template = environment(__package__).get_template("blocks.html")
    return Markup(template.render(blocks=blocks, links=None, look=_by_class))
