"""The links of a page."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from crawler.packing import pack_ids, unpack_ids

# A link's kind is stored as its place in this list, so the list may only grow at its end.
LinkKind = Literal["page", "document", "image", "script", "style", "media", "malformed", "sitemap"]
LINK_KINDS: tuple[LinkKind, ...] = get_args(LinkKind)
KIND_CODES = {kind: code for code, kind in enumerate(LINK_KINDS)}
NOFOLLOW = 0x80


@dataclass
class Links:
    """The links of a page in document order, as parallel sequences."""

    ids: list[int] = field(default_factory=list)
    codes: bytearray = field(default_factory=bytearray)  # a kind's code, with NOFOLLOW added
    urls: list[str] = field(default_factory=list)  # empty when read back from the state
    texts: list[str] = field(default_factory=list)  # likewise
    tiles: set[int] = field(default_factory=set)  # ids that sit in a product tile
    boosts: dict[int, float] = field(default_factory=dict)  # from the `priority` hook
    vetoed: set[int] = field(default_factory=set)  # by the `should_visit` hook
    guesses: set[int] = field(default_factory=set)  # ids that no page links to, so a miss is no broken link

    def add(self, target: int, code: int, url: str, text: str = "") -> None:
        self.ids.append(target)
        self.codes.append(code)
        self.urls.append(url)
        self.texts.append(text)

    def packed(self) -> bytes:
        return pack_ids(self.ids) + self.codes

    @classmethod
    def unpacked(cls, data: bytes) -> "Links":
        split = len(data) // 9 * 8
        return cls(unpack_ids(data[:split]), bytearray(data[split:]))

    def __reduce__(self) -> tuple[Any, ...]:
        """Two long strings cross between processes several times faster than hundreds of short ones."""
        # No URL holds a NUL, and an HTML parser lets none through.
        return _links, (
            self.packed(),
            "\0".join(self.urls),
            "\0".join(self.texts),
            self.tiles,
            self.boosts,
            self.vetoed,
            self.guesses,
        )


def _links(packed: bytes, urls: str, texts: str, *marks: Any) -> Links:
    links = Links.unpacked(packed)
    links.tiles, links.boosts, links.vetoed, links.guesses = marks
    if links.ids:
        links.urls, links.texts = urls.split("\0"), texts.split("\0")
    return links


def link_kind(code: int) -> LinkKind:
    return LINK_KINDS[code & ~NOFOLLOW]
