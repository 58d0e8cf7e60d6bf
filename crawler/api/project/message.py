"""A digest as a message: a title, a summary and a section for each kind of news."""

from crawler.notices import Notice
from crawler.project.digest import Digest, News
from crawler.project.standings import day_of
from crawler.reports.money import money, signed
from crawler.reports.notification import Section

_HEADINGS = {
    "unchecked": Notice("digest.unchecked"),
    "undercut": Notice("digest.undercut"),
    "no-longer-undercut": Notice("digest.no_longer_undercut"),
    "sold-out": Notice("digest.sold_out"),
    "drop": Notice("digest.drop"),
    "rise": Notice("digest.rise"),
    "restock": Notice("digest.restock"),
    "new": Notice("digest.new"),
    "removed": Notice("digest.removed"),
    "matches": Notice("digest.matches"),
}
_MOST_NAMED = 5
_WITH_A_LIST = {"sold-out": Notice("digest.room_to_raise"), "new": Notice("digest.not_carried")}


def of(digest: Digest) -> tuple[str, str, list[Section]]:
    sections = [
        Section(str(heading(digest, kind)), [str(line_in(digest, each)) for each in news], digest.counts[kind])
        for kind, news in digest.news.items()
    ]
    counts = [f"{digest.counts[kind]:,} {_in_a_title(kind, digest.counts[kind])}" for kind in digest.news]
    title = Notice("digest.title", counts=counts[:3])
    return str(title), " ".join(map(str, summary(digest))), sections


def heading(digest: Digest, kind: str) -> Notice:
    return _WITH_A_LIST[kind] if digest.positions and kind in _WITH_A_LIST else _HEADINGS[kind]


def summary(digest: Digest) -> list[Notice]:
    """Returns where the user stands, and how many shops that rests on."""
    positions, said = digest.positions, []
    if positions:
        counts = positions["undercut"], positions["level"], positions["cheapest"], positions.total()
        said.append(
            Notice("digest.standing", undercut=counts[0], level=counts[1], cheapest=counts[2], products=counts[3])
        )
    if digest.failing:
        named = [Notice("digest.shop_since", shop=each.shop, day=day_of(each.time)) for each in digest.failing]
        said.append(Notice("digest.some_shops", failing=len(named), shops=digest.shops, named=named[:_MOST_NAMED]))
    if digest.guessed_currency:
        said.append(Notice("digest.guessed_currency", currency=digest.guessed_currency))
    if digest.lacks_currency:
        said.append(Notice("digest.lacks_currency"))
    return said or [Notice("digest.all_shops", shops=digest.shops)]


def about_tax(digest: Digest) -> list[Notice]:
    """Returns what is assumed of a list that does not say, since no price shows that. An alert has no room for it."""
    if not digest.guessed_tax:
        return []
    return [Notice("digest.taken_with_tax" if digest.guessed_tax == "included" else "digest.taken_without_tax")]


def line(news: News, latest: int | None) -> Notice:
    """Returns one piece of news. One from before the latest update, as after a failed delivery, has its day."""
    if news.kind == "unchecked":
        return Notice("digest.shop_failing", shop=news.shop, day=day_of(news.time), problem=news.problem)
    text = _about_mine(news) if news.item else _about_theirs(news)
    return text if day_of(news.time) == day_of(latest) else Notice("digest.dated", news=text, day=day_of(news.time))


def line_in(digest: Digest, news: News) -> Notice:
    """Returns a line of this digest. An outage may be over by the time that its news is delivered."""
    is_over = (news.shop, news.time) not in {(each.shop, each.time) for each in digest.failing}
    if news.kind == "unchecked" and is_over:
        return Notice("digest.shop_failed", shop=news.shop, day=day_of(news.time))
    return line(news, digest.time)


def _about_mine(news: News) -> Notice:
    name = f"{news.my_name} [{news.my_sku}]" if news.my_sku and news.my_sku != news.my_name else news.my_name
    mine, old, new = (money(price, news.currency) for price in (news.my_price, news.old, news.new))
    gap = signed(None if news.percent is None else str(news.percent))
    if news.kind == "matches":
        return Notice("digest.may_be", name=name, theirs=news.their_name, shop=news.shop)
    if news.kind in ("drop", "rise"):
        return Notice("digest.rival_moved", name=name, mine=mine, shop=news.shop, old=old, new=new, move=gap)
    if news.kind == "sold-out" and news.new:
        return Notice("digest.sold_out_next", name=name, mine=mine, shop=news.shop, next=new, gap=gap)
    if news.kind == "sold-out":
        return Notice("digest.sold_out_alone", name=name, mine=mine, shop=news.shop)
    return Notice("digest.gap", name=name, mine=mine, shop=news.shop, theirs=new, gap=gap)


def _about_theirs(news: News) -> Notice:
    old, new = money(news.old, news.currency), money(news.new, news.currency)
    name = news.their_name or news.url
    if news.kind in ("drop", "rise"):
        move = signed(str(news.percent))
        return Notice("digest.moved", name=name, shop=news.shop, old=old, new=new, move=move, url=news.url)
    return Notice("digest.product", name=" ".join(filter(None, [name, new or old])), shop=news.shop, url=news.url)


def _in_a_title(kind: str, number: int) -> str:
    plural = "s" * (number != 1)
    words = {
        "unchecked": f"shop{plural} not checked",
        "undercut": "newly undercut",
        "drop": f"price drop{plural}",
        "rise": f"price rise{plural}",
        "restock": "back in stock",
        "matches": "to answer",
    }
    return words.get(kind, kind.replace("-", " "))
