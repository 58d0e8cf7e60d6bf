"""The words and element names that tell what an amount is. A label is an element's names, as `Layout` gives them."""

import re

PRICE_LABEL = re.compile(
    r"price|preis|prix|precio|prezzo|pre[cç]o|prijs| pris|cena|fiyat|hinta| cost | amount | money "
)
CURRENT_LABEL = re.compile(
    r" (?:sale|special|current|now|final|actual|new|our|offer|deal|sell(?:ing)?|sales|reduced|pricenew) "
)
_FORMER_LABEL = re.compile(
    r" (?:old|was|before|previous|prev|former|original|compare|crossed|list|rrp|msrp|uvp|market"
    r"|oldprice|priceold|listprice) "
)
_REMARK_ON_FORMER = re.compile(r"(?<= )(?:with|has|no|without) \w+ ")  # "with-list-price" marks the price beside one
_OTHER_LABEL = re.compile(
    r" (?:shipping|delivery|saving|savings|save|saved|installments?|instalments?|monthly|financ\w+|klarna|afterpay"
    r"|affirm|member|members|club|loyalty|points|deposit|coupon|voucher|subtotal|tier"
    r"|omnibus|ecotax|parcelas?|parcelado|parcelamento|cuotas|gift ?wrap\w*|protection plan) "
)
UNIT_LABEL = re.compile(r" (?:unit price|price unit|per unit|unitprice|grundpreis|ppu|price per) ")
FORMER_WORDS = re.compile(
    r"\b(?:was|before|rrp|msrp|uvp|list price|compare at|originally|(?:old|original|previous|retail|market) price|statt"
    r"|vorher|før|førpris|tidigare|ord\.? pris|avant|au lieu de|antes|prima|adviesprijs|m\.r\.p|старая цена"
    r"|pvpr|prezzo (?:consigliato|di listino)|prix (?:de référence|conseillé|barré)|alter preis|cena katalogowa)"
    r"\W{0,4}$|(?:原价|原價|定価|정가)\W{0,4}$"
)
REGULAR_WORDS = re.compile(
    r"(?:(?:regular|normal|ordinær)\w* ?(?:price|preis|pris)?|\bmrp|\bnorm\.|^(?:de|van))\W{0,3}\Z", re.MULTILINE
)
REGULAR_LABEL = re.compile(r" (?:regular|price standard|standard price|non discounted) ")
CURRENT_WORDS = re.compile(
    r"\b(?:now|only|price|jetzt|nur|preis|prix|precio|prezzo|preço|por|prijs|pris|nå|nu|cena|cijena|цена)\W{0,3}\Z",
    re.I,
)
_OTHER_BEFORE = re.compile(
    r"\b(?:save|saving|savings|spar|sparen|économisez|ahorra\w*|risparmi\w*|экономия|over|above|under|spend|up to"
    r"|orders? of|shipping|delivery|postage|versand\w*|frakt|livraison|env[ií]o|frete|spedizione|доставка|deposit|pant"
    r"|pfand|members?(?: price)?|club price|medlemspris|(?:payments?|instal+ments?|cuotas) (?:of|de)|as low as"
    r"|\d+ (?:for|für|pour|days|tagen?|dager|dagar|dni|jours|días|giorni)"
    r"|\d+ (?:or more|ou plus|o más)|ab \d+ (?:stück|stk)"
    r"|\d+ ?x(?: de)?|subtotal|worth|value"
    r"|spar(?:st|er|a)|ersparnis|statiegeld|approx\w*|minimum (?:order|spend)|mindestbestellwert"
    r"|bespaar\w*|economia de|economize|oszczędzasz|sem juros(?: de)?|rat[ae] (?:da|di|od)|emi (?:from|starts? at)"
    r"|[ée]co-?part\w*|(?:deposit|fee) of|(?:clubcard|nectar|loyalty) price|stammispris|klubbpris|highest price is"
    r"|(?:used|refurbished|gebraucht|tweedehands|d'occasion) (?:from|ab|vanaf|dès)"
    r"|30 (?:dni przed obniżką|dagarna|dagene|derniers jours|pv))\W{0,4}$"
    # A threshold: "free delivery from 50".
    r"|\b(?:shipping|delivery|versand|verzend|bezorg|frakt|fragt|livraison|env[ií]o|frete|spedizione|dostaw|doprava)"
    r"[\w :]{0,16} (?:from|ab|vanaf|fra|från|dès|desde|da|od|de)\s\Z"
    r"|[+−]\s?\Z|(?:^|\n|\()-\Z|\d\D{0,4}\s[-–—]\s\Z"
)
_OTHER_AFTER = re.compile(
    r"[ \n]?(?:(?:/|per|a|pr\.?|pro|par|al) ?(?:mo|mth|month|mnd|md|mån\w*|monat|mois|mes|mese|week|wk|мес"
    r"|maand|mies\w*|mês|måned|kk|měs\w*)\b|(?:mtl|monatlich|p/m|x ?\d+ (?:rat|months|mois|cuotas))\b"
    r"|(?:with (?:nectar|clubcard|trade-in)|(?:clubcard|nectar) price)\b(?!:| ?\W?\d))"
    r"| (?:off|discount|rabatt|shipping|delivery|postage|deposit|or more|and (?:up|over)|monthly|for members|cashback"
    r"|million|billion|gift card|credit|with (?:code|\w* ?card)|versand|frakt|pant|pfand)\b"
)
_NET_LABEL = re.compile(r" (?:excl|excluding|ex vat|net|netto) ")
_NET_BEFORE = re.compile(r"\b(?:ex(?:cl)?\.? (?:vat|tax)|netto|(?:sin|sem|senza) iva|税[抜別]\w{0,3})\W{0,4}$")
_NET_AFTER = re.compile(
    r"[ \n]?(?:\(?(?:ex|excl|exkl|eks|ekskl|excluding|zzgl|ohne|bez)\.? ?(?:vat|tax|gst|mwst|mva|moms|btw|dph)(?!\.?:)"
    r"|(?:\+ ?|plus )(?:vat|gst|iva|mwst)\b|\(?(?:netto|(?:sin|sem|senza) iva|iva esclusa|hors taxes?)\b(?!:| \d)"
    r"|ht\b|\(税込\D{0,5}\d[\d,]++(?!%))"
)
PER_UNIT = re.compile(
    r"[ \n*]{0,2}(?:/|per |pr\.? |pro |par |je |le |al |el |por |за )\s?"
    r"((?:\d{1,4} ?)?(?:kg|kilo(?:gramm?)?|g|gramm|l|ltr|lit(?:er|re|ro)|ml|cl|m[23]?"
    r"|lb|(?:fl\.? )?oz|ounce|count|sq\.? ?ft|кг|л))\b"
)
PER_ANYTHING = re.compile(r" ?(?:/ ?|(?:per|pro|par|pr\.?) )[^\W\d]")
UNIT_FIRST = re.compile(
    r"(?:\b(?:per|pro|au|pr\.?) |/|\(|\b(?=1))((?:1 ?|100 ?)?(?:kg|kilo|g|l|lit(?:er|re)|ml|m2))\s?[=:]\s?$"
)


def is_other(before: str, after: str, label: str) -> bool:
    """A saving, a fee, an instalment, or a price that not every buyer gets."""
    return bool(_OTHER_BEFORE.search(before) or _OTHER_AFTER.match(after) or _OTHER_LABEL.search(label))


def is_without_tax(before: str, after: str, label: str) -> bool:
    return bool(_NET_BEFORE.search(before) or _NET_AFTER.match(after) or _NET_LABEL.search(label))


def is_former(label: str) -> bool:
    label = _REMARK_ON_FORMER.sub("", label)
    former, current = _FORMER_LABEL.search(label), CURRENT_LABEL.search(label)
    if former and former[0] == " list ":  # also a list of things
        return " list price " in label or " price list " in label[: former.end()]
    return bool(former) and not (current and former and current.start() < former.start() - 20)
