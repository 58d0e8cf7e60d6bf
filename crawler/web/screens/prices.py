"""My prices: the user's price beside each rival's."""

from flask import Blueprint, render_template

from crawler.api.project.screens import browsing, list_terms
from crawler.web import tables
from crawler.web.pages import Answer, attachment, wanted_file
from crawler.web.workspace import has_list, project, rivals, shops

screen = Blueprint("prices", __name__)


@screen.get("/prices")
def show() -> Answer:
    wanted = tables.selection("position", "shop", "brand", "category")
    if file := wanted_file():
        return attachment(browsing.download(project(), "prices", wanted, file), "my-prices", file)
    page = browsing.page(project(), "prices", wanted, tables.cursor())
    offers = browsing.rivals_prices(project(), [row["item"] for row in page.rows])
    on_page = {shop for _, shop in offers}
    any_position = tables.selection("shop", "brand", "category")
    return render_template(
        "screens/prices.html",
        page=page,
        offers=offers,
        rivals=rivals(),
        unread=[shop.name for shop in shops() if shop.role == "rival" and shop.checked_at is None],
        columns=[name for name in rivals() if name in on_page],
        doubts=list_terms.doubts(project()),
        has_list=has_list(),
        counts=browsing.positions(project(), any_position),
        brands=browsing.choices(project(), "prices", "brand"),
        categories=browsing.choices(project(), "prices", "category"),
    )
