"""The pages that --keep-html stored."""

import zlib
from typing import NamedTuple

from crawler import urls
from crawler.store.database import Database
from crawler.store.queries.listings import url_of

_MOST_HOPS = 20


class KeptPage(NamedTuple):
    url: str
    body: bytes  # UTF-8, whatever the page declares
    fetched_at: int | None


def find(database: Database, run: int, url: str) -> KeptPage | None:
    """The page at that address, or where it redirected."""
    sql = f"""SELECT {url_of("url_id")}, (SELECT data FROM blobs WHERE blobs.id = body), fetched_at, redirect_to
        FROM pages WHERE run = ? AND url_id = ?"""
    url_id = urls.url_id(url)
    for _ in range(_MOST_HOPS):
        if not (rows := database.query(sql, run, url_id)):
            break
        address, data, fetched_at, url_id = rows[0]
        if data is not None:
            return KeptPage(address, zlib.decompress(data), fetched_at)
        if url_id is None:
            break
    return None
