"""A crawl's tables, to a file or to the caller."""

import os
from collections.abc import Iterator
from typing import Any

from crawler.api.state import State, chosen_run, reading
from crawler.errors import UsageError
from crawler.log import notice
from crawler.reports import formats
from crawler.reports.output import STANDARD_OUTPUT, output
from crawler.reports.table import Table
from crawler.reports.tables import TABLES
from crawler.store.database import Database
from crawler.text import counted

File = str | os.PathLike[str] | None


def rows(table: str = "products", *, state: State = None, run: int | None = None) -> Iterator[dict[str, Any]]:
    """Each row of a table as a dict, with the values that JSON Lines would hold."""
    with reading(state) as database:
        found = _table(database, table, run)
        for row in found.rows:
            yield dict(zip(found.columns, row, strict=True))


def export(
    table: str = "products", *, state: State = None, run: int | None = None, csv: File = None, jsonl: File = None
) -> int:
    """Writes a table to each file that is named, and returns the number of rows."""
    targets = [
        (os.fspath(file), write) for file, write in ((csv, formats.write_csv), (jsonl, formats.write_jsonl)) if file
    ]
    if not targets:
        raise UsageError("Name a file to write, such as: crawl export --csv products.csv")
    count = 0
    for target, write in targets:
        with output(target) as file, reading(state) as database:
            count = write(_table(database, table, run), file)
        if target != STANDARD_OUTPUT:
            notice("Wrote %s to %s.", counted(count, "row"), target)
    return count


def _table(database: Database, name: str, run: int | None) -> Table:
    if name not in TABLES:
        raise UsageError(f"There is no table {name!r}. The tables are {', '.join(TABLES)}.")
    return TABLES[name](database, chosen_run(database, run))
