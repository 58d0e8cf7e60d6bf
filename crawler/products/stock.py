"""Whether a product can be had, as a schema.org name."""

import re
from functools import cache, lru_cache

_NAMES = [
    "InStock", "OutOfStock", "SoldOut", "Discontinued", "PreOrder", "PreSale", "BackOrder", "LimitedAvailability",
    "InStoreOnly", "OnlineOnly", "MadeToOrder", "Reserved",
]  # fmt: skip
_BY_CODE = {name.lower(): name for name in _NAMES} | {
    "oos": "OutOfStock", "false": "OutOfStock", "no": "OutOfStock", "true": "InStock", "yes": "InStock",
    "availablefororder": "InStock", "onbackorder": "BackOrder", "outstock": "OutOfStock",
}  # fmt: skip
GONE = frozenset({"OutOfStock", "SoldOut", "Discontinued"})

# "Unavailable" is said of chats and deliveries too, so it counts only among words such as these.
_FILLER = r"(?:(?:sorry|this|the|item|product|is|currently|temporarily|now|availability|status|stock)\W+){0,6}"
# Denials come first, since most contain the words that they deny.
_PHRASES = {
    "Discontinued": "discontinued|no longer (?:available|sold|stocked)|utgått|udgået|nicht mehr (?:verfügbar|lieferbar)"
    "|снят с производства|descatalogado",
    "OutOfStock": "out[ -]of[ -]stock|sold[ -]?out|(?:not|no longer) (?:currently )?in stock"
    f"|^{_FILLER}(?:unavailable|not {_FILLER}available)(?= online| for (?:purchase|sale)| at | right now|[.,]|$)"
    "|no stock|0 in stock|stock: (?:0|no)$|back in stock (?:soon|on|in)"
    "|(?:when|once) (?:it is |it's |this is )?(?:back in stock|available|in stock)"
    "|ikke (?:på lager|tilgjengelig|tilgængelig)|utsolgt|udsolgt|tomt på lager|slutsåld|slut i lager|tillfälligt slut"
    "|(?:ej|inte) i lager|loppuunmyyty|loppu varastosta|ei (?:varastossa|saatavilla)|uppselt|ausverkauft|vergriffen"
    "|nicht (?:auf lager|verfügbar|lieferbar|vorrätig)|uitverkocht"
    "|niet (?:meer )?(?:op voorraad|leverbaar|beschikbaar)"
    "|rupture de stock|en rupture|épuisée?|indisponible|(?:non|pas|plus) (?:disponible|en stock)|agotad[oa]"
    "|sin (?:stock|existencias)|no (?:está )?disponible|fuera de stock|esaurit[oa]|non (?:è )?disponibile|esgotad[oa]"
    "|indisponível|(?:sem|fora de) (?:estoque|stock)|niedostępn[yae]|brak (?:w magazynie|na stanie|towaru)"
    "|wyprzedan[ye]|vyprodáno|vypredané|není skladem|nie je skladom|nedostupn[éýo]|elfogyott"
    "|nincs (?:raktáron|készleten)"
    "|stoc epuizat|indisponibil|nema na (?:zalihi|stanju)|rasprodano|ni na zalogi|stokta yok|tükendi|εξαντλήθηκε"
    "|μη διαθέσιμο|нет в наличии|не в наличии|нет на складе|распродано|немає в наявності|изчерпан|hết hàng|stok habis"
    "|pole (?:hetkel )?saadaval|läbi müüdud|išparduota|nav pieejams"
    "|אזל מהמלאי|غير متوفر|ناموجود",
    "PreOrder": "pre-?order|vorbestell(?:en|bar|ung)|précommande|forhåndsbestill|preventa|предзаказ",
    "BackOrder": "(?<!can be )back-?order(?:ed)?|restordre|под заказ",
    "InStock": f"in[ -]stock|^{_FILLER}available(?= now| online| to ship|$)|only \\d+ left|\\d+ available"
    "|på lager|i lager|varastossa|auf lager|lieferbar|sofort verfügbar|vorrätig|op voorraad|en stock|disponible$"
    "|disponibile|disponível|em (?:estoque|stock)"
    "|dostępny|w magazynie|skladem|skladom|raktáron|készleten|[îi]n stoc|na zalihi|na zalogi|stokta|διαθέσιμο"
    "|в наличии|в наявності|в наличност|còn hàng|متوفر",
}
_DENIAL = re.compile(r"\b(?:not|nicht|niet|ikke|inte|pas|non|não|nie|není|не|нет) (?:\w+ ){0,2}$")
# These put off what follows them: "almost sold out", "tell me when it is available".
_NOT_YET = {
    "OutOfStock": re.compile(
        r"\b(?:almost|nearly|before it\S*(?: is)?|fast|bijna|nesten|næsten|nästan|presque|casi|quasi) $"
    ),
    "InStock": re.compile(
        r"\b(?:when|wenn|sobald|wanneer|zodra|når|när|quand|lorsqu\w*|cuando|quando|gdy|kiedy|když|expected|forventet"
        r"|forventes|bald|demnächst|bientôt|binnenkort|snart|próximamente|wkrótce)\b"
    ),
}
# These scripts put no spaces between words.
_RUN_ON = {
    "OutOfStock": "在庫切れ|在庫なし|売り切れ|品切れ|完売|缺货|缺貨|售罄|售完|无货|품절|สินค้าหมด",
    "InStock": "在庫あり|有货|有貨|现货|現貨|재고 있음|มีสินค้า",
}


@lru_cache(maxsize=256)
def from_code(value: str) -> str | None:
    """From a field meant for programs, which may hold words after all."""
    code = re.sub(r"[\s_-]", "", value.rstrip("/").rpartition("/")[2].rpartition(":")[2].rpartition("#")[2]).lower()
    return _BY_CODE.get(code) or from_words(value)


def from_words(text: str) -> str | None:
    text = text.lower().rstrip(".! ")
    for name, pattern in _patterns():
        if found := pattern.search(text):
            if name in _NOT_YET and _NOT_YET[name].search(text, 0, found.start()):
                return None
            return "OutOfStock" if name == "InStock" and _DENIAL.search(text, 0, found.start()) else name
    return None


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [
        (name, re.compile(rf"\b(?:{phrases})\b" + (f"|{_RUN_ON[name]}" if name in _RUN_ON else "")))
        for name, phrases in _PHRASES.items()
    ]
