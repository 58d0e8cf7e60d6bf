"""One visitor, one market: links that switch the currency, the tax or the language."""

from itertools import count

import pytest

import crawler
from tests.engine.test_catalogue import tiles
from tests.support.simulator import SHOP
from tests.support.site import Reply, links, product, redirect

SIZE = 20
OTHER = "http://other.test"
EURO, NET, DOLLAR = ("125.00", "EUR"), ("100.00", "EUR"), ("140.00", "USD")
PACES = {"one at a time": {"delay": 1}, "overlapping": {}}


class Shop:
    """Five listings in a chain. `switches` maps a query parameter or a path to the market that it chooses."""

    def __init__(self, switches, menu, keeps="cookie", back=False, first_menu=0, suffix=""):
        self.switches, self.menu, self.keeps, self.back = switches, menu, keeps, back
        self.first_menu, self.suffix = first_menu, suffix
        self.sessions, self.fresh, self.on_every_page = {"mine-0123456789": EURO}, count(10**15), False

    def __call__(self, request):
        cookies = dict(pair.split("=") for pair in request.headers.get("Cookie", "a=b").split("; "))
        path, _, query = request.path.partition("?")
        chosen = next((self.switches[each] for each in [path, *query.split("&")] if each in self.switches), None)
        market, headers = self.remember(cookies, chosen)
        if chosen and self.back:
            return redirect(path if query else "/", **headers)
        return Reply(self.page(path, market), headers=headers)

    def remember(self, cookies, chosen):
        if self.keeps == "address":
            return chosen or EURO, {}
        if self.keeps == "cookie":
            kept = tuple(cookies["m"].split("|")) if "m" in cookies else EURO
            return chosen or kept, {"Set-Cookie": f"m={'|'.join(chosen)}; Path=/"} if chosen else {}
        key = cookies["s"] if cookies.get("s") in self.sessions else str(next(self.fresh))
        self.sessions[key] = chosen or self.sessions.get(key, EURO)
        return self.sessions[key], {} if key == cookies.get("s") else {"Set-Cookie": f"s={key}; Path=/"}

    def page(self, path, market):
        if path.startswith("/goods/"):
            offer = {"@type": "Offer", "price": market[0], "priceCurrency": market[1]}
            return product(f"P{path[7:]}", offers=offer) + (links(*self.menu) if self.on_every_page else "")
        number = int(path[6:]) if path.startswith("/list/") else 0
        goods = [f"/goods/{4 * number + k}{self.suffix}" for k in range(4)]
        menu = self.menu if number >= self.first_menu else []
        return f"<h1>List {number}</h1>" + links(*menu, *goods, f"/list/{min(number + 1, 4)}")


def prices(web):
    rows = crawler.rows(state=web.state)
    return [(row["price"], row["currency"]) for row in rows if row["url"].startswith(SHOP)]


@pytest.mark.parametrize("pace", PACES.values(), ids=PACES)
@pytest.mark.parametrize("first_menu", [0, 2], ids=["before any product", "later"])
@pytest.mark.parametrize("back", [False, True], ids=["page", "redirect"])
@pytest.mark.parametrize("keeps", ["cookie", "server"])
@pytest.mark.parametrize(("switch", "link"), [("x=2", "/?x=2"), ("/trade", "/trade")])
def test_a_link_of_any_name_changes_no_price(web, switch, link, keeps, back, first_menu, pace):
    shop = Shop({switch: NET}, [link], keeps, back, first_menu)
    status = web.crawl({"*": shop}, order="breadth", **pace)
    assert (status.state, prices(web)) == ("finished", [EURO] * SIZE)
    assert max(web.paths().count(f"/goods/{n}") for n in range(1, SIZE)) <= 2
    assert len(web.paths()) <= 26 + (12 if keeps == "cookie" else 30)


@pytest.mark.parametrize("pace", PACES.values(), ids=PACES)
@pytest.mark.parametrize("keeps", ["cookie", "server", "address"])
def test_a_switch_on_every_page_is_learnt_once(web, keeps, pace):
    shop = Shop({"money=1": EURO, "money=2": DOLLAR}, ["?money=1", "?money=2"], keeps)
    shop.on_every_page = True
    web.crawl({"*": shop}, **pace)
    assert prices(web) == [EURO] * SIZE
    assert sum("money=2" in path for path in web.paths()) <= 6


@pytest.mark.parametrize("keeps", ["cookie", "server"])
def test_a_second_link_that_switches_back_does_not_hide_the_first(web, keeps):
    shop = Shop({"/tax/off": NET, "/tax/on": EURO}, [], keeps, back=True)
    late = links("/tax/off", "/goods/100", "/goods/101", "/tax/on")
    web.crawl({"*": shop, "/list/4": late}, order="breadth")
    assert prices(web) == [EURO] * 18


@pytest.mark.parametrize("keeps", ["cookie", "server", "address"])
@pytest.mark.parametrize("pair", ["currency=USD", "___store=us"])
def test_products_that_are_linked_only_in_another_market_are_read_in_ours(web, pair, keeps):
    web.crawl({"*": Shop({pair: DOLLAR}, [], keeps, suffix=f"?{pair}")})
    assert prices(web) == [EURO] * SIZE and not any(pair in path for path in web.paths())


def test_such_links_need_no_known_name_if_they_set_a_cookie(web):
    web.crawl({"*": Shop({"m=2": DOLLAR}, [], suffix="?m=2")}, delay=1)
    assert prices(web) == [EURO] * SIZE


def test_a_product_that_exists_only_with_its_parameter_is_read_as_linked(web):
    web.crawl({"/": links("/a?currency=EUR"), "/a?currency=EUR": product("A")})
    assert web.names() == ["A"]


@pytest.mark.parametrize("keeps", ["cookie", "server"])
def test_the_market_of_the_start_url_is_the_one_kept(web, keeps):
    web.crawl({"*": Shop({"x=1": EURO, "x=2": DOLLAR}, ["/?x=1", "/?x=2"], keeps, first_menu=2)}, "/?x=2")
    assert prices(web) == [DOLLAR] * SIZE


@pytest.mark.parametrize("first_menu", [0, 2])
def test_the_users_own_cookie_is_put_back(web, first_menu):
    web.crawl({"*": Shop({"x=1": EURO}, ["/?x=1"], first_menu=first_menu)}, cookie="m=140.00|USD", order="breadth")
    assert prices(web) == [DOLLAR] * SIZE


def test_a_login_that_a_link_has_switched_stops_the_crawl_and_keeps_no_wrong_row(web):
    shop = Shop({"x=2": DOLLAR}, ["/?x=2"], "server", first_menu=2)
    with pytest.raises(crawler.CrawlError, match=r"x=2 switched .* your own session"):
        web.crawl({"*": shop}, cookie="s=mine-0123456789")
    assert DOLLAR not in prices(web)
    shop.sessions["mine-0123456789"] = EURO
    web.resume()
    crawler.recrawl(state=web.state)
    assert prices(web) == [EURO] * SIZE and web.paths().count("/?x=2") == 1


@pytest.mark.parametrize("first_menu", [0, 2])
def test_a_login_that_changes_with_every_answer_outlives_a_switch(web, first_menu):
    shop, turn = Shop({"x=2": DOLLAR}, ["/?x=2"], first_menu=first_menu), [0]

    def for_members(request):
        if f"id={turn[0]}" not in request.headers.get("Cookie", "").split("; "):
            return Reply("", 401)
        turn[0] += 1
        reply = shop(request)
        reply.headers["Set-Cookie"] = [f"id={turn[0]}; Path=/", *reply.headers.values()]
        return reply

    status = web.crawl({"*": for_members}, cookie="id=0", delay=1, order="breadth")
    assert (prices(web), status.failed) == ([EURO] * SIZE, 0)


@pytest.mark.parametrize("keeps", ["cookie", "server"])
def test_a_stop_after_every_request_changes_nothing(web, keeps):
    web.stop_when = lambda: True
    status = web.crawl({"*": Shop({"x=2": NET}, ["/?x=2"], keeps, first_menu=2)})
    while status.state != "finished":
        web.time += 1
        status = crawler.resume(state=web.state)
    assert prices(web) == [EURO] * SIZE


def test_a_run_at_its_limit_has_its_last_check(web):
    web.crawl({"*": Shop({"/trade": NET}, ["/trade"], "server", first_menu=1)}, max_pages=14, order="breadth")
    assert set(prices(web)) == {EURO}


@pytest.mark.parametrize("changes", [1, 1000], ids=["once", "with every request"])
def test_a_price_that_the_shop_changes_blames_no_link(web, changes):
    shop, cents = Shop({}, ["?sort=1", "?sort=2", "?view=1"], "server", first_menu=1), count()

    def first(request):
        return Reply(product("P0", f"{10 + min(changes, next(cents))}.00"), headers=shop(request).headers)

    status = web.crawl({"*": shop, "/goods/0": first}, delay=1)
    assert status.products == SIZE and not any(
        "another currency" in (row["reason"] or "") for row in web.pages().values()
    )
    assert len(web.paths()) <= 80


def test_a_session_without_a_switch_costs_few_requests(web):
    status = web.crawl({"*": Shop({}, ["?sort=1", "?sort=2", "?sort=3"], "server")}, delay=1)
    assert len(web.paths()) - status.fetched <= 5


def test_pages_in_another_language_are_read_apart_from_the_session(web):
    def site(request):
        is_german = request.path.startswith("/de/") or "lang=de" in request.headers.get("Cookie", "")
        headers = {"Set-Cookie": "lang=de; Path=/"} if request.path.startswith("/de/") else {}
        number = int(request.path.rpartition("/")[2])
        body = links(f"/de/{number}", f"/p/{min(number + 1, 9)}")
        name = f"{'Ding' if is_german else 'Thing'} {number}"
        body += "" if headers else product(name)
        return Reply(f'<html lang="{"de" if is_german else "en"}">{name}{body}', headers=headers)

    web.crawl({"*": site}, "/p/0", delay=1, order="breadth")
    assert web.names() == [f"Thing {n}" for n in range(10)]
    assert sum(row["outcome"] == "ok" for row in web.pages().values()) == 20 and len(web.paths()) <= 28


def test_a_session_that_runs_out_blames_no_link(web):
    shop = Shop({"x=2": DOLLAR}, ["?page=2"], "server", first_menu=2)

    def forgetful(request):
        if web.paths()[-1:] == ["/list/2?page=2"] and web.paths().count("/list/2?page=2") == 1:
            shop.sessions.update(dict.fromkeys(shop.sessions, EURO))
        return shop(request)

    web.crawl({"*": forgetful}, "/?x=2", delay=1)
    assert prices(web) == [DOLLAR] * SIZE
    assert web.pages()["/list/2?page=2"]["outcome"] == "ok"


def test_a_switch_after_the_last_product_does_not_reach_the_next_run(web):
    shop = Shop({"/trade": NET}, [], "server")
    web.crawl({"*": shop, "/list/4": links("/end"), "/end": links("/trade")}, delay=1)
    crawler.recrawl(state=web.state, products_only=True)
    assert prices(web) == [EURO] * 16


@pytest.mark.parametrize("pair", ["setCurrencyId=2", "currency_id=2", "vat=0", "show_tax=excl", "inclVAT=false"])
def test_a_usual_switch_never_reaches_a_login(web, pair):
    web.crawl({"*": Shop({pair: NET}, [f"/?{pair}"], "server")}, cookie="s=mine-0123456789", order="breadth")
    assert prices(web) == [EURO] * SIZE
    assert f"/?{pair}" not in web.paths()


def test_tax_stays_on_where_the_first_product_bears_none(web):
    shop = Shop({"vat=0": NET}, ["/?vat=0"], first_menu=2)
    web.crawl({"*": shop, "/goods/0": product("Book", EURO[0])}, delay=1, order="breadth")
    assert prices(web) == [EURO] * SIZE


def test_a_category_is_no_switch_for_being_named_tax(web):
    web.crawl({"/": links("/?tax=1"), "/?tax=1": links("/a"), "/a": product("A")})
    assert web.names() == ["A"]


def test_a_listing_that_switches_without_a_sign_is_found(web):
    shop = Shop({"/trade": NET}, [], "server")

    def trade(request):
        shop(request)
        return tiles([f"/goods/{number}" for number in range(8, 12)]) + links("/list/3")

    web.crawl({"*": shop, "/list/2": links("/trade"), "/trade": trade}, delay=1)
    assert prices(web) == [EURO] * SIZE


def test_another_shops_start_url_does_not_choose_the_currency(web):
    web.serve({"*": Shop({"currency=USD": DOLLAR}, [], suffix="?currency=USD")})
    web.serve({"*": product("Mug")}, OTHER)
    web.start([SHOP, f"{OTHER}/?currency=USD"])
    assert prices(web) == [EURO] * SIZE


def test_a_cookie_for_another_shop_is_no_login_here(web, tmp_path):
    cookies = tmp_path / "cookies.txt"
    cookies.write_text("# Netscape HTTP Cookie File\nother.test\tFALSE\t/\tFALSE\t0\ts\tmine-0123456789\n")
    web.serve({"*": Shop({"/trade": NET}, ["/trade"], "server")})
    web.serve({"*": product("Mug")}, OTHER)
    web.start([SHOP, OTHER], cookie_file=str(cookies), order="breadth", delay=1)
    assert prices(web) == [EURO] * SIZE


class LabelledShop(Shop):
    """Its pages say whether a price has tax in it."""

    def page(self, path, market):
        label = f'<p class="price">€{market[0]} {"excl." if market == NET else "incl."} VAT</p>'
        return super().page(path, market) + (label if path.startswith("/goods/") else "")


@pytest.mark.parametrize("pace", PACES.values(), ids=PACES)
@pytest.mark.parametrize("keeps", ["cookie", "server"])
@pytest.mark.parametrize("first_menu", [0, 2], ids=["before any label", "later"])
def test_a_label_shows_a_switch_that_the_first_product_does_not(web, first_menu, keeps, pace):
    shop = LabelledShop({"/trade": NET}, ["/trade"], keeps, first_menu=first_menu)
    web.crawl({"*": shop, "/goods/0": product("Book", EURO[0])}, order="breadth", **pace)
    assert prices(web) == [EURO] * SIZE


def test_and_one_that_is_undone_before_the_next_check(web):
    shop = LabelledShop({"/trade": NET, "/retail": EURO}, [], "server")
    late = links("/trade", "/goods/100", "/goods/101", "/retail")
    web.crawl({"*": shop, "/list/4": late}, order="breadth", delay=1)
    assert prices(web) == [EURO] * 18


def test_a_shop_that_labels_its_products_in_both_ways_costs_one_check(web):
    net = {f"/goods/{n}": product(f"P{n}", NET[0]) + '<p class="price">€100.00 excl. VAT</p>' for n in (5, 9, 13)}
    status = web.crawl({"*": LabelledShop({}, [], "server")} | net, delay=1, order="breadth")
    assert status.products == SIZE and len(web.paths()) - status.fetched <= 2  # one is at the end of any run
