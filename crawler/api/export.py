"""A crawl's tables, to a file or to the caller."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

from crawler.api.state import State, chosen_run, reading
from crawler.errors import UsageError
from crawler.log import log, notice
from crawler.reports import formats
from crawler.reports.changes import Comparison, changes
from crawler.reports.output import STANDARD_OUTPUT, check_writable, output
from crawler.reports.table import Table, as_decimal
from crawler.reports.tables import TABLES
from crawler.store.database import Database
from crawler.store.runs import Run
from crawler.text import counted

File = str | os.PathLike[str] | None
Columns = str | Sequence[str] | None
Percent = str | float | None


@dataclass
class _Output:
    csv: File = None
    xlsx: File = None
    jsonl: File = None
    excel: bool = False
    columns: Columns = None

    def targets(self) -> dict[str, str]:
        """Each format that is wanted, with its file."""
        named = {"csv": self.csv, "xlsx": self.xlsx, "jsonl": self.jsonl}
        targets = {kind: os.fspath(file) for kind, file in named.items() if file}
        if self.excel and not self.csv:
            raise UsageError("--excel changes how --csv is written. For an Excel workbook, use --xlsx FILE alone.")
        if len(set(map(os.path.realpath, targets.values()))) < len(targets):
            raise UsageError("Give each format a file of its own.")
        for target in targets.values():
            check_writable(target)
        return targets

    def write(self, kind: str, table: Table, name: str, file: IO[bytes]) -> int:
        if kind == "xlsx":
            from crawler.reports.workbook import write_xlsx  # slow to import

            return write_xlsx(table, file, name)
        return formats.write_csv(table, file, self.excel) if kind == "csv" else formats.write_jsonl(table, file)


def rows(
    table: str = "products",
    *,
    state: State = None,
    run: int | None = None,
    columns: Columns = None,
    against: int | None = None,
    threshold: Percent = None,
    everything: bool = False,
) -> Iterator[dict[str, Any]]:
    """Each row of a table as a dict, with the values that JSON Lines would hold."""
    comparison = comparison_of(against, threshold, everything)
    with reading(state) as database:
        found = _narrowed(_table(database, table, chosen_run(database, run), comparison), columns)
        warn_of(found)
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
    against: int | None = None,
    threshold: Percent = None,
    everything: bool = False,
) -> int:
    """Writes a table to each file that is named, and returns the number of rows."""
    wanted, comparison = _Output(csv, xlsx, jsonl, excel, columns), comparison_of(against, threshold, everything)
    if not (targets := wanted.targets()):
        raise UsageError("Name a file to write, such as: crawl export --csv products.csv")
    for kind, target in targets.items():
        if target in TABLES and target != table:
            raise UsageError(f"The table comes before the file: crawl export {target} --{kind} {target}.{kind}")
        if (ending := Path(target).suffix.lower()[1:]) in ("csv", "xlsx", "jsonl") and ending != kind:
            log.warning("%s gets the format of --%s, despite its name. See crawl export --%s.", target, kind, ending)
    count, chosen = 0, None
    for kind, target in targets.items():
        with output(target) as file, reading(state) as database:
            is_first, chosen = chosen is None, chosen or chosen_run(database, run)
            found = _narrowed(_table(database, table, chosen, comparison), columns)
            if is_first:
                warn_of(found)
            count = wanted.write(kind, found, table, file)
        if target != STANDARD_OUTPUT:
            notice("Wrote %s to %s.", counted(count, "row"), target)
    return count


def check_output(table_columns: list[str], /, **options: Any) -> None:
    """Refuses before a long job the output options that `export` would refuse after it."""
    wanted = _Output(**options)
    _narrowed(Table(table_columns, []), wanted.columns)
    targets = wanted.targets()
    if wanted.columns is not None and not targets:
        raise UsageError("--columns needs a file to write: add --csv, --xlsx or --jsonl.")


def comparison_of(against: int | None, threshold: Percent, everything: bool) -> Comparison:
    percent = Decimal(0) if threshold is None else as_decimal(str(threshold).removesuffix("%").strip())
    if percent is None or percent < 0:
        raise UsageError(f"--threshold: expected a percentage such as 5 or 2.5%, not {threshold!r}.")
    return Comparison(against, percent, everything)


def warn_of(table: Table) -> None:
    for warning in table.warnings:
        log.warning("%s", warning)


def _table(database: Database, name: str, run: Run, comparison: Comparison) -> Table:
    if name == "changes":
        return changes(database, run, comparison)
    if name not in TABLES:
        raise UsageError(f"There is no table {name!r}. The tables are {', '.join(TABLES)}.")
    if comparison != Comparison():
        raise UsageError("--against, --threshold and --all are for the changes table: crawl export changes")
    return TABLES[name](database, run)


def _narrowed(table: Table, columns: Columns) -> Table:
    if columns is None:
        return table
    names = [name.strip() for name in (columns.split(",") if isinstance(columns, str) else columns) if name.strip()]
    if not names:
        raise UsageError("--columns: name at least one, such as url,name,price.")
    return table.narrowed(names)
