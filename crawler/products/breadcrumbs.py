"""The category path: a trail of breadcrumbs, less the home page and the product itself."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawler import urls
from crawler.extract.document import Document
from crawler.products.facts import category_levels, category_path, likeness, line
from crawler.products.nodes import shown_text
from crawler.products.sources.items import Item, children, text, types

_HOME = re.compile(
    r"home(?: ?page)?|start(?:seite|side|sida|pagina)?|hjem|hem|forside[n]?|etusivu|accueil|inicio|início|portada"
    r"|página inicial|pagina iniziale|strona główna|úvod|domů|domov|főoldal|acasă|ana ?sayfa|αρχική|главная|головна"
    r"|начало|首页|首頁|ホーム|トップ|홈|trang chủ|beranda|الرئيسية",
    re.IGNORECASE,
)
_NO_LEVEL = re.compile(
    r"\W*|(?:you are here|sie sind hier|du er her|(?:go )?back(?: to .*)?|zurück|retour)\W*", re.IGNORECASE
)
# An icon font draws these names as arrows.
_ARROW = re.compile(r"(?:chevron|(?:keyboard_)?arrow|navigate)_[a-z_]+")
_FRONT_PAGE = re.compile(r"/(?:[a-z]{2}[-_][a-zA-Z]{2}/?)?(?:(?:index|default|home)\.\w{3,4})?")
_TRAILS = (
    ':is([class*="readcrumb" i], [id*="readcrumb" i], [aria-label*="readcrumb" i], .crumbs, [data-testid*="crumb"],'
    ' [data-hook="breadcrumbs"])'
)
_MOST_LEVELS = 12


class Crumb(NamedTuple):
    name: str
    href: str | None


def in_markup(items: list[Item]) -> list[Crumb] | None:
    """None if the markup has no trail; an empty one says that there is no category."""
    singles = []
    for item in items:
        kinds = types(item)
        if "breadcrumb" in kinds:
            singles.append(Crumb(text(item, "title", "name") or "", text(item, "url")))
        for trail in [item] if "breadcrumblist" in kinds else children(item, "breadcrumb"):
            if "itemlistelement" in trail:
                return list(map(_crumb, sorted(children(trail, "itemlistelement"), key=_position)[:_MOST_LEVELS]))
    return singles[:_MOST_LEVELS] or None


def on_page(document: Document) -> list[Crumb] | None:
    for trail in document.tree.css(_TRAILS)[:10]:
        is_wrapper = trail.css_first("form, main") or (trail.css_first("h1") and len(shown_text(trail)) > 400)
        if trail.tag not in ("html", "body") and not is_wrapper:
            steps = _shown(trail)
            crumbs = [crumb for crumb in steps if not _NO_LEVEL.fullmatch(crumb.name)]
            if len(steps) > 1 and 0 < len(crumbs) <= _MOST_LEVELS:
                return crumbs
    return None


def category(crumbs: list[Crumb], names: list[str], document: Document) -> str | None:
    """`names` are what the product is called on this page."""
    crumbs = [Crumb(name, crumb.href) for crumb in crumbs if (name := line(crumb.name, 300))]
    if crumbs and _is_home(crumbs[0], document):
        del crumbs[0]
    if crumbs and _is_product(crumbs[-1], names, document):
        del crumbs[-1]
    return category_path([crumb.name for crumb in crumbs])


def _position(element: Item) -> int:
    position = text(element, "position") or ""
    return int(position) if position.isdecimal() and len(position) < 5 else 0


def _crumb(element: Item) -> Crumb:
    name = text(element, "name") or next((text(each, "name") for each in children(element, "item")), None)
    return Crumb(name or "", text(element, "item", "url", inner=("@id", "url")))


def _shown(trail: LexborNode) -> list[Crumb]:
    steps = trail.css("li")
    if steps and (top := steps[0].parent):
        steps = [step for step in top.iter() if step.tag == "li"]  # not those of a step's drop-down menu
    steps = [step.css_first("a") or step for step in steps] or trail.css("a")
    if not steps:
        return [Crumb(name.strip(), None) for name in category_levels(shown_text(trail))]
    return [Crumb(_ARROW.sub("", shown_text(step)).strip(" >/›»|"), step.attributes.get("href")) for step in steps[:50]]


def _is_home(crumb: Crumb, document: Document) -> bool:
    url = document.absolute(crumb.href) if crumb.href and crumb.href[0] != "#" else None
    path = urls.split(url)[2] if url else ""
    language = path.strip("/")
    is_language_root = len(language) == 2 and urls.split(document.url)[2].startswith(f"/{language}/")
    host = urls.site(document.url).replace("-", "")
    is_the_shop = crumb.name in document.meta.get("og:site_name", ()) or re.sub(r"[ -]", "", crumb.name.lower()) in (
        host,
        host.partition(".")[0],
    )
    return bool(is_the_shop or _HOME.fullmatch(crumb.name) or _FRONT_PAGE.fullmatch(path) or is_language_root)


def _is_product(crumb: Crumb, names: list[str], document: Document) -> bool:
    if crumb.name in names or crumb.name.lower() in ("product details", "details"):
        return True
    if crumb.href and crumb.href[0] != "#" and (url := document.absolute(crumb.href)):
        is_here = urls.key(url) in (urls.key(document.url), urls.key(document.url.partition("?")[0]))
        return is_here or any(likeness(crumb.name, name) == 1 for name in names)
    cut = crumb.name.rstrip(".… ")
    is_cut = cut != crumb.name
    return any((is_cut and name.startswith(cut)) or likeness(crumb.name, name) > 0.7 for name in names)
