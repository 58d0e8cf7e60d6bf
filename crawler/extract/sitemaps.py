"""Reads sitemaps as they are written. XML parsers reject sloppy ones or, worse, mend them wrongly."""

import html
import re
from contextlib import suppress

from crawler import urls
from crawler.extract.encoding import decode
from crawler.model import KIND_CODES, Links

MAX_ENTRIES = 500_000

_ROOT = re.compile(r"<((?:[\w.-]+:)?)(urlset|sitemapindex)[\s>/]", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TEXT_LINE = re.compile(r"^[ \t]*(https?://[^\r\n]+)", re.MULTILINE)


def read_sitemap(url: str, body: bytes, content_type: str = "") -> Links | None:
    """Its pages, or an index's sitemaps. None if this is no sitemap."""
    text = decode(body, content_type)[0]
    if root := _ROOT.search(text, 0, 8192):
        # Only the root's own prefix counts: <image:loc> is not a page.
        location = re.compile(
            rf"<{re.escape(root[1])}loc(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[([^<]*?)\]\]>\s*|([^<]*))<", re.IGNORECASE
        )
        hrefs = [
            literal or _ENTITY.sub(lambda entity: html.unescape(entity[0]), escaped)
            for literal, escaped in location.findall(_COMMENT.sub("", text))
        ]
    elif text.lstrip().startswith("<") or not (hrefs := _TEXT_LINE.findall(text)):
        return None
    code = KIND_CODES["sitemap" if root and root[2].lower() == "sitemapindex" else "page"]
    links = Links()
    for href in dict.fromkeys(filter(None, map(str.strip, hrefs[:MAX_ENTRIES]))):
        with suppress(ValueError):
            if target := urls.join(url, href):
                target = urls.spelt_like(urls.without_tracking(target), url)[: urls.MAX_LENGTH + 1]
                links.add(urls.sitemap_id(target) if code else urls.url_id(target), code, target)
    return links
