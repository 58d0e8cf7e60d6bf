"""Knows the links that switch a visitor's currency, tax or language, and the address of a page without them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from crawler import urls

# Left out from the start, since a login that these have switched cannot be replaced. All others must show what they do.
_USUAL = re.compile(r"(?:id_|wmc-|submit)?currency(?:_?code)?|___(?:from_)?store", re.IGNORECASE)
_MOST = 200


def pairs(url: str) -> list[str]:
    """Returns the "name=value" parts of the query."""
    return [pair for pair in url.partition("?")[2].split("&") if pair]


def name_of(pair: str) -> str:
    return pair.partition("=")[0]


def without(url: str, dropped: Collection[str]) -> str:
    kept = [pair for pair in pairs(url) if pair not in dropped]
    return url.partition("?")[0] + ("?" + "&".join(kept) if kept else "")


@dataclass
class Switches:
    """Owns the parameters and addresses of one host that have proved to switch the market."""

    parameters: list[str] = field(default_factory=list)  # a name, or a "name=value" pair if only that value is known
    addresses: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)

    def neutral(self, url: str, home: Iterable[str]) -> str:
        """Returns the page's address in the market of the `home` addresses, whose own parameters stay."""
        if not (switching := [pair for pair in pairs(url) if self._switches(pair)]):
            return url
        own = {name_of(pair): pair for each in home for pair in pairs(each)}
        if not (foreign := [pair for pair in switching if own.get(name_of(pair)) != pair]):
            return url
        bare, put_back = without(url, foreign), [own[name] for name in map(name_of, foreign) if name in own]
        return bare + ("&" if "?" in bare else "?") + "&".join(put_back) if put_back else bare

    def covers(self, url: str) -> bool:
        return url in self.addresses or (bool(self.folders) and urls.split(url)[2].startswith(tuple(self.folders)))

    def add(self, url: str, added: list[str], home: list[str]) -> None:
        """Notes a URL that switches. `added` are the parameters by which it differs from a known page.

        One link stands only for itself. With a second, so does what the two share and the `home` addresses lack.
        """
        at_home = {pair for each in home for pair in pairs(each)}
        known = {pair for each in self.addresses for pair in pairs(each)} - at_home
        if folder := self._shared_folder(url, home):
            self.folders = [*self.folders, folder][-_MOST:]
        elif len(added) == 1 and not self.covers(without(url, added)):
            self.parameters = [*self.parameters, name_of(added[0])][-_MOST:]
        elif shared := [pair for pair in pairs(url) if pair in known]:
            self.parameters = [*self.parameters, *shared][-_MOST:]
        self.addresses = [*self.addresses, url][-_MOST:]

    def _switches(self, pair: str) -> bool:
        return pair in self.parameters or name_of(pair) in self.parameters or bool(_USUAL.fullmatch(name_of(pair)))

    def _shared_folder(self, url: str, home: list[str]) -> str | None:
        others = {folder for each in self.addresses if "?" not in each for folder in _folders(each)}
        others -= {folder for each in home for folder in _folders(each)}
        return next((folder for folder in reversed(_folders(url)) if folder in others), None)


def _folders(url: str) -> list[str]:
    """Returns "/a/" and "/a/b/" for /a/b/c."""
    path = urls.split(url)[2].partition("?")[0]
    return [path[: found.end()] for found in re.finditer("(?<=.)/", path)]
