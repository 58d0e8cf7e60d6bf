"""Adding a shop: its address, an estimate of the work, and the first check."""

from flask import Blueprint, render_template, request

from crawler.api.project.screens import new_shops
from crawler.errors import CrawlError
from crawler.notices import Notice
from crawler.web.pages import REFUSED, Answer, onward, tell
from crawler.web.workspace import launcher, project, refuse_in_practice, shops

screen = Blueprint("new_shop", __name__)


@screen.get("/shops/add")
def show(error: Notice | None = None, can_add: bool = False) -> str:
    return render_template("screens/new_shop.html", error=error, can_add=can_add)


@screen.post("/shops/add")
def look() -> Answer:
    """Estimates the shop. With "start" it is added and checked, and with "anyway" only added."""
    shop = None
    try:
        refuse_in_practice()
        shop = new_shops.at(project(), request.form.get("url", ""))
        if shop.tracked_as and "own" in request.args:
            project().add(name=shop.tracked_as, own=True)
            tell(f"{shop.tracked_as} now counts as your own shop, and not as a rival.")
            return onward("own_list.show")
        if shop.tracked_as:
            tell(f"You track this shop already, as {shop.tracked_as}.")
            return onward("shop.show", shop_id=_id_of(shop.tracked_as))
        if "start" in request.form:
            return _start(shop)
        if "anyway" in request.form:
            return _add_paused(shop)
        estimate = new_shops.look_at(shop)
    except CrawlError as error:
        return show(error.notice, can_add=shop is not None and not shop.tracked_as), REFUSED
    return render_template("screens/estimate.html", shop=shop, estimate=estimate, error=None)


def _start(shop: new_shops.NewShop) -> Answer:
    form = request.form
    try:
        name = form.get("name", "").strip() or shop.name
        name = new_shops.add(project(), shop.url, name, form.get("every"), "category" in form, "own" in request.args)
    except CrawlError as error:
        return render_template("screens/estimate.html", shop=shop, estimate=None, error=error.notice), REFUSED
    launcher().start([name])
    return onward("shop.show", shop_id=_id_of(name))


def _add_paused(shop: new_shops.NewShop) -> Answer:
    """A shop that did not answer may need a login first."""
    name = new_shops.add(project(), shop.url, shop.name, None, False, "own" in request.args)
    project().pause(name)
    tell(f"{name} is added, and paused until you have saved its options.")
    return onward("shop_options.show", shop_id=_id_of(name), resume=1)


def _id_of(name: str) -> int:
    return next(shop.id for shop in shops() if shop.name == name)
