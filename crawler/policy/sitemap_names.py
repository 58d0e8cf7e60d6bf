"""What a sitemap's name says of its pages."""

import re

_OF_PRODUCTS = re.compile(r"produ[ck]ts?+(?![-_]?(?:cat|tag|brand|attr|ship))|produit|prodott", re.IGNORECASE)
_OF_OTHER_PAGES = re.compile(
    r"(?<![a-z])(?:cat|categor(?:y|ies)|collections?|tags?|taxonomies|brands?|authors?|users|blogs?|news|static"
    r"|(?:post|page)s?(?=-sitemap|[-_]?\d*\.xml))(?![a-z])",
    re.IGNORECASE,
)


def is_of_products(url: str) -> bool:
    """Is this a sitemap of product pages, and not one of their categories or tags?"""
    return bool(_OF_PRODUCTS.search(url, url.index("/", 8)))


def is_of_other_pages(url: str) -> bool:
    """Is it named for posts, tags or the like? A name that says nothing, such as sitemap-2.xml, is not."""
    return not is_of_products(url) and bool(_OF_OTHER_PAGES.search(url.rpartition("/")[2]))
