import os
import signal
import ssl
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import pytest
import trustme

import crawler
from crawler.api.why import why
from crawler.cli import url_report
from crawler.config.settings import Settings
from crawler.errors import CrawlError, UsageError
from crawler.fetch.browser import chromium
from tests.support.browser import app, needs_chromium
from tests.support.command import FAST, wait_for
from tests.support.site import Reply, Site, json_ld, links, product, redirect, text

LOAD = app('await load("/api" + location.pathname)')
APPEND = 'app.innerHTML += await (await fetch("/api/flaky")).text()'
RENDER = "--render", "auto"
LATIN = {"Content-Type": "text/html; charset=iso-8859-1"}


def hits(site, path):
    return [hit for hit in site.log if hit.path == path]


def in_turn(*replies):
    """A route that gives these, and then the last one for ever."""
    left = list(replies)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


def echo_post(request):
    name = request.rfile.read(int(request.headers["Content-Length"])).decode()
    return text(product(f"{request.command} {name} {request.headers['X-App']}"))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """One crawl, a page at a time in the order of the links."""
    other = Site({"*": Reply(product("Elsewhere"), headers={"Access-Control-Allow-Origin": "*"})}, "127.0.0.2")
    other_port = Site({"*": Reply("", headers={"Content-Type": "text/javascript"})})
    media = '<img src="/i.png"><video src="/v.mp4"></video><iframe src="/frame"></iframe><p style="font-family:f">a'
    media += '<style>@font-face{font-family:f;src:url(/f.woff)}</style><link rel="icon" href="/icon.png">'
    socket = f'await new Promise(done => new WebSocket("{other.url.replace("http", "ws")}/socket").onclose = done);'
    pages = {
        "/drawn": Reply(LOAD + '<script src="/app.js"></script>', headers={"ETag": '"1"', "Set-Cookie": "page=1"}),
        "/plain": product("Plain") + '<script src="/plain.js"></script>',
        "/late": app('setTimeout(() => load("/api/late"), 700)') + '<script src="/app.js"></script>',
        "/moved": app('location.replace("/target")'),
        "/posts": app('await load("/query", {method: "POST", body: "blå", headers: {"X-App": "1"}})'),
        "/away": app(socket + 'await load("/hop")'),
        "/sets": app('document.cookie = "script=1"; document.cookie = "old=; max-age=0"; await load("/api/sets")'),
        "/stores": app('localStorage.a = sessionStorage.a = name = "kept"; alert(1); draw("<h1>Stored</h1>")'),
        "/reads": app('document.title = [localStorage.a, sessionStorage.a, name] + "."; draw("<h1>Read</h1>")'),
        "/shadow": app('app.attachShadow({mode: "open"}).innerHTML = `<a href="/inside">in</a>`'),
        "/polls": app('await load("/api/polls"); setInterval(() => fetch("/poll?_=" + Date.now()), 100)'),
        "/flaky": app(f"""draw('<nav>{links("/", "/plain", "/last")}</nav>'); """ + APPEND),
        "/partly": app('await load("/api/partly"); await fetch("/reviews")'),
        "/latin": Reply(app('draw("<h1>x</h1>"); document.title = "blå"').encode("latin-1"), 200, LATIN),
        "/priceless": json_ld({"@type": "Product", "name": "Tea"}) + app('await load("/api/priceless")'),
        "/port": app('draw("<h1>Port</h1>")') + f'<script src="{other_port.url}/tag.js"></script>',
        "/last": "<h1>Last</h1>",
    }
    site = Site(
        {
            "/": LOAD,
            "/api/": text(links(*pages)),
            "/api/drawn": text(product("Drawn") + media),
            "/app.js": Reply("", headers={"Content-Type": "text/javascript", "Cache-Control": "max-age=600"}),
            "/api/late": text(product("Late")),
            "/target": product("Target"),
            "/query": echo_post,
            "/hop": redirect(f"{other.url}/data"),
            "/api/sets": Reply("<h1>Set</h1>", headers={"Set-Cookie": ["api=1; Path=/", "too=2; Path=/; HttpOnly"]}),
            "/inside": product("Inside"),
            "/api/polls": text(product("Polls")),
            "/api/priceless": text(product("Tea")),
            "/api/partly": text(product("Partly")),
            "/reviews": Reply("", 500),
            "/api/flaky": in_turn(Reply("", 500), text(product("Flaky"))),
            "*": text(""),
            **pages,
        }
    )
    site.RequestHandlerClass = type("Posting", (site.RequestHandlerClass,), {"do_POST": lambda self: self.do_GET()})
    state = tmp_path_factory.mktemp("state")
    secrets = {"auth": "me:secret", "header": "X-Key: k", "cookie": ["given=1", "old=1"], "user_agent": "tester"}
    crawler.start(site.url, state=state, render="auto", delay=0, concurrency=1, workers=1, **secrets)
    site.other, site.other_port, site.state = other, other_port, state
    site.rows = {row["url"].removeprefix(site.url): row for row in crawler.rows("pages", state=state)}
    yield site
    for each in site, other, other_port:
        each.close()


@needs_chromium
@pytest.mark.xdist_group("one crawl")
class TestAShopDrawnByScripts:
    def test_every_product_is_found(self, shop):
        names = {row["name"] for row in crawler.rows(state=shop.state)}
        assert names == {
            "Drawn",
            "Plain",
            "Late",
            "Target",
            "POST blå 1",
            "Elsewhere",
            "Inside",
            "Polls",
            "Flaky",
            "Partly",
            "Tea",
        }

    def test_a_page_is_downloaded_once_and_a_cacheable_script_once_for_all(self, shop):
        # The first product is asked for again after new cookies, to check the market, so another is counted.
        assert len(hits(shop, "/late")) == len(hits(shop, "/app.js")) == 1

    def test_an_ordinary_page_is_not_rendered(self, shop):
        assert not hits(shop, "/plain.js")

    def test_a_shell_that_names_its_product_but_no_price_is_rendered(self, shop):
        assert hits(shop, "/api/priceless")

    def test_no_image_font_media_or_frame_is_loaded(self, shop):
        assert not {"/i.png", "/v.mp4", "/f.woff", "/icon.png", "/favicon.ico"} & set(shop.paths())
        assert not any("Referer" in hit.headers for hit in hits(shop, "/frame"))

    def test_a_navigation_is_a_redirect(self, shop):
        assert (shop.rows["/moved"]["outcome"], shop.rows["/moved"]["redirect_to"]) == (
            "redirect",
            shop.url + "/target",
        )
        assert len(hits(shop, "/target")) == 1

    def test_the_pages_requests_carry_the_crawls_headers_and_cookies(self, shop):
        headers = hits(shop, "/api/drawn")[0].headers
        assert (headers["User-Agent"], headers["X-Key"], headers["Authorization"]) == (
            "tester",
            "k",
            "Basic bWU6c2VjcmV0",
        )
        assert set(headers["Cookie"].split("; ")) == {"given=1", "old=1", "page=1"}

    def test_another_host_gets_no_credentials_through_a_redirect_and_no_socket(self, shop):
        (hit,) = shop.other.log
        assert hit.path == "/data" and hit.headers["User-Agent"] == "tester"
        assert not {"Authorization", "X-Key", "Cookie"} & hit.headers.keys()

    def test_another_port_gets_no_credentials(self, shop):
        (hit,) = shop.other_port.log
        assert not {"Authorization", "X-Key", "Cookie"} & hit.headers.keys()

    def test_cookies_set_or_removed_in_the_browser_reach_the_jar(self, shop):
        sent = set(hits(shop, "/last")[0].headers["Cookie"].split("; "))
        assert sent == {"given=1", "page=1", "script=1", "api=1", "too=2"}

    def test_a_page_does_not_see_what_the_last_one_stored(self, shop):
        assert shop.rows["/reads"]["title"] == ",,."

    def test_the_pages_encoding_is_kept_to(self, shop):
        assert shop.rows["/latin"]["title"] == "blå"

    def test_a_shell_whose_data_failed_is_tried_again(self, shop):
        assert len(hits(shop, "/flaky")) == 2

    def test_a_page_that_lacks_only_some_data_is_kept_with_a_remark(self, shop):
        assert "/reviews failed: HTTP 500" in "".join(url_report.lines(why(shop.url + "/partly", state=shop.state)))


@needs_chromium
def test_always_waits_for_the_selector_over_tls_and_a_recrawl_asks_afresh(serve, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    page = "<p>Plain words.</p>" * 200 + app('setTimeout(() => load("/data"), 1000)')
    answers = in_turn(Reply(page, headers={"ETag": '"1"'}), Reply("", 404))  # so no second browser
    site = serve({"/": answers, "/data": text(product("Tea") + '<i class="ready"></i>')}, tls=tls)
    options = {"render": "always", "wait_for": ".ready", "cacert": tmp_path / "ca.pem", "delay": 0, "workers": 1}
    crawler.start(site.url, state=tmp_path / "state", **options)
    assert [row["name"] for row in crawler.rows(state=tmp_path / "state")] == ["Tea"]
    with pytest.raises(CrawlError, match="404"):
        crawler.recrawl(state=tmp_path / "state")
    assert "If-None-Match" not in hits(site, "/")[1].headers


@needs_chromium
def test_a_hung_page_costs_one_retry_and_its_requests_use_the_proxy(serve, tmp_path):
    behind = serve({}).url  # which has none of these pages
    routes = {"/": in_turn(app("while (true) {}"), LOAD), "/api/": text(product("Tea"))}
    proxy = serve({behind + path: route for path, route in routes.items()})
    crawler.start(behind, state=tmp_path, render="auto", proxy=proxy.url, timeout=4, retries=9, delay=0, workers=1)
    assert [row["name"] for row in crawler.rows(state=tmp_path)] == ["Tea"]
    assert len(hits(proxy, behind + "/")) >= 2


def browsers(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"--user-data-dir={folder}/" in (process / "cmdline").read_text(errors="replace"):
                found.append(int(process.name))
    return found


@needs_chromium
def test_no_browser_or_profile_outlives_a_crash_a_stop_or_a_kill(crawl, serve):
    may_answer = threading.Event()
    site = serve({"/": LOAD, "/api/": lambda request: may_answer.wait(60) and text(product("Tea"))})
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        crawl.env["TMPDIR"] = folder
        process = crawl.spawn("start", site.url, *FAST, *RENDER, "--workers", 1, "--retries", 0)
        wait_for(lambda: hits(site, "/api/"), 60)
        for pid in browsers(folder):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        wait_for(lambda: len(hits(site, "/api/")) == 2, 60)
        process.signal_group(signal.SIGINT)
        assert process.wait(60) == 130
        assert not browsers(folder) and not os.listdir(folder)
        assert "Error" not in process.output()

        process = crawl.spawn("resume")
        wait_for(lambda: len(hits(site, "/api/")) == 3, 60)
        assert browsers(folder)
        process.signal_group(signal.SIGKILL)
        wait_for(lambda: not process.family() and not browsers(folder) and not os.listdir(folder))

        may_answer.set()
        crawl.run("resume")
        assert not browsers(folder) and not os.listdir(folder)
    assert crawl.names() == ["Tea"]


def test_a_crawl_that_meets_shells_suggests_render_and_never_imports_playwright(crawl, serve):
    crawl.env["PYTHONPROFILEIMPORTTIME"] = "1"
    output = crawl.start(serve({"/": LOAD}).url)
    assert "--render auto" in output
    assert "crawler.worker.visit" in output and "playwright" not in output


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"browser": "/nowhere/chromium"}, "no program /nowhere/chromium.*apt-get install chromium"),
        ({"browser": "false"}, "does not run.*apt-get install chromium"),
        ({"wait_for": "div[["}, "--wait-for.*not a CSS selector"),
    ],
)
def test_what_cannot_render_is_refused_before_the_state_is_made(options, words, serve, tmp_path):
    pytest.importorskip("playwright")
    with pytest.raises(crawler.UsageError, match=words):
        crawler.start(serve({}).url, state=tmp_path / "state", render="auto", **options)
    assert not (tmp_path / "state").exists()


def test_a_missing_extra_is_named(monkeypatch, serve, tmp_path):
    monkeypatch.setattr(chromium, "find_spec", lambda name: None)
    with pytest.raises(crawler.UsageError, match=r"pip install '\.\[browser\]'"):
        crawler.start(serve({}).url, state=tmp_path, render="always")


@needs_chromium
def test_a_browser_that_cannot_have_its_sandbox_is_refused_with_the_way_out(tmp_path, monkeypatch):
    program = tmp_path / "chromium"
    program.write_text('#!/bin/sh\n[ "$1" = --version ] || { echo "FATAL: No usable sandbox!" >&2; exit 1; }\n')
    program.chmod(0o755)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(UsageError, match="--no-sandbox"):
        chromium.check_installed(Settings(browser=str(program)))
    chromium.check_installed(Settings(browser=str(program), no_sandbox=True))
