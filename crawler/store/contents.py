"""What all runs share: URLs by id, and blobs, which are named by their content and so stored once."""

from collections.abc import Iterable, Mapping

from crawler.store.database import Database


def add_urls(database: Database, urls: Mapping[int, str], respell: bool = False) -> None:
    database.insert("urls", ["id", "url"], list(urls.items()), replace_on=["id"] if respell else ())


def urls_by_id(database: Database, ids: Iterable[int]) -> dict[int, str]:
    wanted = list(ids)
    return dict(database.query("SELECT id, url FROM urls WHERE id IN (?)", wanted)) if wanted else {}


def add_blobs(database: Database, blobs: Mapping[int, bytes]) -> None:
    database.insert("blobs", ["id", "data"], list(blobs.items()))


def blobs_by_id(database: Database, ids: Iterable[int]) -> dict[int, bytes]:
    wanted = list(ids)
    return dict(database.query("SELECT id, data FROM blobs WHERE id IN (?)", wanted)) if wanted else {}
