"""States that releases made must open, resume and export for ever. Never make one of these files again.

format-1.db.gz is from version 1.0.0: a finished run of `shop(week=1)`, then a run of `shop(week=2)` that was killed
with two requests in flight. The shop is reached through a proxy on loopback, so that its address has no port.
"""

import gzip
from pathlib import Path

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


def test_format_1_opens_resumes_and_exports(crawl, serve):
    (crawl.folder / "state").mkdir()
    stored = gzip.decompress(Path(__file__).with_name("format-1.db.gz").read_bytes())
    (crawl.folder / "state/crawl.db").write_bytes(stored)
    proxy = serve(shop(week=2))
    crawl.env["http_proxy"] = proxy.url

    def prices():
        return [(row["name"], row["price"], row["category"], row["origin"]) for row in crawl.table()]

    assert crawl.json("status").items() >= {"state": "paused", "run": 2}.items()
    assert prices() == [(name, f"{n}.00", "Tea", "Assam") for n, name in enumerate("ABCD", 1)]
    crawl.run("resume")
    assert f"{SHOP}/" not in proxy.paths()
    assert [row[:2] for row in prices()] == [("A", "1.00"), ("B", "2.50"), ("D", "4.00"), ("E", "5.00")]
    changes = {(row["change"], row["name"]) for row in crawl.table("changes") if row["change"] != "content"}
    assert changes == {("price", "B"), ("removed", "C"), ("new", "E")}
    assert [row["url"] for row in crawl.table("broken")] == [f"{SHOP}/gone"]
    assert crawl.json("inspect", f"{SHOP}/C", "--stored", "--run", 1)["products"][0]["price"] == "3.00"
