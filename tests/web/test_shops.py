import time
from types import SimpleNamespace

import pytest

from crawler.notices import Action, Notice
from crawler.project import shops
from tests.support.site import Reply, links, product, text


def options_of(app, name):
    with app.project.folder.opened() as database:
        return shops.named(database, name).options


def with_maker(name, maker):
    return product(name) + f"<table><tr><th>Made by</th><td>{maker}</td></tr></table>"


@pytest.fixture
def no_pause(monkeypatch):
    monkeypatch.setattr("crawler.worker.survey.time", SimpleNamespace(sleep=lambda _: None, monotonic=time.monotonic))


def test_a_shop_is_estimated_before_it_is_added(app, serve, no_pause):
    site = serve({"/": links("/products/1")})
    entries = "".join(f"<url><loc>{site.url}/products/{n}</loc></url>" for n in range(600))
    site.routes["/robots.txt"] = text(f"Sitemap: {site.url}/product-sitemap.xml")
    site.routes["/product-sitemap.xml"] = text(f"<urlset>{entries}</urlset>", "application/xml")
    estimate = app.get("/").press("Look at the shop", url=f" {site.url} ")
    assert "About 600" in estimate.text and "minutes" in estimate.text and app.project.status() == []

    assert estimate.press("Read the shop", name="north", every="86400").url == "/shops/1"
    [shop] = app.project.status()
    assert (shop.name, shop.every) == ("north", 86400) and app.started[0][-1] == "north"
    assert "You track this shop already" in app.post("/shops/add", {"url": site.url}).text


def test_a_new_shop_never_replaces_one_of_its_name(full_app):
    screen = full_app.post("/shops/add", {"url": "https://west.example/tea", "name": "pantry & pot", "start": ""})
    assert "Give this one another name" in screen.text and screen.value("name") == "pantry & pot"
    screen.press("Read the shop", name="west", category="on")
    assert options_of(full_app, "west")["category"] and "pantry" in options_of(full_app, "Pantry & Pot")["url"][0]


def test_the_own_shop_is_added_as_the_list(app, serve, no_pause):
    form = app.get("/list").follow("Use my shop")
    form.press("Look at the shop", url=serve({"/": "Home"}).url).press("Read the shop")
    assert [shop.role for shop in app.project.status()] == ["own"]


def test_a_shop_that_was_first_added_as_a_rival_becomes_the_list(app, serve):
    site = serve({"/": links("/kettle"), "/kettle": product("Kettle")})
    app.project.add(site.url, name="mine", delay=0)
    app.project.update()
    screen = app.get("/list").follow("Use my shop").press("Look at the shop", url=site.url)
    assert "mine now counts as your own shop" in screen.text
    assert [shop.role for shop in app.project.status()] == ["own"]
    assert app.get("/prices").texts(".product a") == ["Kettle"]


@pytest.mark.parametrize("typed", ["", "my shop", "file:///etc/hosts", "ftp://shop.example"])
def test_what_is_no_address_is_refused_and_kept(app, typed):
    screen = app.post("/shops/add", {"url": typed})
    assert screen.status == 422 and "address" in screen.texts("#problem")[0] and (screen.value("url") or "") == typed
    assert "Add it anyway" not in screen.text


def test_a_shop_that_wants_a_login_is_added_and_waits_for_it(app, serve, no_pause):
    screen = app.post("/shops/add", {"url": serve({"/": Reply("", 403)}).url})
    assert "the shop refuses access" in screen.text
    form = screen.press("Add it anyway")
    assert app.project.status()[0].state == "off"
    form.press("Save", cookies="session=1")
    assert app.project.status()[0].state == "new" and len(app.started) == 1


def test_saving_the_options_changes_only_what_was_changed(app):
    app.project.add("north.example", name="north", rate=3, retries=7, every="5d", cookie=["session=secret"])
    app.project.pause("north")
    before, form = options_of(app, "north"), app.get("/shops/1/options")
    assert "secret" not in form.response.text
    form.press("Save")
    [shop] = app.project.status()
    assert options_of(app, "north") == before and (shop.every, shop.state) == (5 * 86400, "off") and not app.started

    form.press("Save", pace="5", currency="chf", cookies="Cookie: a=1; b=2", urls="north.example/tea\n", category="on")
    changed = {"url": ["https://north.example/tea"], "category": True, "delay": 5, "currency": "CHF"}
    assert options_of(app, "north") == {"catalogue": True, "retries": 7, "cookie": ["a=1", "b=2"], **changed}
    app.get("/shops/1/options").press("Save", pace="1", currency="", category=None, forget_cookies="on")
    assert options_of(app, "north").keys() == {"url", "catalogue", "retries"}


@pytest.mark.parametrize(
    ("field", "typed", "cause"),
    [("currency", "EU", "is not a currency"), ("cookies", "secret", "name=value"), ("urls", "a b", "one site")],
)
def test_a_wrong_option_is_named_and_kept(app, field, typed, cause):
    app.project.add("north.example")
    screen = app.get("/shops/1/options").press("Save", **{field: typed})
    assert cause in screen.texts("#problem")[0] and screen.value(field) == typed


def test_no_form_names_a_file(app, tmp_path):
    app.project.add("north.example", name="north")
    before, file = options_of(app, "north"), tmp_path / "urls.txt"
    file.write_text("https://north.example/from-the-file")
    form = app.get("/shops/1/options")
    form.press("Save", **dict.fromkeys(["hooks", "browser", "cookie_file", "config", "input", "csv"], str(file)))
    assert form.press("Save", urls=str(file)).status == 422
    assert app.post("/shops/1/columns", {"url": str(file), "look": ""}).status == 422
    assert options_of(app, "north") == before


def test_a_shop_is_paused_removed_and_brought_back(full_app):
    def state():
        return {shop.name: shop.state for shop in full_app.project.status()}.get("Northside Kitchen")

    paused = full_app.get("/shops/1").press("Pause")
    assert state() == "off"
    paused.press("End the pause").follow("Remove").press("Remove the shop")
    assert state() is None and "Northside" not in full_app.get("/prices").text
    full_app.post("/shops/add", {"url": "northside-kitchen.example", "start": ""})
    assert state() == "finished" and "Northside" in full_app.get("/prices").text


@pytest.mark.parametrize(
    ("note", "button", "outcome"),
    [
        (Notice("finding.failed_pages", Action("resume", retry_failed=True), pages=2), "Check again", None),
        (Notice("finding.column", Action("recrawl", currency="CODE"), rows=2, column="currency"), "Set the", "Options"),
        (Notice("finding.doubt", Action("inspect", "https://a.example/"), rows=1, doubt="odd"), "Show them", "Worth a"),
        (Notice("finding.empty_columns", Action("suggest", "u", "gtin=VALUE"), columns=["gtin"]), "Point", "Correct a"),
        (Notice("finding.limit", pages=3), "Open its options", "Options"),
        (Notice("project.damaged_state", Action("project reset", "x")), "Start afresh", None),
    ],
)
def test_a_note_has_its_remedy_as_a_button(full_app, note, button, outcome):
    with full_app.project.folder.opened() as database:
        shops.change(database, shops.by_id(database, 1), notes=[note])
    screen = full_app.get("/shops/1")
    if outcome is None:
        screen.press(button)
        assert full_app.started[0][-1] == "Northside Kitchen"
    else:
        assert outcome in screen.follow(button).text


def test_the_remedy_for_a_feeds_gaps_changes_the_option_and_checks(full_app):
    note = Notice("finding.not_in_feed", Action("recrawl", unset="catalogue"), columns=["gtin"])
    with full_app.project.folder.opened() as database:
        shops.change(database, shops.by_id(database, 1), notes=[note])
    screen = full_app.get("/shops/1")
    assert "feed has no barcode" in screen.text
    screen.press("Read every page")
    assert "catalogue" not in options_of(full_app, "Northside Kitchen") and len(full_app.started) == 1


def test_a_column_is_corrected_from_one_value(app, serve):
    site = serve({"/": links("/a", "/b"), "/a": with_maker("Kettle", "Halden"), "/b": with_maker("Pan", "Orlo")})
    other = serve({}, host="127.0.0.2")
    app.project.add(site.url, name="north", delay=0, cookie=["session=1"])
    app.project.update()
    form = app.get("/shops/1/columns")
    assert "Name Kettle" in form.press("Show what is read", url=f"{site.url}/a").text
    assert "not one of north" in form.press("Show what is read", url=other.url).text and not other.log
    missing = form.press("Find it", url=f"{site.url}/a", column="brand", value="Mirra")
    assert "does not show “Mirra”" in missing.text and missing.value("value") == "Mirra"

    found = missing.press("Find it", column="", new_column="maker", value="Halden")
    assert found.texts("td b") == ["Halden", "Orlo"] and "field" not in options_of(app, "north")
    found.press("Save, and check")
    app.project.update()
    assert [row["maker"] for row in app.download("/shops/1?download=csv")] == ["Halden", "Orlo"]
    app.get("/shops/1/columns").press("Remove")
    assert "field" not in options_of(app, "north")


def test_the_options_of_a_shop_of_single_pages_do_not_have_it_crawled(full_app):
    full_app.post("/prices/1/find", {"url": "https://west.example/kettle"})
    full_app.get("/shops/5/options").press("Save", currency="EUR")
    assert [shop.role for shop in full_app.project.status() if "west" in shop.name] == ["listed"]
    assert options_of(full_app, "west.example")["currency"] == "EUR"
