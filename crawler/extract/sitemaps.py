"""Reads sitemaps as they are written. XML parsers reject sloppy ones or, worse, mend them wrongly."""

import html
import re
from collections.abc import Callable
from contextlib import suppress

from w3lib.encoding import html_to_unicode

from crawler import urls
from crawler.model.links import KIND_CODES, Links

MAX_ENTRIES = 500_000

_ROOT = re.compile(r"<((?:[\w.-]+:)?)(urlset|sitemapindex)[\s>/]", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TEXT_LINE = re.compile(r"(?:^|(?<=\r))[ \t]*+(https?://[^\r\n]+)", re.MULTILINE)
_FEED = re.compile(r"<(?:rss|feed)[\s>]")
_FEED_LINK = re.compile(
    r"""<link(?:>\s*+(?:<!\[CDATA\[([^<]*?)\]\]>|([^<]*)<)|(?![^<>]*rel=.(?!alternate))[^<>]*href=["']([^"'<>]*))"""
)
_SITEMAP_NAME = re.compile(r"sitemap[^/?]{,200}\.xml(?:\.gz)?(?:\?|$)", re.IGNORECASE)
_UNPUBLISHED = re.compile(
    r"""^[^.]*$ | ^[\d.]+$                                       # localhost, or an IP address
      | \.(?:local|localhost|internal|lan)$ | (?:^|\.)example\.(?:com|org|net)$
      | (?:^|[.-])(?:staging|stage|dev|test|preview|preprod|uat)\d*[.-].*\.  # staging.shop.com, but not test.com
    """,
    re.VERBOSE,
)


def opens_as_sitemap(body: bytes) -> bool:
    """Scripts that write a sitemap often send it as HTML."""
    return bool(_ROOT.search(body[:1024].decode("latin-1")))


def read_sitemap(
    url: str, body: bytes, content_type: str = "", is_in_scope: Callable[[str], bool] = lambda _: True
) -> Links | None:
    """Returns its pages, or an index's sitemaps. None if this is no sitemap."""
    if (found := _entries(html_to_unicode(content_type, body, url=url)[1])) is None:
        return None
    hrefs, is_index = found
    targets = []
    for href in dict.fromkeys(filter(None, map(str.strip, hrefs[:MAX_ENTRIES]))):
        with suppress(ValueError):
            if target := urls.join(url, href):
                targets.append(target)
    if _is_for_another_copy(url, targets, is_in_scope):
        targets = [urls.origin(url) + urls.split(target)[2] for target in targets]
    links = Links()
    for target in dict.fromkeys(urls.as_linked(target, url) for target in targets):
        # Some sites list their other sitemaps as if they were pages.
        if is_index or (".xml" in target and _SITEMAP_NAME.search(target)):
            links.add(urls.sitemap_id(target), KIND_CODES["sitemap"], target)
        else:
            links.add(urls.url_id(target), KIND_CODES["page"], target)
    return links


def _is_for_another_copy(url: str, targets: list[str], is_in_scope: Callable[[str], bool]) -> bool:
    """Says whether a live site's sitemap was made on a test copy, or the reverse, so that its paths are this site's.

    Another public host may be a sister shop, whose paths would each cost a request in vain.
    """
    hosts = {urls.host_name(target) for target in targets}
    if len(hosts) != 1 or not is_in_scope(url) or any(map(is_in_scope, targets)):
        return False
    return bool(_UNPUBLISHED.search(hosts.pop()) or _UNPUBLISHED.search(urls.host_name(url)))


def _entries(text: str) -> tuple[list[str], bool] | None:
    """Returns the addresses as they are written, and whether this is an index."""
    markup = _COMMENT.sub("", text)
    if root := _ROOT.search(markup, 0, 8192):
        # Only the root's own prefix counts: <image:loc> is not a page.
        location = re.compile(
            rf"<{re.escape(root[1])}loc(?:\s[^<>]*)?>\s*+(?:<!\[CDATA\[([^<]*?)\]\]>\s*|([^<]*))<", re.IGNORECASE
        )
        hrefs = [literal or _unescaped(escaped) for literal, escaped in location.findall(markup)]
    elif _FEED.search(markup, 0, 1024):
        hrefs = [literal or _unescaped(rss or atom) for literal, rss, atom in _FEED_LINK.findall(markup)]
    elif text.lstrip().startswith("<") or not (hrefs := _TEXT_LINE.findall(text)):
        return None
    return hrefs, bool(root and root[2].lower() == "sitemapindex")


def _unescaped(text: str) -> str:
    """Only XML's own entities: in a URL with a bare ampersand, &region= is not an ®."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
