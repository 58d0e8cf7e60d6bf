"""Tells a page that scripts have yet to draw from one that is merely short."""

import re

from selectolax.lexbor import LexborNode

from crawler.extract.document import Document

_SHORT = 200  # characters, menus and footers aside
_SHORT_AROUND_AN_APP = 1500
_PLACEHOLDER = 40

_RUNNABLE = re.compile(r"\s*(?:$|module|(?:text|application)/(?:x-)?(?:java|ecma)script)", re.IGNORECASE)
_MEASURES = re.compile(
    r"analytics|gtag|googletagmanager|matomo|piwik|_paq|plausible|fbevents|hotjar|clarity\.ms|cloudflareinsights"
    r"|\b(?:track(?:er|ing)?|stats|pixel|beacon)\.js",
    re.IGNORECASE,
)
_DRAWS = re.compile(
    r"innerHTML|insertAdjacent|document\.write|\.append|textContent|innerText|\bfetch\(|XMLHttpRequest"
    r"|\blocation(?:\.href)?\s*=[^=]|\blocation\.(?:replace|assign|reload)\("
)
_WAITING = re.compile(r"\b(?:loading|javascript|please wait)\b|\{\{", re.IGNORECASE)
_SAYS_IT_IS_EMPTY = re.compile(
    r"""\b(?: no | 0 | keine | aucun | pas\ de | no\ (?:hay|se\ (?:han\ )?encontr\w+) | nenhum | nessun | geen
        | ingen | inga | brak | нет )
        \ (?:\w+\ )?(?: produ[ckit]|prodott|items?\b|r[eé]sult|risult|ergebniss|arti[ckg]|varer|товар )
    | \b(?: nothing\ (?:was\ )?found | not\ found | is\ (?:currently\ )?empty | ist\ leer
        | est\ vide | está\ vací )""",
    re.IGNORECASE | re.VERBOSE,
)
_CONTAINERS = ":is(div, section, ul, tbody, span, p, h1)[id]"
_FOR_CONTENT = re.compile(r"^(?:product|price|catalog|grid|listing|results|items)", re.IGNORECASE)
_FOR_NOTICES = re.compile(r"alert|noti[cf]|message|modal|toast|overlay|cart|cookie|error", re.IGNORECASE)
_APP_ROOTS = (
    "#app, #root, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #app-root, #main, #content, app-root,"
    " router-view, main, [role=main], [data-reactroot], [ng-view], [ui-view]"
)
_HIDING = frozenset({"hidden", "v-if", "v-else", "v-show", "v-cloak", "ng-if", "ng-show", "x-show", "x-cloak"})
_FRAME = frozenset({"script", "style", "noscript", "template", "svg", "header", "nav", "footer", "aside", "dialog"})


def is_shell(document: Document) -> bool:
    """Is the page empty until its scripts have run? Leaves the tree as it is."""
    tree = document.tree
    if tree.body is None or len(text := _text(tree.body, _SHORT_AROUND_AN_APP)) >= _SHORT_AROUND_AN_APP:
        return False
    scripts = [script for script in tree.tags("script") if _may_draw(script)]
    if not scripts:
        return False
    if any(_is_vacant(root) and _is_placeholder(_text(root, _PLACEHOLDER)) for root in tree.css(_APP_ROOTS)):
        return True
    if len(text) >= _SHORT:
        return False
    if not text or _WAITING.search(text) or (_is_placeholder(text) and not tree.css_first("h1, a[href]")):
        return True
    if _SAYS_IT_IS_EMPTY.search(text):
        return False
    drawing = "".join(code for script in scripts if _DRAWS.search(code := script.text()))
    vacant = (node for node in tree.css(_CONTAINERS)[:200] if _is_vacant(node, 1) and not _is_in_frame(node))
    gaps = [node.id for node in vacant if node.id and not _FOR_NOTICES.search(node.id)]
    if _is_placeholder(text):
        return bool(drawing or gaps)
    # Nearly every theme has scripts and empty elements, so a page with a sentence needs a gap meant for more.
    return any(_FOR_CONTENT.search(name) or name in drawing for name in gaps)


def _is_placeholder(text: str) -> bool:
    """Is it a word or two that stand in for the content, and not a short statement such as "Nothing here yet."?"""
    is_statement = _SAYS_IT_IS_EMPTY.search(text) or re.search(r"\w \w+[.!] $", text)
    return len(text) < _PLACEHOLDER and (not is_statement or bool(_WAITING.search(text)))


def _is_in_frame(node: LexborNode) -> bool:
    around: LexborNode | None = node
    for _ in range(10):
        if around and around.tag not in _FRAME:
            around = around.parent
    return around is not None and around.tag in _FRAME


def _may_draw(script: LexborNode) -> bool:
    attributes = script.attributes
    if not _RUNNABLE.match(attributes.get("type") or ""):
        return False
    code = attributes.get("src") or script.text()
    return len(code) > 2000 or not _MEASURES.search(code)  # a whole app may mention its analytics too


def _is_vacant(node: LexborNode, most: int = _PLACEHOLDER) -> bool:
    return len(_text(node, most)) < most and not node.css_first("a[href], h1:not(:empty), form")


def _text(root: LexborNode, enough: int) -> str:
    """The words outside menus and footers, until there are enough."""
    text, ahead = "", [root.iter(include_text=True, skip_empty=True)]
    while ahead and len(text) < enough:
        if (node := next(ahead[-1], None)) is None:
            ahead.pop()
        elif node.tag == "-text":
            text += "".join(f"{word} " for word in (node.text_content or "").split())
        elif node.tag not in _FRAME and _HIDING.isdisjoint(node.attributes if node.is_element_node else ()):
            ahead.append(node.iter(include_text=True, skip_empty=True))
    return text
