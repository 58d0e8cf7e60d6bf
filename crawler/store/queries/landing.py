"""What is stored of the page that a URL ends at, after its redirects."""

from typing import Literal, NamedTuple

from crawler.policy.retry import MAX_REDIRECTS
from crawler.store.database import Database
from crawler.store.queries.listings import url_of


class Landing(NamedTuple):
    url: str
    status: int
    fetched_at: int
    blob: bytes


def landing(database: Database, run: int, url_id: int, blob: Literal["body", "fragments"]) -> Landing | None:
    """None unless the page was read, and has such a blob."""
    sql = f"""SELECT state, redirect_to, {url_of("url_id")}, status, fetched_at,
        (SELECT data FROM blobs WHERE blobs.id = {blob}) FROM pages WHERE run = ? AND url_id = ?"""
    for _ in range(MAX_REDIRECTS + 1):
        if not (rows := database.query(sql, run, url_id)):
            break
        state, url_id, *values = rows[0]
        if state != "redirect":
            return Landing(*values) if state == "ok" and values[-1] else None
    return None
