from decimal import Decimal

from crawler.catalogue.identity import Evidence
from crawler.catalogue.lessons import Lessons
from crawler.model.products import UNSURE_PRICE, Candidate, Observation, Product

PRICE, BANNER = 1, 2  # slots


def page(number, price, source="page", doubt=None, template=7, banner="50", **more):
    """Its own price is its number, and a banner shows another amount."""
    row = Product(name=f"Tea {number}", price=price, source=source, doubt=doubt)
    candidates = [Candidate(banner, None, BANNER, 0.5), Candidate(str(number), "EUR", PRICE, 0.4)]
    observation = Observation("page", [row], template=template, candidates=candidates, **more)
    return Evidence(observation, number, f"http://shop.test/{number}")


def taught(pages, tile_prices=None):
    lessons = Lessons()
    for each in pages:
        lessons.learn([each], tile_prices or {})
    return lessons


def outcome(lessons, evidence):
    row = lessons.applied(evidence).observation.rows[0]
    return row.price, row.doubt


MARKED = [page(n, str(n), "json-ld", banner=str(100 + n)) for n in (1, 2, 3)]


def test_a_slot_that_agrees_with_the_markup_elsewhere_is_trusted():
    lessons = taught(MARKED)
    assert outcome(lessons, page(9, None)) == ("9", None)
    assert outcome(lessons, page(9, "50")) == ("9", None)
    assert outcome(lessons, page(9, "9", doubt=UNSURE_PRICE)) == ("9", None)


def test_a_lesson_needs_several_pages_and_holds_for_their_template_alone():
    assert outcome(taught(MARKED[:2]), page(9, None)) == (None, None)
    assert outcome(taught(MARKED), page(9, "50", template=8)) == ("50", None)


def test_listings_teach_as_markup_does():
    pages = [page(n, None, banner=str(100 + n)) for n in (1, 2, 3)]
    assert outcome(taught(pages, {n: {Decimal(n)} for n in (1, 2, 3)}), pages[0]) == ("1", None)


def test_a_price_from_markup_or_a_selector_is_never_replaced():
    for source in "json-ld", "page; field: price":
        assert outcome(taught(MARKED), page(9, "50", source)) == ("50", None)


def test_an_amount_that_is_the_same_on_every_page_is_no_price():
    pages = [page(n, "50") for n in range(1, 6)]
    assert outcome(taught(pages), pages[0]) == ("1", UNSURE_PRICE)


def test_a_shop_with_one_price_keeps_it():
    pages = [page(n, "50") for n in range(1, 6)]
    for each in pages:
        del each.observation.candidates[1]
    assert outcome(taught(pages), pages[0]) == ("50", None)


def test_a_page_of_a_template_that_yields_products_is_a_product_page():
    unsure = page(9, None, is_tentative=True)
    assert not taught([*MARKED, unsure]).applied(unsure).observation.is_tentative
    assert taught([MARKED[0], unsure]).applied(unsure) is None
    assert Lessons().applied(unsure) is None
