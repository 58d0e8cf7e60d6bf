"""Tells apart the shops of one host, by their feeds or else by their start pages' links.

A shop at the top is named for its host, and one in a folder such as "shop.example/tea/".
"""

from collections.abc import Collection, Iterable, Mapping

from crawler import urls
from crawler.catalogue.identity import Evidence
from crawler.catalogue.markets import market_of, split
from crawler.model.products import FeedProgress


def name(start_page: str, feed_root: str) -> str:
    """Returns the name of the shop whose start page shows a feed: the folder that holds them both.

    /tea/about and /tea/wp-json/ are a shop in /tea/, but /shop/ and /wp-json/ are one at the top.
    """
    start, root = _path(start_page), urls.key(feed_root).partition("?")[0]
    folders = (start[: end + 1] for end, letter in enumerate(start) if letter == "/")
    deepest = max((folder for folder in folders if root.startswith(folder)), key=len, default="")
    return deepest if deepest.count("/") > 1 else urls.site(start_page)


def host(shop: str) -> str:
    return shop.partition("/")[0]


def neighbour(shop: str, start_page: str) -> str | None:
    """Returns the folder within a shop's own that a start page without its feed lies in, as /coffee/ does in /."""
    own, path = _folder(shop), _path(start_page)
    if not path.startswith(own) or path == own:
        return None
    return own + path.removeprefix(own).partition("/")[0] + "/"


def own_folder(start_page: str, linked: Iterable[str], start_urls: Collection[str]) -> str | None:
    """Returns the folder of a shop without a feed, if another start URL lies outside it at the same host.

    A shop's start page keeps to its folder, but for one link at most. A category's has the menu of the shop around it.
    """
    start, site = _path(start_page), urls.site(start_page)
    paths = {_path(url) for url in linked if urls.site(url) == site} - {start}
    for folder in (start[: end + 1] for end, letter in enumerate(start) if letter == "/" and end > len(site)):
        inside = sum(path.startswith(folder) for path in paths)
        if not inside or len(paths) - inside > 1:
            return None
        if {_path(url).startswith(folder) for url in start_urls if urls.site(url) == site} == {True, False}:
            is_market = not split(f"https://{folder}")[1].partition("/")[2]
            return None if is_market else folder
    return None


def folder_of(folders: Collection[str], url: str) -> str | None:
    """Returns the deepest of these folders that a URL lies in."""
    path = _path(url) if folders else ""
    return max((each for each in folders if path.startswith(each)), key=len, default=None)


def with_feed(feeds: Mapping[str, FeedProgress], url: str) -> str | None:
    """Returns the name of the shop that a URL belongs to, if it is one of these."""
    path = _path(url)
    shop = max((each for each in feeds if path.startswith(_folder(each))), key=len, default=None)
    if shop is None:
        # A shop that was entered at /en-gb/ has its other markets outside that folder.
        at_host = (each for each in sorted(feeds) if host(each) == host(path))
        return next((each for each in at_host if market_of(f"https://{each}")), None)
    return None if path.startswith(tuple(feeds[shop].get("neighbours", ()))) else shop


def divide(feeds: Mapping[str, FeedProgress], folders: Collection[str], group: list[Evidence]) -> list[list[Evidence]]:
    """Parts a group by shop: a trade shop in /trade/ may have its parent's ids, names and codes, at other prices.

    The feeds of /de/ and /fr/ are one shop's, in two markets.
    """
    if not (feeds or folders) or len(group) < 2:
        return [group] if group else []
    by_shop: dict[str | None, list[Evidence]] = {}
    for each in group:
        shop = with_feed(feeds, each.page)
        is_apart = shop and _shares_its_host(feeds, shop) and not market_of(f"https://{shop}")
        folder = folder_of(folders, each.canonical or each.page)
        by_shop.setdefault(folder or (shop if is_apart else None), []).append(each)
    return list(by_shop.values())


def _shares_its_host(feeds: Mapping[str, FeedProgress], shop: str) -> bool:
    others = (each for each in feeds if each != shop and not market_of(f"https://{each}"))
    return bool(feeds[shop].get("neighbours")) or host(shop) in map(host, others)


def _folder(shop: str) -> str:
    return shop if "/" in shop else f"{shop}/"


def _path(url: str) -> str:
    return urls.key(url).partition("?")[0].rstrip("/") + "/"
