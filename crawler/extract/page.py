"""What a page says of itself, apart from its links and products."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from crawler.extract.document import Document
from crawler.extract.links import PageLinks
from crawler.text import clean

_AGENT = re.compile(r"(?:^|,)\s*+(?!max-|unavailable_after)([a-z][\w-]*+)\s*+:", re.IGNORECASE)


def is_indexable(document: Document, headers: Mapping[str, str]) -> bool:
    """Says whether the page is open to search engines. Http puts a semicolon between several X-Robots-Tag headers."""
    rules = [*document.meta.get("robots", ()), *document.meta.get("crawl", ())]
    for header in headers.get("x-robots-tag", "").split(";"):
        for_all, *named = _AGENT.split(header)  # a robot's name holds for the rules that follow it
        rules += [
            for_all,
            *(rule for agent, rule in zip(named[::2], named[1::2], strict=True) if agent.lower() == "crawl"),
        ]
    return not any(re.search(r"\bnoindex\b|(?<!:)(?<!: )\bnone\b", rule, re.IGNORECASE) for rule in rules)


def take_visible_text(document: Document) -> str:
    """Strips the tree of all that is not shown, so readers of scripts come first."""
    document.tree.strip_tags(["script", "style", "noscript", "template"])
    body = document.tree.body
    return " ".join(body.text(separator=" ").split()) if body else ""


def anchors(document: Document) -> list[str]:
    """The fragments that lead somewhere on this page."""
    tree = document.tree
    names = [node.attributes.get("id") for node in tree.css("[id]")]
    names += [node.attributes.get("name") for node in tree.css("a[name]")]
    return sorted({name for name in names if name})


def fragment_links(document: Document, page_links: PageLinks) -> list[tuple[int, str, str]]:
    """The target's id, the fragment and the text of each link to a place in a page."""
    found: dict[tuple[int, str], str] = {}
    for node in document.tree.css("[href]"):
        href = (node.attributes.get("href") or "").strip()
        fragment = unquote(href.partition("#")[2])
        if fragment and node.tag in ("a", "area") and (target := page_links.target(href)):
            found.setdefault((target[0], fragment), clean(page_links.text(node), 200))
    return [(target, fragment, text) for (target, fragment), text in found.items()]
