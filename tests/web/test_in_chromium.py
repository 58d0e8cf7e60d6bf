"""Each screen's main action in a real browser, and what axe finds there. No request may leave the app."""

import csv
import shutil
import threading
from contextlib import contextmanager
from importlib.resources import files

import pytest
from werkzeug.serving import make_server

from tests.support.app import App
from tests.support.browser import needs_chromium
from tests.support.site import links, product

pytestmark = [needs_chromium, pytest.mark.xdist_group("app")]

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
SCREENS = [
    "/", "/news/drop", "/prices", "/prices/1", "/prices/1/find", "/products", "/products/1", "/changes", "/matches",
    "/matches/sure", "/list", "/shops", "/shops/add", "/shops/4", "/shops/1/options", "/shops/1/columns",
    "/shops/1/remove", "/alerts",
]  # fmt: skip
SERIOUS_FAULTS = """async (rules) => {
    const found = await axe.run({resultTypes: ["violations"], ...(rules && {runOnly: rules})});
    return found.violations.filter(each => ["serious", "critical"].includes(each.impact))
        .map(each => `${each.id} at ${each.nodes[0].target}`);
}"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@contextmanager
def opened(browser, folder):
    server = make_server("127.0.0.1", 0, None, threaded=True)
    app, origin, faults = App(folder, server.port), f"http://127.0.0.1:{server.port}", []
    server.app = app.flask
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    context = browser.new_context(base_url=origin)
    context.route(lambda url: not url.startswith(f"{origin}/"), lambda route: route.abort())
    page = context.new_page()
    page.set_default_timeout(60_000)
    page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.goto(f"/?token={app.flask.config['TOKEN']}")
    page.project = app.project
    try:
        yield page
    finally:
        context.close()
        server.shutdown()
    assert faults == []


@pytest.fixture
def page(browser, tmp_path):
    """The app of an empty project."""
    with opened(browser, tmp_path / "project") as page:
        yield page


def serious_faults(page):
    """Returns what axe finds on a desktop in light colours, and then on a phone in dark ones."""
    page.wait_for_load_state()
    page.evaluate(files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8"))
    found = page.evaluate(SERIOUS_FAULTS, None)
    page.set_viewport_size({"width": 360, "height": 800})
    page.emulate_media(color_scheme="dark")
    found += page.evaluate(SERIOUS_FAULTS, ["color-contrast", "scrollable-region-focusable"])
    if page.evaluate("document.documentElement.scrollWidth") > 360:
        found.append("too wide")
    page.set_viewport_size({"width": 1280, "height": 720})
    page.emulate_media(color_scheme="light")
    return found


def press(page, label):
    page.get_by_role("button", name=label).first.click()


def test_a_first_visit_from_an_address_to_the_catalogue(page, serve):
    may_answer = threading.Event()
    routes = {"/": links("/a", "/b"), "/a": product("Kettle"), "/b": lambda _: may_answer.wait(60) and product("Pan")}
    page.keyboard.type(serve(routes).url + "\n")
    page.get_by_text("Time to read").wait_for()
    assert serious_faults(page) == []
    press(page, "Read the shop")
    page.locator("#check li", has_text="Kettle").wait_for()
    assert serious_faults(page) == []

    press(page, "Stop")
    page.get_by_role("button", name="Resume").first.wait_for()  # or the last page might end the crawl first
    may_answer.set()
    press(page, "Resume")
    page.get_by_text("The catalogue is in").wait_for()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert [row["name"] for row in csv.DictReader(file)] == ["Kettle", "Pan"]


def test_a_list_is_dropped_corrected_and_confirmed(page):
    page.goto("/list")
    content = b"Name,Price,Trade\nKettle,50.00,30.00\n"
    page.set_input_files("[type=file]", {"name": "prices.csv", "mimeType": "text/csv", "buffer": content})
    page.select_option("#column-price", label="Trade")
    page.get_by_role("cell", name="30.00").wait_for()
    assert serious_faults(page) == []
    press(page, "Use this product")
    page.wait_for_url("/prices")
    assert [row["price"] for row in page.project.rows()] == ["30.00"]


def test_matches_are_answered_by_keys(page):
    def after(key):
        with page.expect_navigation():
            page.keyboard.press(key)
        return page.inner_text(".pair"), int(page.inner_text(".tabs .count"))

    page.goto("/practice/matches")
    pair, waiting = page.inner_text(".pair"), int(page.inner_text(".tabs .count"))
    assert after("y")[1] == waiting - 1 and after("n")[1] == waiting - 2
    assert after("u")[1] == waiting - 1 and after("U") == (pair, waiting)
    assert after("s")[0] != pair


def test_from_the_week_to_a_product_and_through_the_tables(page):
    page.get_by_role("link", name="Look around").click()
    page.locator(".tile", has_text="Undercut").click()
    page.wait_for_url("**position=undercut")
    page.select_option("#filter-brand", "Mirra")
    page.wait_for_url("**brand=Mirra**")
    assert set(page.locator("tbody .pill").all_inner_texts()) == {"Undercut"}
    page.locator("tbody a").first.click()
    assert page.locator(".chart .mine path").first.bounding_box()["width"] > 500

    page.click("#to-products")
    page.wait_for_url("**/products")
    page.keyboard.type("/wok\n")
    page.wait_for_url("**q=wok**")
    assert {"wok" in name for name in page.locator(".product a").all_inner_texts()} == {True}

    page.click("#to-changes")
    page.select_option("#filter-kind", "drop")
    page.wait_for_url("**kind=drop**")
    assert set(page.locator("tbody .pill").all_inner_texts()) == {"Price drop"}


def test_options_and_alerts_are_saved(page):
    page.goto("/practice/shops/1/options")
    page.get_by_label("Check it").select_option(label="Every day")
    press(page, "Save")
    page.get_by_text("Every day").wait_for()

    pytest.importorskip("apprise")
    page.goto("/alerts")
    page.get_by_text("Add your phone").click()
    page.get_by_label("Topic").fill("prices-1")
    page.keyboard.press("Enter")
    page.get_by_text("never shown again").wait_for()
    assert page.project.alerts().addresses == ["ntfys://prices-1"]


def test_axe_finds_nothing_serious_and_a_phone_is_wide_enough(page):
    faults = {}
    for url in ["/", "/prices", "/nowhere", *(f"/practice{path}" for path in SCREENS)]:
        page.goto(url)
        page.evaluate("document.querySelectorAll('tbody tr:nth-child(n + 6)').forEach(row => row.remove())")  # quicker
        if found := serious_faults(page):
            faults[url] = found
    assert faults == {}
    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert [fault.split()[0] for fault in serious_faults(page)] == ["button-name"]
