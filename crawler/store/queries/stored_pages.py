"""The read-only query for a sample of the product pages that a run has stored."""

from collections.abc import Iterator

from crawler.store import contents
from crawler.store.database import Database
from crawler.store.queries.listings import url_of


def product_pages(database: Database, run: int, most: int) -> Iterator[tuple[str, bytes]]:
    """Yields each page's URL and packed HTML. An id is a hash of the URL, so the lowest are a fair sample."""
    sql = f"""SELECT {url_of("url_id")}, body FROM pages
        WHERE run = ? AND state = 'ok' AND body IS NOT NULL AND products IS NOT NULL ORDER BY url_id LIMIT ?"""
    for url, body in database.query(sql, run, most):
        yield url, contents.blobs_by_id(database, [body])[body]
