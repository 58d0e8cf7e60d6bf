"""Finding a match by hand: in the shops' products, or by the address of its page."""

from dataclasses import replace

from flask import Blueprint, render_template, request

from crawler.api.project.screens import browsing, product_pages, reviewing
from crawler.errors import UsageError
from crawler.notices import Notice
from crawler.web import formats, tables
from crawler.web.pages import REFUSED, Answer, back, onward, tell
from crawler.web.workspace import is_practice, launcher, project, rivals

screen = Blueprint("find_match", __name__)

_MOST_WORDS = 4
_ON_A_PAGE = 20


@screen.get("/prices/<id:item>/find")
def show(item: int, error: Notice | None = None) -> str:
    mine = product_pages.own_product(project(), item).row
    wanted = tables.selection("shop")
    if "q" not in request.args:
        wanted = replace(wanted, search=_first_search(item, formats.title(mine)))
    return render_template(
        "screens/find_match.html",
        mine=mine,
        search=wanted.search,
        page=browsing.page(project(), "rivals-products", wanted, tables.cursor(), _ON_A_PAGE),
        rivals=rivals(),
        error=error,
    )


@screen.post("/prices/<id:item>/find")
def by_address(item: int) -> Answer:
    url, variant = request.form.get("url", "").strip(), request.form.get("variant", "").strip()
    try:
        is_known = project().answer(item, url, True, variant=variant or None)
    except UsageError as error:
        return show(item, error.notice), REFUSED
    if is_known:
        tell("Saved as the same product.")
    else:
        tell("Saved. That page is new to crawl, and will be read in the next check.")
        if not is_practice():
            reviewing.watch_new_pages(project())
            launcher().start_due()
    return onward("own_product.show", item=item)


@screen.post("/prices/<id:item>/forget-page")
def forget_page(item: int) -> Answer:
    reviewing.forget_page(project(), item, request.form.get("page", ""))
    tell("That page is no longer watched.")
    return back()


def _first_search(item: int, name: str) -> str:
    """Returns as many of the name's first words as still find something that is not matched with it already."""
    words = name.split()[:_MOST_WORDS]
    for length in range(len(words), 1, -1):
        search = " ".join(words[:length])
        found = browsing.page(project(), "rivals-products", browsing.Selection(search=search), size=_ON_A_PAGE)
        if any(row["item"] != item for row in found.rows):
            return search
    return " ".join(words[:1])
