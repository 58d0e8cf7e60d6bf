"""States that releases made must open, resume and export for ever. Never make one of these files again.

Format 1 is from version 1.0.0, format 2 from 1.1.0, and format 3 from 2.0.0. format-N.db.gz has a finished run of
`shop(week=1)`, then a run of `shop(week=2)` that was killed with two requests in flight. The shop is reached through a
proxy on loopback, so that its address has no port. The -feed files have a finished --catalogue run of the simulated
WooCommerce shop. The -joint files have two weeks of joint_shops.py, in which the release took one shop's product for
another's.
"""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import crawler
from crawler.store import migrations, schema
from crawler.store.sqlite import Sqlite
from tests.released import joint_shops
from tests.support import feeds
from tests.support.site import Reply, json_ld, links, product

SHOP = "http://shop.test"
TRAIL = json_ld({"@type": "BreadcrumbList", "itemListElement": [{"position": 1, "name": "Tea"}]})


def shop(week):
    def priced(name, price):
        def answer(request):
            if "store=oslo" not in request.headers.get("Cookie", ""):
                return Reply("no store chosen", 400)
            tag = f'"{price}"'
            page = product(name, price) + TRAIL + "<i>Assam</i>"
            return Reply(status=304) if request.headers["If-None-Match"] == tag else Reply(page, headers={"ETag": tag})

        return answer

    prices = {"A": "1.00", "B": "2.00", "C": "3.00", "D": "4.00"}
    if week == 2:
        prices = {"A": "1.00", "B": "2.50", "D": "4.00", "E": "5.00"}
    home = Reply(links(*(f"/{name}" for name in prices), "/gone"), headers={"Set-Cookie": "store=oslo"})
    return {f"{SHOP}/": home} | {f"{SHOP}/{name}": priced(name, price) for name, price in prices.items()}


def unpack(name, folder):
    folder.mkdir(exist_ok=True)
    (folder / "crawl.db").write_bytes(gzip.decompress(Path(__file__).with_name(f"{name}.db.gz").read_bytes()))


def restore(name, number, state, folder):
    """Copies a released state's rows into the tables of its format, in either database."""
    unpack(name, folder)
    with (
        closing(sqlite3.connect(folder / "crawl.db")) as source,
        closing(schema._connect(state, create=True)) as target,
        target.transaction(),
    ):
        for step in range(1, number + 1):
            migrations.apply(target, step)
        for table in target.tables() - {"format"}:
            rows = source.execute(f"SELECT * FROM {table}")
            target.insert(table, [column[0] for column in rows.description], rows.fetchall())


@pytest.mark.parametrize("number", [1, 2])
def test_products_that_a_release_tied_across_shops_are_parted(web, state, tmp_path, monkeypatch, number):
    def changes():
        rows = crawler.rows("changes", state=state)
        return sorted((row["change"], row["name"]) for row in rows if row["change"] != "content")

    restore(f"format-{number}-joint", number, state, tmp_path / "released")
    assert changes() == [("new", "Candle"), ("removed", "Sofa")]
    assert [point.price for point in crawler.history("S-9", state=state)[0].runs] == ["4.00"]
    monkeypatch.setattr("crawler.store.postgres.database.Postgres.now", Sqlite.now)
    joint_shops.serve(web, week=3)
    assert crawler.recrawl(state=state).products == 3
    assert list(crawler.rows("changes", state=state, everything=True)) == []


@pytest.mark.parametrize("number", [2, 3])
def test_a_feeds_catalogue_opens_and_has_a_next_week(web, number):
    unpack(f"format-{number}-feed", Path(web.state))
    teas = feeds.WooCommerce(SHOP)
    web.serve(teas.routes)
    assert feeds.prices(web) == teas.truth()
    teas.prices[3][1] = "77.00"
    feeds.next_week(web)
    assert feeds.prices(web) == teas.truth()
    changes = [(row["change"], row["new"]) for row in crawler.rows("changes", state=web.state) if row["sku"]]
    assert changes == [("price", "77.00")]


@pytest.mark.parametrize("number", [1, 2, 3])
def test_each_format_opens_resumes_and_exports(crawl, serve, number):
    unpack(f"format-{number}", crawl.folder / "state")
    proxy = serve(shop(week=2))
    crawl.env["http_proxy"] = proxy.url

    def prices():
        return [(row["name"], row["price"], row["category"], row["origin"]) for row in crawl.table()]

    assert crawl.json("status").items() >= {"state": "paused", "run": 2}.items()
    assert prices() == [(name, f"{n}.00", "Tea", "Assam") for n, name in enumerate("ABCD", 1)]
    crawl.resume()
    assert f"{SHOP}/" not in proxy.paths()
    assert [row[:2] for row in prices()] == [("A", "1.00"), ("B", "2.50"), ("D", "4.00"), ("E", "5.00")]
    changes = {(row["change"], row["name"]) for row in crawl.table("changes") if row["change"] != "content"}
    assert changes == {("price", "B"), ("removed", "C"), ("new", "E")}
    assert [row["url"] for row in crawl.table("broken")] == [f"{SHOP}/gone"]
    assert crawl.json("inspect", f"{SHOP}/C", "--stored", "--run", 1)["products"][0]["price"] == "3.00"
