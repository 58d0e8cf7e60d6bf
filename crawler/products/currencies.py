"""Currency signs, and the evidence that turns an ambiguous one into an ISO 4217 code."""

import re
from collections.abc import Collection
from functools import lru_cache

from crawler import urls
from crawler.extract.document import Document

# Each code with its countries, as they stand at the end of a host name or a locale.
_COUNTRIES = """
    AED:ae AFN:af ALL:al AMD:am AOA:ao ARS:ar AUD:au AWG:aw AZN:az BAM:ba BBD:bb BDT:bd BGN:bg BHD:bh BIF:bi BMD:bm
    BND:bn BOB:bo BRL:br BSD:bs BTN:bt BWP:bw BYN:by BZD:bz CAD:ca CDF:cd CHF:ch,li CLP:cl CNY:cn COP:co CRC:cr CUP:cu
    CVE:cv CZK:cz DJF:dj DKK:dk,fo,gl DOP:do DZD:dz EGP:eg ERN:er ETB:et FJD:fj FKP:fk GBP:gb,uk GEL:ge GHS:gh
    GIP:gi GMD:gm GNF:gn GTQ:gt GYD:gy HKD:hk HNL:hn HRK:hr HTG:ht HUF:hu IDR:id ILS:il INR:in IQD:iq IRR:ir ISK:is
    JMD:jm JOD:jo JPY:jp KES:ke KGS:kg KHR:kh KMF:km KPW:kp KRW:kr KWD:kw KYD:ky KZT:kz LAK:la LBP:lb LKR:lk LRD:lr
    LSL:ls LYD:ly MAD:ma MDL:md MGA:mg MKD:mk MMK:mm MNT:mn MOP:mo MRU:mr MUR:mu MVR:mv MWK:mw MXN:mx MYR:my MZN:mz
    NAD:na NGN:ng NIO:ni NOK:no NPR:np NZD:nz OMR:om PAB:pa PEN:pe PGK:pg PHP:ph PKR:pk PLN:pl PYG:py QAR:qa RON:ro
    RSD:rs RUB:ru RWF:rw SAR:sa SBD:sb SCR:sc SDG:sd SEK:se SGD:sg SHP:sh SLE:sl SOS:so SRD:sr SSP:ss STN:st SYP:sy
    SZL:sz THB:th TJS:tj TMT:tm TND:tn TOP:to TRY:tr TTD:tt TWD:tw TZS:tz UAH:ua UGX:ug USD:us,ec UYU:uy UZS:uz VES:ve
    VND:vn VUV:vu WST:ws XAF:cm XCD:ag XCG:cw XOF:sn XPF:pf YER:ye ZAR:za ZMW:zm ZWG:zw
    EUR:eu,at,be,cy,de,ee,es,fi,fr,gr,ie,it,lt,lu,lv,mt,nl,pt,si,sk
"""
_OF_COUNTRY = {country: entry[:3] for entry in _COUNTRIES.split() for country in entry[4:].split(",")}
CODES = frozenset(_OF_COUNTRY.values())
THREE_DECIMALS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})
NO_DECIMALS = frozenset({"CLP", "COP", "HUF", "IDR", "ISK", "JPY", "KRW", "PYG", "VND"})

_OF_LANGUAGE = {
    "nb": "NOK", "nn": "NOK", "no": "NOK", "sv": "SEK", "da": "DKK", "is": "ISK", "ja": "JPY", "zh": "CNY",
    "hi": "INR", "ro": "RON", "ru": "RUB",
}  # fmt: skip
_SIGNS = {
    "EUR": "€ euro euros eur", "GBP": "£", "USD": "US$ U$S $US", "CAD": "C$ CA$ CAD$ CDN$ Can$", "AUD": "A$ AU$ AUD$",
    "NZD": "NZ$", "HKD": "HK$", "SGD": "S$ SG$", "TWD": "NT$", "MXN": "MX$ Mex$", "BRL": "R$", "DOP": "RD$",
    "INR": "₹", "RUB": "₽", "UAH": "₴ грн", "KRW": "₩ 원", "JPY": "円", "CNY": "RMB", "TRY": "₺ TL", "ILS": "₪ ש\"ח",
    "VND": "₫ đ VNĐ", "THB": "฿ บาท", "PHP": "₱", "NGN": "₦", "KZT": "₸ тг", "GEL": "₾", "AZN": "₼", "BDT": "৳ Tk",
    "PLN": "zł", "CZK": "Kč", "HUF": "Ft", "BGN": "лв", "HRK": "kn", "IDR": "Rp", "MYR": "RM", "ZAR": "R",
    "CHF": "Fr SFr", "PEN": "S/", "KWD": "KD د.ك", "BHD": "BD", "AED": "د.إ Dhs", "SAR": "ر.س SR", "RSD": "din дин",
    "KES": "KSh", "BYN": "б.р", "NOK": "Nkr", "SEK": "Skr", "DKK": "Dkr", "EGP": "E£ ج.م", "CRC": "₡", "GHS": "₵",
}  # fmt: skip
_AMBIGUOUS = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU", "kr": "NOK SEK DKK ISK", "¥": "JPY CNY", "元": "CNY TWD",
    "Rs": "INR PKR LKR NPR MUR", "lei": "RON MDL", "руб": "RUB BYN", "р": "RUB BYN", "تومان": "", "ریال": "IRR",
}  # fmt: skip
_CODE_OF_SIGN = {sign.lower(): code for code, signs in _SIGNS.items() for sign in signs.split()}
_CODES_OF_SIGN = {sign.lower(): codes.split() for sign, codes in _AMBIGUOUS.items()}
# Beside a number these are more often words.
_WORDS = {"ALL", "TOP", "CUP", "PEN", "GEL", "MAD", "MOP", "SOS", "BOB", "AMD", "BAM", "SSP", "SHP", "SDG", "SCR"}
_DECLARED = re.compile(r"""urrency(?:_?[cC]ode|Iso)?\\?["']?\s?[:=]\s?(?:\{"active":)?\\?["']([A-Z]{3})\b""")


def _sign_pattern() -> str:
    signs = {*" ".join(_SIGNS.values()).split(), *_AMBIGUOUS, *CODES - _WORDS}
    signs |= {
        form
        for sign in ("kr", "kn", "lei", "eur", "euro", "руб", "грн", "лв", "zł", "kč", "din", "rs")
        for form in (sign.title(), sign.upper())
    }
    return "|".join(map(re.escape, sorted(signs, key=lambda sign: (-len(sign), sign))))


SIGN = _sign_pattern()


def plain_code(text: str) -> str | None:
    """The code, if the text can mean only one."""
    text = text.strip().rstrip(".")
    return text.upper() if text.upper() in CODES else _CODE_OF_SIGN.get(text.lower())


def code_on_page(sign: str, document: Document) -> str | None:
    """What the sign means here."""
    if code := plain_code(sign):
        return code
    return local_code(_CODES_OF_SIGN.get(sign.strip().rstrip(".").lower(), []), document)


def local_code(possible: Collection[str], document: Document) -> str | None:
    """The one that the page deals in, by the codes that its scripts declare, its host and its language."""
    declared = _declared_codes(document.text).intersection(possible)
    if len(declared) == 1:
        return next(iter(declared))
    root = document.tree.root
    locale = (root and root.attributes.get("lang")) or next(iter(document.meta.get("og:locale", ())), "")
    language, _, region = locale.lower().replace("_", "-").partition("-")
    ending = urls.without_port(urls.site(document.url)).rpartition(".")[2]
    # .co is sold worldwide, and en-US is what every theme says until someone changes it.
    by_host = None if ending == "co" and language != "es" else _OF_COUNTRY.get(ending)
    by_region = None if region == "us" else _OF_COUNTRY.get(region)
    return next((code for code in (by_host, by_region, _OF_LANGUAGE.get(language)) if code in possible), None)


@lru_cache(maxsize=1)
def _declared_codes(html: str) -> frozenset[str]:
    """Each of a page's variants may ask."""
    return frozenset(_DECLARED.findall(html))
