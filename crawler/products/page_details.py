"""What the visible page says besides the price: stock words, labelled values, the picture and the buy button."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from crawler.products import stock
from crawler.products.facts import Facts, facts, likeness, plain_facts
from crawler.products.layout import Layout, Place
from crawler.products.nodes import shown_text

_NUMBER = r"(?:no|nr|num|number|code|id|#)"
_LABELS = {
    "sku": rf"sku(?: {_NUMBER})?|(?:item|product|article|art|stock|catalog(?:ue)?|cat|style)\.?[ -]?{_NUMBER}|asin"
    r"|ref|réf|reference|référence|referencia|referência|artikel-?(?:nummer|nr)|bestell-?(?:nummer|nr)|vare(?:nummer|nr)"
    r"|produkt(?:nummer|nr|kode)|tuote(?:numero|koodi)|tootekood|code (?:produit|article)|c[oó]d(?:igo|ice)?"
    r"(?: (?:do produto|de producto|articolo|prodotto|produs))?|k[oó]d(?: (?:produktu|zboží|tovaru))?|cikkszám|šifra"
    r"|(?:ürün|stok) kodu|κωδικός(?: προϊόντος)?|артикул|арт|код(?: товар[ау])?|商品(?:番号|コード|编号|編號)|品番|货号"
    r"|상품 ?(?:번호|코드)|mã sản phẩm",
    "gtin": r"(?:gtin|ean|upc|isbn)(?:[ -]?(?:1[234]|code))?|barcode|strekkode|штрих-?код|janコード",
    "mpn": rf"mpn|(?:manufacturer|mfr|mfg)\.? (?:part )?{_NUMBER}|(?:(?:item )?model|part) {_NUMBER}|herstellernummer",
    "brand": r"brand(?: name)?|manufacturer|marke|hersteller|marque|marca|merke?|märke|mærke|varumärke|producent"
    r"|značka|výrobce|marka|kaubamärk|бренд|производитель|ブランド|品牌|브랜드",
}
_LABELLED = re.compile(
    "^(?:"
    + "|".join(f"(?P<{field}>{words})" for field, words in _LABELS.items())
    + r")(?P<gap>\.?[\s\u200e\u200f]{0,4}[:#][\s\u200e\u200f#]{0,4}|\.?\s)(?=(?P<value>[^\n]{1,80}))",
    re.IGNORECASE | re.MULTILINE,
)
_MOST_LABELS = 200
_CODE = re.compile(r"(?=\S*\d|[A-Z-]{4,}$)\w[\w./-]{1,39}(?: \d+\b)*(?=$|[ ,;|)])")
_CODE_LABEL = re.compile(r" (?:sku|product (?:code|reference|number)|article (?:number|code)|item number) ")
BUY = re.compile(
    r"add to (?:shopping |my )?(?:cart|bag|basket|trolley|order)|buy(?: it)? now|^buy$|pre-?order|in den (?:warenkorb"
    r"|einkaufswagen)|kaufen|ajouter au panier|acheter|a[ñn]adir a|agregar al|comprar|adicionar ao|aggiungi al|acquista"
    r"|in (?:de )?winkel|legg i |læg i |lägg i |kjøp|køb|köp|ostoskoriin"
    r"|\bkupi\b|u košaricu|v košarico|\bosta\b|lisa ostukorvi|į krepšelį|thêm vào giỏ|keranjang|הוסף לסל"
    r"|do koszyka|do košík[ua]|koupit|kosárba|[îi]n co[sșş]"
    r"|sepete ekle|στο καλάθι|в корзину|купит[ьи]|カートに|加入購物車|加入购物车|[购購][买買]|장바구니|구매|أضف إلى",
    re.IGNORECASE | re.MULTILINE,
)
_BUY_CONTROLS = (
    ":is(input[type=submit], input[type=image], input[type=button], form[action*=cart], [name*=add-to-cart])"
)
_DESCRIPTIONS = ":is([id*=escription], [class*=roduct][class*=escription], .description)"
_STOCK_LABEL = re.compile("stock|availab|inventory")
_SWATCH = re.compile(" swatch(?:es)? ")
_CONDITIONAL = re.compile(r"\b(?:if|sizes?|colou?rs?|items|some|stores?|pick ?up|collection|image|video)\b", re.I)


def name(layout: Layout) -> Facts:
    return plain_facts({"name": shown_text(layout.heading[0].node)}) if layout.heading else {}


def labelled_values(layout: Layout) -> Facts:
    """From "SKU: 123", a row of a table or a pair in a list."""
    found: Facts = {}
    for match in islice(_LABELLED.finditer(layout.text), _MOST_LABELS):
        field = next(field for field in _LABELS if match[field])
        value = match["value"].strip("\u200e\u200f :")
        if field != "brand":
            value = code[0].rstrip(".") if (code := _CODE.match(value)) else ""
        elif match["gap"] == " " or (match["gap"] == "\n" and not _is_a_pair(layout, match.start())):
            continue
        is_in_url = field == "sku" and len(value) > 3 and value in layout.document.url
        if value and (is_in_url or field not in found) and not layout.is_elsewhere(layout.index_at(match.start())):
            # A shop's own code may stand under a barcode's name.
            new = facts({field: value}) or facts({"sku": value if field == "gtin" else None})
            found = found | new if is_in_url else new | found
    return found if "sku" in found else found | _marked_code(layout)


def availability(layout: Layout) -> Facts:
    for index in sorted(layout.near_heading(150, 2500), key=lambda index: abs(layout.distance(index))):
        piece = layout.pieces[index]
        if piece.lower().rstrip(":") == "in stock" and layout.pieces[index + 1 : index + 2] == ["No"]:
            piece = "In stock: No"  # a row of a table
        if len(piece) < 90 and (state := stock.from_words(piece)) and not _CONDITIONAL.search(piece):
            place = layout.place(index)
            is_name = layout.heading and layout.heading[0].holds(place)
            is_spare = state in stock.GONE and _is_a_spare(layout, index)
            if not (is_name or is_spare or _is_a_choice(place) or layout.is_elsewhere(index)):
                return {"availability": state}
    return {}


def can_be_bought(layout: Layout) -> bool:
    """Is there a buy button that belongs to the heading?"""
    # A button that is a link would count as a tile by itself.
    if not all(layout.is_in_tile(index, len(layout.pieces[index]) + 5) for index in _buy_buttons(layout)):
        return True
    controls = [
        node
        for node in layout.document.tree.css(_BUY_CONTROLS)[:30]
        if "/add" in (node.attributes.get("action") or "") or BUY.search(node.attributes.get("value") or "")
    ]
    return 0 < len(controls) < 4 and not all(layout.is_aside(layout.place_of(node)) for node in controls)


def image(layout: Layout, product_name: str) -> Facts:
    for node in layout.document.tree.tags("img")[:200]:
        attributes = node.attributes
        if likeness(attributes.get("alt") or "", product_name) > 0.8:
            return facts({"image": attributes.get("data-src") or attributes.get("src")})
    return {}


def description(layout: Layout) -> Facts:
    for node in layout.document.tree.css(_DESCRIPTIONS)[:10]:
        if node.tag not in ("meta", "a", "body") and not layout.is_aside(layout.place_of(node)):
            text = shown_text(node)
            if len(text) < 30 and (following := _next_element(node)) and following.tag == "p":  # only a title
                text = shown_text(following)
            if len(text) >= 30:
                return plain_facts({"description": text})
    return {}


def _buy_buttons(layout: Layout) -> list[int]:
    short = [index for index in layout.near_heading(100, 4000) if len(layout.pieces[index]) < 40]
    places = {index: layout.place(index) for index in short if BUY.search(layout.pieces[index])}
    return [index for index, place in places.items() if not layout.is_hidden(place) and not layout.is_aside(place)]


def _is_a_choice(place: Place) -> bool:
    """Such as one size of several."""
    return any(each.tag in ("option", "label") for each in place.path[-3:]) or bool(_SWATCH.search(place.labels(4)))


def _is_a_spare(layout: Layout, index: int) -> bool:
    """Themes keep a sold-out badge, or a notice below a working buy button, that only a style sheet hides."""
    label = layout.place(index).labels(2)
    if _STOCK_LABEL.search(label):
        return False
    buttons = [layout.place(button) for button in _buy_buttons(layout) if button < index or " badge " in label]
    return any(all("disabled" not in each.node.attributes for each in button.path[-3:]) for button in buttons)


def _next_element(node: LexborNode) -> LexborNode | None:
    following = node.next
    while following and not following.is_element_node:
        following = following.next
    return following


def _is_a_pair(layout: Layout, offset: int) -> bool:
    """A bare "Brand" may also head a menu or a filter."""
    return any(place.tag in ("th", "td", "dt") for place in layout.place(layout.index_at(offset)).path[-2:])


def _marked_code(layout: Layout) -> Facts:
    for index in layout.near_heading(300, 2000):
        piece = layout.pieces[index]
        if _CODE.fullmatch(piece) and _CODE_LABEL.search(layout.place(index).label) and not layout.is_elsewhere(index):
            return facts({"sku": piece})
    return {}
