"""What guards every page: CSRF tokens, headers, cookies, the sub-path, and the server."""

import logging
import socket
import sqlite3

import httpx2
import pytest
from sqlalchemy.exc import OperationalError
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from bot.model.errors import UserError
from bot.web import serving, site
from tests.support.browser import PUBLIC_URL, Visitor
from tests.support.world import TOWN

HEALTH = [Route("/healthz", lambda request: PlainTextResponse("ok"))]


def test_a_post_needs_this_browsers_own_csrf_token(world, lead, stranger, links):
    theirs = stranger.csrf(stranger.get("/"))
    for url in (links["Approve"], "/code", "/enrol", "/revoke", "/p/cafe/check"):
        for form in ({}, {"csrf": ""}, {"csrf": theirs}, {"csrf": "é"}):
            assert lead.post(url, data=form).status_code == 403
    assert world.states(TOWN) == ["held"]


def test_a_post_from_another_site_is_refused_even_with_the_token(lead, links):
    for source in ["cross-site", "same-site"]:
        form = {"csrf": lead.csrf(lead.get("/"))}
        assert lead.post(links["Approve"], data=form, headers={"Sec-Fetch-Site": source}).status_code == 403


def test_a_post_without_the_cookie_does_not_replace_it(stranger):
    assert "set-cookie" not in stranger.post("/code").headers


def test_every_response_is_unstored_unframed_and_under_the_policy(world, lead, links):
    extra = Visitor(world, routes=HEALTH).get("/healthz")
    for page in (lead.get(links["No"]), lead.get("/none"), lead.post("/code"), lead.put("/"), extra):
        policy = page.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert page.headers["cache-control"] == "no-store"
        assert page.headers["referrer-policy"] == "same-origin"


@pytest.mark.parametrize(("public_url", "secure"), [(PUBLIC_URL, True), ("http://127.0.0.1:8080", False)])
def test_the_cookie_is_as_strict_as_its_scheme_allows(stranger, secure):
    cookie, *flags = stranger.get("/").headers["set-cookie"].split("; ")
    assert cookie.startswith("__Host-") is ("Secure" in flags) is secure
    assert {"HttpOnly", "SameSite=lax", "Path=/"} <= set(flags)


def stripping(application, prefix):
    async def proxy(scope, receive, send):
        assert scope["path"].startswith(prefix + "/")
        await application(scope | {"path": scope["path"].removeprefix(prefix)}, receive, send)

    return proxy


@pytest.mark.parametrize("strips", [False, True])
@pytest.mark.parametrize("public_url", [f"{PUBLIC_URL}/tools/groundwork/", f"{PUBLIC_URL}/a"])
def test_a_sub_path_works_whether_or_not_the_proxy_strips_it(world, links, public_url, strips):
    prefix = public_url.removeprefix(PUBLIC_URL).rstrip("/")
    lead = Visitor(
        world, routes=HEALTH, proxy=(lambda app: stripping(app, prefix)) if strips else None
    ).enrol()
    result = lead.press(lead.get(links["Approve"]), "Approve")
    assert world.states(TOWN) == ["queued"]
    assert f'href="{prefix}/p/cafe"' in result.text
    assert "Oven delivery" in lead.get(f"{prefix}/p/cafe/steps").text
    assert lead.get(f"{prefix}/healthz").text == "ok"


@pytest.mark.parametrize("public_url", [f"{PUBLIC_URL}/groundwork"])
def test_the_bare_sub_path_leads_home(stranger):
    assert stranger.get("/groundwork").url.path == "/groundwork/"


def test_without_a_public_url_there_are_no_pages(new_world):
    visitor = Visitor(new_world(), routes=HEALTH)
    assert [visitor.get(path).status_code for path in ("/healthz", "/", "/p/cafe")] == [200, 404, 404]


def test_a_locked_database_gives_a_clear_page_and_the_click_works_later(world, lead, links, monkeypatch):
    def locked():
        raise OperationalError("BEGIN IMMEDIATE", None, sqlite3.OperationalError("database is locked"))

    page = lead.get(links["Approve"])
    with monkeypatch.context() as patch:
        patch.setattr(world.app.store, "write", locked)
        refused = lead.press(page, "Approve")
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "60")
    assert "nothing has changed" in refused.text
    lead.press(page, "Approve")
    assert world.states(TOWN) == ["queued"]


def test_a_fault_shows_no_traceback(world):
    visitor = Visitor(world, routes=[Route("/fault", lambda request: 1 / 0)], raise_server_exceptions=False)
    page = visitor.get("/fault")
    assert (page.status_code, page.headers["cache-control"]) == (500, "no-store")
    assert "ZeroDivision" not in page.text


def test_a_huge_form_is_refused(lead):
    form = {"csrf": lead.csrf(lead.get("/")), "receipt": "x" * 2**21}
    assert lead.post("/p/cafe/check", data=form).status_code == 413


def test_the_server_logs_no_token_and_frees_its_port(world, links, caplog):
    caplog.set_level(logging.DEBUG)
    path = links["Approve"].removeprefix(PUBLIC_URL)
    with serving(site(world.app, lambda: None), "127.0.0.1", 0) as port:
        assert httpx2.get(f"http://127.0.0.1:{port}{path}", trust_env=False).status_code == 200
    ours = [record.getMessage() for record in caplog.records if not record.name.startswith("http")]
    assert path.split("/")[2] not in "".join(ours)
    with serving(site(world.app, lambda: None), "127.0.0.1", port) as again:
        assert again == port


def test_a_taken_port_names_the_mend(world):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="another `port`"):
        serving(site(world.app, lambda: None), *taken.getsockname()).__enter__()
