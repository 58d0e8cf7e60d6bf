"""Describes each amount to the fitted models: its words and elements, and how it stands to the heading, the buy
button and the other amounts. Markup is not looked at, so that the visible price can check it."""

import re
from collections import Counter
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from crawler.products.fitted import Features, scaled
from crawler.products.page.places import Place, has_twin
from crawler.products.price.cues import OTHER_CUES, Amount, is_taxed
from crawler.products.price.scene import Scene, gap_between

_PERCENT = re.compile(r"(\d\d?(?:[.,]\d\d?)?)\s?%|%\s?(\d\d?)")
_MODEL = re.compile(r"[A-Z]{1,3}\d+")
_PER = re.compile(r" ?(?:/ ?|(?:per|pro|par|pr\.?) )[^\W\d]")
_TAGS = {
    "option": "option", "a": "link", "button": "button", "label": "label", "li": "item", "td": "cell", "p": "paragraph",
    "ins": "inserted", "b": "bold", "strong": "bold", "small": "small", "h1": "title", "h2": "title", "h3": "title",
    "h4": "title",
}  # fmt: skip
_NAMES = frozenset({"price", "current", "former", "regular", "other", "net", "unit", "large", "small"})


class AmountFeatures:
    """Gives the features of one scene's amounts."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._layout = scene.layout
        self._signs = Counter(each.money.sign for each in scene.amounts)

    def price_features(self, amount: Amount) -> Features:
        """Returns what tells whether the amount is the price."""
        found = self._words(amount) | self._elements(amount) | self._position(amount) | self._to_buttons(amount)
        found |= self._to_alike(amount) | self._to_neighbours(amount)
        return {name: float(value) for name, value in found.items() if value}

    def former_features(self, amount: Amount, price: Amount) -> Features:
        """Returns what tells whether the amount, which is higher than the price, is the former one."""
        layout = self._layout
        between = [
            each for each in self._scene.amounts if _is_between(each, amount, price) and each.value != price.value
        ]
        around = layout.around(amount.place, price.place)
        found = self._words(amount) | {
            "hidden": layout.is_hidden(amount.place),
            "option": amount.place.tag == "option",
            "other tile": amount.tile is not price.tile,
            "aside": layout.is_aside(amount.place) and not layout.is_aside(price.place),
            "gap": scaled(gap_between(amount, price)),
            "amounts between": scaled(sum(each.value != amount.value for each in between)),
            "shared text": scaled(layout.size(around)),
            "same route": self._scene.routes[amount] == self._scene.routes[price] and amount.place is not price.place,
            "other discount stated": self._other_discount(amount, price),
            "ratio": min(2.0, scaled(float(amount.value / price.value) - 1)),
            "discount stated": self._is_discount(amount, price),
            "tax apart": is_taxed(amount.value, price.value) and "net" in price.cues | price.names,
            "no sign of it": amount.role == "price" and not amount.cues and around is not amount.place.path[-2],
            "price is current": "current" in price.names or price.place.tag == "ins",
            "other sign": bool(amount.money.sign) and amount.money.sign != price.money.sign,
        }
        return {name: float(value) for name, value in found.items() if value}

    def _words(self, amount: Amount) -> Features:
        money = amount.money
        found: Features = {f"cue {cue}": 1 for cue in amount.cues}
        found |= {f"hint {hint}": 1 for hint in amount.hints}
        found |= {f"name {name}": 1 for name in amount.names & _NAMES}
        return found | {
            f"role {amount.role}": 1,
            "any other cue": bool(amount.cues & OTHER_CUES),
            "any other hint": bool(amount.hints & OTHER_CUES),
            "struck": amount.place.is_struck,
            "prose": scaled(self._scene.prose(amount)),
            "in a sentence": self._scene.prose(amount) > 40,
            "unsigned": not money.sign,
            "rare sign": bool(money.sign) and 4 * self._signs[money.sign] < len(self._scene.amounts),
            "like a model's name": bool(_MODEL.fullmatch(self._layout.text, money.start, money.end)),
            "whole": "." not in money.amount,
            "round": not amount.value % 5,
            "unsigned and small": not money.sign and "." not in money.amount and amount.value < 100,
            "per something": bool(_PER.match(self._layout.text, money.end)),
        }

    def _elements(self, amount: Amount) -> Features:
        layout, place = self._layout, amount.place
        path = layout.own_path(place)
        tags = {each.tag for each in path}
        found: Features = {f"in {_TAGS[each.tag]}": 1 for each in path[-3:] if each.tag in _TAGS}
        return found | {
            "price named near": any("price" in each.kinds for each in place.path[-4:]),
            "price names": scaled(sum("price" in each.kinds for each in path)),
            "other named above": any("other" in each.kinds for each in path),
            "product named near": any(" product " in each.label for each in path[-3:]),
            "product named above": any("product" in each.kinds for each in place.path[3:]),
            "in form": any(each.tag == "form" for each in place.path[-8:]),
            "in frame": not tags.isdisjoint(("header", "nav", "footer", "aside")),
            "in cart": any("cart" in each.kinds for each in path),
            "after a link": self._follows_a_link(amount),
            "slot left empty": self._has_empty_slot,
            "in heading": bool(layout.heading and layout.heading[0].holds(place)),
            "selected": place.tag == "option" and "selected" in place.node.attributes,
            "hidden": layout.is_hidden(place),
            "aside": layout.is_aside(place),
            "recommended": layout.is_recommended(place),
            "tile with twin": bool(amount.tile and has_twin(amount.tile.node)),
            "small tile": bool(amount.tile and layout.size(amount.tile) < 120),
            "lone tile": bool(amount.tile) and self._scene.tile_counts[self._scene.routes[amount]] == 1,
            "two tiles alike": self._scene.tile_counts[self._scene.routes[amount]] > 1,
        }

    def _follows_a_link(self, amount: Amount) -> bool:
        """Does a link to another page lead to it, in the same line?"""
        layout, index = self._layout, self._layout.index_at(amount.money.start) - 1
        link = layout.place(index) if index >= 0 else amount.place
        return link.tag == "a" and layout.leads_away(link.node) and layout.are_inline(index, amount.index)

    @cached_property
    def _has_empty_slot(self) -> bool:
        """Is the first place for a price below the heading filled with words, such as "on request"?"""
        layout = self._layout
        for index in layout.near_heading(0, 200):
            if named := [each for each in layout.own_path(layout.place(index)) if "price" in each.kinds]:
                is_label = layout.pieces[index].endswith(":") or len(layout.pieces[index]) < 8
                return not is_label and not any(named[0].holds(each.place) for each in self._scene.amounts)
        return False

    def _position(self, amount: Amount) -> Features:
        layout = self._layout
        distance = layout.distance(amount.index)
        earlier = {
            each.value for each in self._scene.plain if layout.distance(each.index) >= 0 and _precedes(each, amount)
        }
        nearer = {each.value for each in self._scene.plain if abs(layout.distance(each.index)) < abs(distance)}
        found: Features = {
            "plain": amount in self._scene.plain,
            "first plain": amount in self._scene.plain and distance >= 0 and not earlier - {amount.value},
            "plain earlier": scaled(len(earlier - {amount.value})),
            "plain nearer": scaled(len(nearer - {amount.value})),
            "no plain rival": all(each.value == amount.value for each in self._scene.plain),
        }
        if not layout.heading:
            return found | {"no heading": 1}
        around = layout.around(amount.place, layout.heading[0])
        closer = {each.value for each in self._scene.plain if len(self._shared[each].above) > len(around.above)}
        passed = sum(0 <= layout.distance(each.index) < distance for each in self._scene.amounts if each.tile)
        return found | {
            "before heading": distance < 0,
            "far before heading": scaled(max(0, -distance) / 50),
            "far after heading": scaled(max(0, distance) / 50),
            "shared text": scaled(layout.size(around) / 100),
            "shares only the page": layout.size(around) > 0.9 * len(layout.text) > 500,
            "levels above heading": scaled(len(layout.heading[0].above) - len(around.above)),
            "own levels": scaled(len(layout.own_path(amount.place))),
            "plain closer": scaled(len(closer - {amount.value})),
            "tiles passed": scaled(passed),
        }

    @cached_property
    def _shared(self) -> dict[Amount, Place]:
        heading = self._layout.heading
        return {each: self._layout.around(each.place, heading[0]) for each in self._scene.plain} if heading else {}

    def _to_buttons(self, amount: Amount) -> Features:
        layout = self._layout
        if not self._scene.buttons:
            return {"no button": 1}
        ahead = [layout.starts[layout.first_piece(each.node)] - amount.money.start for each in self._scene.buttons]
        gap = min((each for each in ahead if each >= -20), default=5000)
        nearest = self._scene.buttons[min(range(len(ahead)), key=lambda at: abs(ahead[at]))]
        distance = layout.distance(amount.index)
        return {
            "button ahead": 2 - scaled(min(max(gap, 0), 5000) / 50),
            "button close": 2 - scaled(min(layout.size(layout.around(amount.place, nearest)), 5000) / 50),
            "buttons passed": scaled(sum(-distance < each < -20 for each in ahead)),
        }

    def _to_alike(self, amount: Amount) -> Features:
        """Returns how it stands to the amounts of its value, and to those that are set as it is."""
        route = self._scene.routes[amount]
        echoes = [each for each in self._scene.own if each.value == amount.value and each is not amount]
        alike = [
            each for each in self._scene.amounts if self._scene.routes[each] == route and each.value != amount.value
        ]
        values = [each.value for each in self._scene.near if each.role != "other"] or [amount.value]
        return {
            "echoes": scaled(len({self._scene.routes[each] for each in echoes} - {route})),
            "echo is former": any(each.role == "former" for each in echoes),
            "echo is other": any(each.role in ("other", "unit", "net") for each in echoes),
            "alike": scaled(len({each.value for each in alike})),
            "alike earlier": any(_precedes(each, amount) for each in alike),
            "alike lower": any(each.value < amount.value for each in alike),
            "far below the highest": 5 * amount.value < max(values),
            "highest": amount.value >= max(values),
            "in title": amount.money.amount.partition(".")[0] in self._title_numbers,
        }

    @cached_property
    def _title_numbers(self) -> set[str]:
        return set(re.findall(r"(?<=[$€£₹])\d+|\d+(?=[.,]\d\d\b| ?[€₽р])", self._layout.document.title[:300]))

    def _to_neighbours(self, amount: Amount) -> Features:
        """Returns what the amounts beside it tell, by their roles and by arithmetic."""
        value = amount.value
        beside = [each for each in self._scene.beside(amount) if each.value != value][:6]
        shown = [each for each in beside if not self._layout.is_hidden(each.place)]
        pair = [each for each in shown if gap_between(each, amount) < 25 and _may_be_a_pair(each, amount)]
        pair = [each for each in pair if each.role == "price" and not _PER.match(self._layout.text, each.money.end)]
        lower = [each for each in pair if each.value < value and each.place.tag != "option"]
        values = {each.value for each in beside}
        return {
            "former beside": any(each.role == "former" and each.value > value for each in shown),
            "lower beside": bool(lower),
            "regular with lower beside": bool(lower) and "regular" in amount.cues | amount.names,
            "current beside": any("current" in each.names for each in pair) and "current" not in amount.names,
            "called current beside": any("current" in each.cues for each in pair) and "current" not in amount.cues,
            "higher beside": any(each.value > value and each.place.tag != "option" for each in pair),
            "discounted from": any(each.value > value and self._is_discount(each, amount) for each in shown),
            "discounted to": any(each.value < value and self._is_discount(amount, each) for each in lower),
            "with tax": any(is_taxed(value, each.value) for each in shown if each.role == "net"),
            "net beside plain": amount.role == "net" and any(each.value > value for each in self._scene.plain),
            "unit beside priced": amount.role == "unit"
            and any(each.role in ("price", "net") for each in self._scene.near),
            "a difference": any(abs(one - other) == value < min(one, other) for one, other in combinations(values, 2)),
            "a part": any(_is_multiple(each.value, value) for each in beside if each.role == "price"),
            "has parts": any(_is_multiple(value, each.value) for each in beside if each.role == "other"),
        }

    def _is_discount(self, higher: Amount, lower: Amount) -> bool:
        """Does a percentage or a saving that the page states lead from the one to the other?"""
        saving = higher.value - lower.value
        if any(each.value == saving for each in self._scene.beside(lower)):
            return True
        return any(abs(each - float(100 * saving / higher.value)) < 1 for each in self._percentages(higher, lower))

    def _other_discount(self, higher: Amount, lower: Amount) -> bool:
        return bool(self._percentages(higher, lower)) and not self._is_discount(higher, lower)

    def _percentages(self, higher: Amount, lower: Amount) -> list[float]:
        start, end = min(higher.money.start, lower.money.start), max(higher.money.end, lower.money.end)
        stated = _PERCENT.findall(self._layout.text, max(0, start - 30), end + 30)
        return [float((one or other).replace(",", ".")) for one, other in stated]


def _may_be_a_pair(one: Amount, other: Amount) -> bool:
    """May one be the other's former price? A clearance goes further than a sale, but then the names say so."""
    lower, higher = sorted((one, other), key=lambda each: each.value)
    return higher.value < 5 * lower.value or ("current" in lower.names and "regular" in higher.names)


def _precedes(one: Amount, other: Amount) -> bool:
    return one.money.start < other.money.start


def _is_between(amount: Amount, one: Amount, other: Amount) -> bool:
    return amount not in (one, other) and _precedes(amount, one) != _precedes(amount, other)


def _is_multiple(whole: Decimal, part: Decimal) -> bool:
    """Is it what three to 48 instalments of the part come to?"""
    count = round(whole / part)
    return 3 <= count <= 48 and part > 1 and abs(whole / count - part) < Decimal("0.011")
