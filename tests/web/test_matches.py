import re


def pair(screen):
    return screen.tree.css_first(".verdict form").attributes["action"]


def waiting(app):
    return len(list(app.project.rows("likely")))


def said_by_user(app):
    return [row["url"] for row in app.project.rows("offers") if row["matched_by"] == "user"]


def test_yes_no_and_undo(full_app):
    first, before = full_app.get("/matches"), waiting(full_app)
    second = first.press("Yes")
    assert pair(second) != pair(first) and len(said_by_user(full_app)) == 1
    third = second.press("No")
    assert waiting(full_app) == before - 2 and len(said_by_user(full_app)) == 1

    assert pair(again := third.press("Undo")) == pair(second)
    assert pair(again := again.press("Undo")) == pair(first)
    assert waiting(full_app) == before and not said_by_user(full_app) and "Undo" not in again.text


def test_skipping_leads_through_every_pair_and_answering_to_the_end(full_app):
    first = full_app.get("/matches")
    screen, asked = first, {pair(first)}
    while screen.tree.css("[data-key=s]"):
        screen = screen.follow("Skip")
        asked.add(pair(screen))
    assert len(asked) == waiting(full_app)
    screen = full_app.get("/matches")
    while screen.tree.css(".verdict"):
        screen = screen.press("No")
    assert "Nothing to answer" in screen.text


def test_a_sure_match_is_rejected_and_taken_back(full_app):
    product = full_app.get("/matches/sure").follow("Brook electric kettle")
    shops = product.texts(".rows .product small")
    after = product.press("Not the same")
    assert after.texts(".rows .product small") == shops[1:]
    assert after.press("Take back").texts(".rows .product small") == shops


def test_undo_brings_back_the_yes_that_another_has_replaced(full_app):
    full_app.get("/prices/1/find?q=wok&shop=Northside Kitchen").press("This is it")
    [wok] = said_by_user(full_app)
    screen = full_app.get("/prices/1/find?q=knife&shop=Northside Kitchen").press("This is it")
    assert screen.url == "/prices/1" and said_by_user(full_app) != [wok]
    screen.press("Undo")
    assert said_by_user(full_app) == [wok]


def test_the_search_begins_with_the_products_name_and_goes_beyond_its_matches(full_app):
    screen = full_app.get("/prices/4/find")  # Cast iron teapot 800 ml
    names = screen.texts(".product a")
    assert all(re.search("cast iron", name, re.I) for name in names)
    assert 0 < screen.texts(".pill").count("Matched") < len(names)


def test_a_pasted_address_is_matched_or_watched(full_app):
    known = min(row["url"] for row in full_app.project.rows("not-carried"))
    form = full_app.get("/prices/1/find")
    assert "You said so" in form.press("Match this page", url=known).text and not full_app.started

    refused = form.press("Match this page", url="no address")
    assert "is not a web address" in refused.text and refused.value("url") == "no address"

    watched = form.press("Match this page", url="https://west.example/kettle")
    assert "west.example/kettle" in watched.text and len(full_app.started) == 1
    assert "west.example" not in watched.press("Take back").text
    assert "west.example" not in full_app.get("/shops").text
