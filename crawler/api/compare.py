"""`crawl compare`: the user's products beside those of other shops.

`find_comparison` is a query. Each of the steps after it tells or writes one thing, and `compare_prices` takes them all.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Unpack

from crawler.api.export import Columns, File, Output, refuse_unknown
from crawler.api.overwriting import refuse_overwriting
from crawler.api.own_list import ListOptions, describe, read_list
from crawler.api.state import State, chosen_run, location, reading
from crawler.compare import comparison
from crawler.compare.answers import AnswerFile, read_answers
from crawler.compare.comparison import Comparison
from crawler.compare.items import Item, PriceList
from crawler.compare.shops import Shops, read_shops
from crawler.errors import UsageError
from crawler.log import NOTICE, notice, tell, warn
from crawler.notices import Notice
from crawler.reports import answer_file
from crawler.reports import comparison as tables
from crawler.reports.findings import notes
from crawler.reports.output import STANDARD_OUTPUT, check_writable, output
from crawler.reports.table import Table

States = State | Sequence[State]


class Compared(NamedTuple):
    """A comparison, and the user's side of it as it was read."""

    mine: PriceList
    comparison: Comparison


def compare_prices(
    *,
    state: States = None,
    currency: str | None = None,
    tax: str | None = None,
    wide: bool = False,
    html: File = None,
    csv: File = None,
    xlsx: File = None,
    jsonl: File = None,
    excel: bool = False,
    columns: Columns = None,
    **options: Unpack[ListOptions],
) -> Comparison:
    """Sets the products of `mine`, or else of the first state, beside each shop's, and writes the files named.

        for line in crawler.compare_prices(mine="prices.xlsx", state=["north", "south"]).lines:
            print(line.item.name, line.gap, line.best and line.best.shop)

    New likely matches are added to the file `matches`, whose answers are obeyed. `currency` and `tax` describe the
    user's prices. Raises UsageError for a list that could be read in two ways, or a state without a crawl.
    """
    refuse_unknown(options, ListOptions.__optional_keys__)
    files = Output(csv, xlsx, jsonl, excel, columns)
    check_files(files, html, state, options)
    compared = find_comparison(state, currency, tax, options)
    tell_of(compared)
    write_tables(compared.comparison, files, wide)
    if html:
        write_page(compared.comparison, html)
    if matches := options.get("matches"):
        add_likely(compared.comparison, matches)
    return compared.comparison


def check_files(files: Output, html: File, state: States, options: ListOptions) -> None:
    """Refuses before the comparison what could not be written after it."""
    files.check()
    pages = {"html": html, "matches": options.get("matches")}
    for page in filter(None, pages.values()):
        check_writable(os.fspath(page))
    refuse_overwriting({**files.targets(), **pages}, {"mine": options.get("mine")}, _listed(state))


def find_comparison(state: States, currency: str | None, tax: str | None, options: ListOptions) -> Compared:
    """Returns the comparison, with the user's answers obeyed. It writes nothing."""
    matches = options.get("matches")
    answers = read_answers(Path(matches)) if matches and Path(matches).exists() else AnswerFile()
    states = _States(_listed(state))
    mine = read_list(options) or states.take_own()
    describe(mine, currency, tax)
    result = comparison.compare(mine, states.shops(), answers)
    result.warnings += states.warnings
    return Compared(mine, result)


def tell_of(compared: Compared) -> None:
    """Logs how the list was read, and then the warnings."""
    for note in compared.mine.notes:
        tell(note, NOTICE)
    for warning in compared.comparison.warnings:
        warn("list.warning", text=warning)


def write_tables(result: Comparison, files: Output, wide: bool) -> None:
    """Writes the table to each file. A workbook also gets the other view, and what there is to check."""
    files.write(lambda kind, file: files.write_table(kind, file, _sheets(result, wide)))


def write_page(result: Comparison, html: str | os.PathLike[str]) -> None:
    from crawler.reports.report.page import write_comparison  # slow to import

    target = os.fspath(html)
    with output(target) as file:
        write_comparison(result, file)
    if target != STANDARD_OUTPUT:
        notice("list.wrote_page", file=target)


def add_likely(result: Comparison, matches: str | os.PathLike[str]) -> None:
    """Adds the likely matches that the file of answers lacks. Without any, the file is left untouched."""
    new = [match for match in result.likely if not match.is_listed]
    if new or not Path(matches).exists():
        answer_file.add_rows(os.fspath(matches), tables.likely(replace(result, likely=new)))
        notice("answers.added", pairs=len(new), file=os.fspath(matches))


def _listed(state: States) -> list[State]:
    if state is None or isinstance(state, str | os.PathLike):
        return [state]
    return list(state) or [None]


class _States:
    """The states to compare with, read one at a time so that only one is in memory."""

    def __init__(self, states: list[State]) -> None:
        self._unread = list(dict.fromkeys(map(location, states)))
        self._ready: dict[str, list[Item]] = {}
        self._names: set[str] = set()
        self.warnings: list[str] = []

    def take_own(self) -> PriceList:
        """Returns the first state's products; of a lone state, those of its first site."""
        shops, _, of_first_site = self._read(self._unread.pop(0))
        if not self._unread:
            self._ready = {name: items for name, items in shops.items() if name not in of_first_site}
            if not self._ready:
                raise UsageError("list.nothing_to_compare")
            shops = {name: shops[name] for name in of_first_site}
        if not shops:
            raise UsageError("list.no_own_products")
        own = [item for items in shops.values() for item in items]
        return PriceList(own, notes=[Notice("list.taken_as_yours", shops=list(shops))])

    def shops(self) -> Iterator[tuple[str, list[Item]]]:
        while self._ready or self._unread:
            self._ready = self._ready or self._read(self._unread.pop(0)).items
            if name := next(iter(self._ready), None):
                yield name, self._ready.pop(name)

    def _read(self, state: str) -> Shops:
        with reading(state) as database:
            items, warnings, of_first_site = read_shops(database, run := chosen_run(database, None))
            if run.state == "finished":
                gaps = [note.text for note in notes(run) if note.is_gap]
                warnings += [str(Notice("list.crawl_may_lack", state=database.name, gap=gap)) for gap in gaps]
            # One shop may be in two states, as with a cookie for each of its branches.
            named = {f"{shop} ({database.name})" if shop in self._names else shop: items[shop] for shop in items}
        self._names.update(named)
        self.warnings += warnings
        return Shops(named, warnings, of_first_site)


def _sheets(result: Comparison, wide: bool) -> dict[str, Table]:
    views = [("by shop", tables.by_shop(result)), ("by product", tables.wide(result))]
    sheets = dict(reversed(views) if wide else views)
    if result.likely:
        sheets["likely"] = tables.likely(result)
    if result.unit_prices:
        sheets["other sizes"] = tables.other_sizes(result)
    if (doubtful := tables.doubtful(result)).rows:
        sheets["to check"] = doubtful
    if result.warnings:
        sheets["warnings"] = Table(["warning"], [[warning] for warning in result.warnings])
    return sheets
