"""A crawl's tables, to a file or to the caller."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, Unpack

from crawler.api.overwriting import refuse_overwriting
from crawler.api.own_list import ListOptions, watch_list
from crawler.api.state import State, chosen_run, reading, warn_if_no_map
from crawler.errors import UsageError
from crawler.log import notice, tell, warn
from crawler.notices import Action
from crawler.reports import formats, history
from crawler.reports.changes import KINDS, Filter, changes
from crawler.reports.output import STANDARD_OUTPUT, check_writable, output
from crawler.reports.table import Table, as_decimal
from crawler.reports.tables import TABLES
from crawler.store.database import Database
from crawler.store.runs import Run

File = str | os.PathLike[str] | None
Columns = str | Sequence[str] | None

_TABLES = {**TABLES, "history": history.table}


class ChangeOptions(ListOptions, total=False):
    """Which changes are wanted."""

    against: int | None
    threshold: str | float | None
    everything: bool
    only: str | Sequence[str] | None


@dataclass
class Output:
    """The files that a table is to be written to."""

    csv: File = None
    xlsx: File = None
    jsonl: File = None
    excel: bool = False
    columns: Columns = None

    def targets(self) -> dict[str, str]:
        """Returns each format that is wanted, with its file."""
        named = {"csv": self.csv, "xlsx": self.xlsx, "jsonl": self.jsonl}
        return {kind: os.fspath(file) for kind, file in named.items() if file}

    def check(self, table_columns: list[str] | None = None) -> None:
        """Refuses before a long job what could not be written after it."""
        targets = self.targets()
        if self.excel and not self.csv:
            raise UsageError("export.excel_without_csv")
        if table_columns is not None:
            narrowed(Table(table_columns, []), self.columns)
        if self.columns is not None and not targets:
            raise UsageError("export.columns_without_file")
        for target in targets.values():
            check_writable(target)

    def write_from(self, state: State, name: str, table_in: Callable[[Database], Table]) -> int:
        """Reads the table anew for each file, as its rows are streamed. Returns their number."""

        def fill(kind: str, file: IO[bytes]) -> int:
            with reading(state) as database:
                return self.write_table(kind, file, {name: table_in(database)})

        return self.write(fill)

    def write(self, fill: Callable[[str, IO[bytes]], int]) -> int:
        """`fill` is given each format and its file, and returns the number of rows."""
        count = 0
        for kind, target in self.targets().items():
            if (ending := Path(target).suffix.lower()[1:]) in ("csv", "xlsx", "jsonl") and ending != kind:
                warn("export.other_ending", file=target, format=kind, ending=ending)
            with output(target) as file:
                count = fill(kind, file)
            if target != STANDARD_OUTPUT:
                notice("export.wrote", rows=count, file=target)
        return count

    def write_table(self, kind: str, file: IO[bytes], sheets: dict[str, Table]) -> int:
        """Writes the first table, and the others too where the format has sheets."""
        name = next(iter(sheets))
        table = narrowed(sheets[name], self.columns)
        if kind == "xlsx":
            from crawler.reports.workbook import write_xlsx  # slow to import

            return write_xlsx(sheets | {name: table}, file)
        return formats.write_csv(table, file, self.excel) if kind == "csv" else formats.write_jsonl(table, file)


def rows(
    table: str = "products",
    *,
    state: State = None,
    run: int | None = None,
    columns: Columns = None,
    **options: Unpack[ChangeOptions],
) -> Iterator[dict[str, Any]]:
    """Yields each row of a table as a dict, with the values that JSON Lines would hold.

    The `options` are those of `diff`, and only for the changes table. Raises UsageError if there is no crawl.
    """
    source = _Source(table, run, change_filter(**options))
    with reading(state) as database:
        found = narrowed(source.table(database), columns)
        for row in found.rows:
            yield dict(zip(found.columns, row, strict=True))


def export(
    table: str = "products",
    *,
    state: State = None,
    run: int | None = None,
    csv: File = None,
    xlsx: File = None,
    jsonl: File = None,
    excel: bool = False,
    columns: Columns = None,
    **options: Unpack[ChangeOptions],
) -> int:
    """Writes a table to each file that is named, and returns the number of rows.

    A file is replaced whole or not at all. Raises UsageError if there is no crawl, and CrawlError on a full disk.
    """
    files = Output(csv, xlsx, jsonl, excel, columns)
    if not files.targets() and not excel:
        raise UsageError("export.no_file", then=Action("export", table, csv=f"{table}.csv"))
    refuse_overwriting(files.targets(), list_files(options), [state])
    files.check()
    for kind, target in files.targets().items():
        if target in _TABLES and target != table:
            raise UsageError("export.table_as_file", then=Action("export", target, **{kind: f"{target}.{kind}"}))
    return files.write_from(state, table, _Source(table, run, change_filter(**options)).table)


class _Source:
    """Gives a table as often as it is asked, always of the same run, and warns only once."""

    def __init__(self, name: str, number: int | None, wanted: Filter) -> None:
        if name not in _TABLES:
            raise UsageError("export.no_such_table", name=name, tables=list(_TABLES))
        if name != "changes" and wanted != Filter():
            raise UsageError("export.only_for_changes", then=Action("export", "changes", csv="changes.csv"))
        self._name, self._number, self._wanted = name, number, wanted
        self._run: Run | None = None

    def table(self, database: Database) -> Table:
        is_first, is_of_site = self._run is None, self._name in ("pages", "links", "broken")
        run = self._run or chosen_run(database, self._number, may_be_a_check=is_of_site)
        if self._name == "changes":
            self._wanted = self._wanted.matched_in(database, run)
            table = changes(database, run, self._wanted)
        else:
            table = _TABLES[self._name](database, run)
        if is_first:
            self._run = run
            for told in table.notices:
                tell(told)
            if is_of_site:
                warn_if_no_map(run)
        return table


def check_output(table_columns: list[str], /, **options: Any) -> None:
    """Refuses before a long job the output options that `export` would refuse after it."""
    Output(**options).check(table_columns)


def list_files(options: ListOptions) -> dict[str, File]:
    """Returns the files that are read to narrow the changes to the user's list."""
    return {"mine": options.get("mine"), "matches": options.get("matches")}


def change_filter(**options: Unpack[ChangeOptions]) -> Filter:
    refuse_unknown(options, ChangeOptions.__optional_keys__)
    threshold, only = options.get("threshold"), options.get("only")
    percent = Decimal(0) if threshold is None else as_decimal(str(threshold).removesuffix("%").strip())
    if percent is None or percent < 0:
        raise UsageError("export.wrong_threshold", value=threshold)
    kinds = None if only is None else frozenset(_names(only.lower() if isinstance(only, str) else ",".join(only)))
    if kinds is not None and (not kinds or kinds - set(KINDS)):
        raise UsageError("export.wrong_kind", kinds=",".join(KINDS), value=min(kinds - set(KINDS), default=""))
    wanted = Filter(options.get("against"), percent, options.get("everything", False), kinds)
    if not any(options.get(name) for name in ListOptions.__optional_keys__):
        return wanted
    return replace(wanted, mine=watch_list(options))


def refuse_unknown(options: Mapping[str, object], known: frozenset[str]) -> None:
    if unknown := options.keys() - known:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def narrowed(table: Table, columns: Columns) -> Table:
    if columns is None:
        return table
    if not (names := _names(columns)):
        raise UsageError("export.no_columns")
    return table.narrowed(names)


def _names(given: str | Sequence[str]) -> list[str]:
    return [name.strip() for name in (given.split(",") if isinstance(given, str) else given) if name.strip()]
