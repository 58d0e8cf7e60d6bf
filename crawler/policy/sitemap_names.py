"""What a sitemap's name says of its pages."""

import re

_OF_PRODUCTS = re.compile(r"produ[ck]ts?+(?![-_]?(?:cat|tag|brand|attr|ship))|produit|prodott", re.IGNORECASE)


def is_of_products(url: str) -> bool:
    """Is this a sitemap of product pages, and not one of their categories or tags?"""
    return bool(_OF_PRODUCTS.search(url, url.index("/", 8)))
