"""Values from the user's own selectors and hooks, brought into the form that all products have."""

import re
from collections.abc import Mapping
from decimal import Decimal

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from crawler.errors import UsageError
from crawler.extract.document import Document
from crawler.model.products import DERIVED_COLUMNS, PRODUCT_FIELDS, Product
from crawler.products import amounts
from crawler.products.facts import LONGEST_TEXT, Facts, category_path, facts, plain_facts
from crawler.products.nodes import UNSEEN, price_text, shown_text
from crawler.text import clean

_PRICES = ("price", "regular_price", "unit_price")
_ATTRIBUTE = re.compile(r"(?<!\\)@\s*([\w:.-]+)\s*$")


def from_user_values(row: Mapping[str, object]) -> Product:
    """A value that makes no sense for its column becomes empty. Unknown keys become columns of their own."""
    texts = {clean(str(name), 200): _as_text(str(name), value) for name, value in row.items()}
    known = plain_facts({name: texts.pop(name, None) for name in PRODUCT_FIELDS})
    if (sign := known.pop("sign", None)) and (code := facts({"currency": sign})):
        known |= code
    extra = {name: clean(text or "", LONGEST_TEXT) or None for name, text in texts.items()}
    return Product(**known, extra=extra)


def check_selectors(selectors: dict[str, str]) -> None:
    """Raises UsageError for a --field that cannot work."""
    for name, selector in selectors.items():
        if name in (*DERIVED_COLUMNS, "source"):
            advice = "Select the levels as category." if name.startswith("category") else "Choose another name."
            raise UsageError(f"--field {name}: the crawler fills that column itself. {advice}")
        try:
            LexborHTMLParser("<p>").css(_parts(selector)[0] or "@")
        except (SelectolaxError, UnicodeError):
            raise UsageError(f"--field {name}: {selector!r} is not a CSS selector, such as .price or a@href.") from None


def select(document: Document, selectors: dict[str, str]) -> tuple[Facts, dict[str, str | None]]:
    """What the selectors find for the product's own columns, and for the user's."""
    texts = {name: _selected(document, name, selector) for name, selector in selectors.items()}
    known = plain_facts({name: texts.pop(name, None) for name in PRODUCT_FIELDS})
    return known, {name: clean(text or "", LONGEST_TEXT) or None for name, text in texts.items()}


def _parts(selector: str) -> tuple[str, str | None]:
    found = _ATTRIBUTE.search(selector)
    return (selector[: found.start()].strip(), found[1].lower()) if found else (selector, None)


def _selected(document: Document, name: str, selector: str) -> str | None:
    css, attribute = _parts(selector)
    nodes = {node.mem_id: node for node in document.tree.css(css)[:50]}.values()
    found = (
        node.attributes.get(attribute or "content") if attribute or node.tag == "meta" else _text(node, name)
        for node in nodes
    )
    texts = [text.strip() for text in found if text and text.strip()]
    if name == "category" and len(texts) > 1:
        return category_path(texts)
    if texts and name in _PRICES and not attribute:
        return amounts.for_machines(texts[0])
    return texts[0] if texts else None


def _text(node: LexborNode, name: str) -> str:
    if node.tag in UNSEEN:  # such as the title, which counts when it is asked for by name
        return node.text()
    return price_text(node) if name in _PRICES else shown_text(node)


def _as_text(name: str, value: object) -> str | None:
    if isinstance(value, list | tuple):
        parts = [str(part) for part in value if part is not None]
        return category_path(parts) if name == "category" else ", ".join(parts)
    if name in _PRICES and isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return f"{Decimal(str(value)):f}" if Decimal(str(value)).is_finite() and 0 < value < 10**12 else None
    return None if value is None else str(value).strip()
