"""Small product pages, and what the reader makes of them."""

import json

from crawler.extract.document import Document
from crawler.products.reader import find_products

URL = "http://shop.test/p"
CART = "<button>Add to cart</button>"


def read(html, url=URL, **selectors):
    return find_products(Document(url, html.encode(), "charset=utf-8"), selectors)


def values(html, *names, url=URL):
    """Those fields of each product, or just the one."""
    rows = [tuple(getattr(product, name) for name in names) for product in read(html, url)]
    return [row[0] for row in rows] if len(names) == 1 else rows


def script(data):
    return f'<script type="application/ld+json">{data if isinstance(data, str) else json.dumps(data)}</script>'


def offer(price="40.00", **more):
    return {"@type": "Offer", "price": price, "priceCurrency": "EUR"} | more


def kettle(**more):
    return {"@type": "Product", "name": "Kettle", "sku": "K-100", "offers": offer()} | more


def scope(kind):
    return f'itemscope itemtype="https://schema.org/{kind}"'


def shown(html, lang="en", before=""):
    return f'<html lang="{lang}"><title>Kettle | Shop</title><body>{before}<main><h1>Kettle</h1>{html}{CART}</main>'


def tiles(count=6):
    tile = '<div class="tile"><a href="/p/{0}"><img src="/{0}.jpg">Pot {0}</a><p class="price">€{0}9.00</p>{1}</div>'
    return "".join(tile.format(number, CART) for number in range(1, count + 1))
