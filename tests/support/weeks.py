"""A site that is crawled week after week, through the library."""

import zlib

import crawler
from tests.support.site import Reply, json_ld


def offer(name, price="10.00", sku=None, currency="EUR", availability="InStock"):
    """A product's markup, with an identifier only if one is given."""
    terms = {"price": price, "priceCurrency": currency, "availability": f"https://schema.org/{availability}"}
    data = {"@context": "https://schema.org", "@type": "Product", "name": name, "offers": {"@type": "Offer", **terms}}
    return json_ld(data | ({"sku": sku} if sku else {}))


def tagged(html):
    """A route that answers 304 to whoever has this HTML."""
    tag = f'"{zlib.crc32(html.encode())}"'
    return lambda request: (
        Reply(status=304) if request.headers.get("If-None-Match") == tag else Reply(html, headers={"ETag": tag})
    )


class Weeks:
    def __init__(self, site, state, **options):
        self.site, self.state = site, state
        crawler.start(site.url, state=state, delay=0, workers=1, retries=0, **options)

    def next(self, routes=None, **options):
        """Changes those routes and crawls again."""
        self.site.routes |= routes or {}
        self.site.log.clear()
        return crawler.recrawl(state=self.state, **options)

    def rows(self, table="products", **options):
        return list(crawler.rows(table, state=self.state, **options))

    def prices(self, **options):
        return {row["name"]: row["price"] for row in self.rows(**options)}

    def changes(self, **options):
        """Of products: the kind, name, old and new value."""
        rows = [row for row in self.rows("changes", **options) if row["change"] != "content"]
        return sorted((row["change"], row["name"], row["old"], row["new"]) for row in rows)

    def validated(self):
        """The paths that the last run asked for with a validator."""
        return sorted(hit.path for hit in self.site.log if hit.headers.keys() & {"If-None-Match", "If-Modified-Since"})
