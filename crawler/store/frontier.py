"""The frontier and the visited set, which are one table: a URL leaves the queue only with its result."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from operator import attrgetter, itemgetter
from typing import NamedTuple

from crawler.model import ranks
from crawler.model.tasks import Cause, Content, Role
from crawler.store.database import Database, Row
from crawler.store.entry import CLICK, Entry, Fetch, Route, Step, Yielded, tally_name
from crawler.store.runs import Run

# The stored names, in the order in which rows hold them. Each is also a field's name, unless _RENAMED says otherwise.
_FIXED = ("url_id", "host")
_CLAIMED = ("role", "state", "lease")
_CHANGING = (
    *_CLAIMED, "due", "boost", "rank", "family", "vouched", "in_category", "promising", "required", "guessed",
    "distance", "found_on", "text", "text_on", "in_sitemap", "unsettled", "previous", "kept", "attempts", "deferrals",
    "crashes", "refetches", "spelling", "sets_cookie", "is_gate", "status", "cause", "reason", "redirect_to",
    "fetched_at", "news", "useful", "products_fingerprint", "plan", "unread_runs",
)  # fmt: skip
_CONTENT = (
    "title", "content_type", "canonical", "indexable", "shell", "etag", "last_modified", "text_hash", "links", "body",
    "fragments", "products", "observations", "listing", "reader", "hook_error", "remark", "is_retired",
)  # fmt: skip
_RENAMED = {"unsettled": "links_pending", "vouched": "has_good_source"}

_STORED = (*_FIXED, *_CHANGING, "id")
_FIELDS = ["url", *(_RENAMED.get(column, column) for column in _STORED)]
_CONTENT_FIELDS = [_RENAMED.get(column, column) for column in _CONTENT]
_SELECT = f"SELECT (SELECT url FROM urls WHERE urls.id = url_id), {', '.join(_STORED)} FROM pages"
_PARTS = {"route": Route, "fetch": Fetch, "yielded": Yielded}
_PATHS = {each.name: f"{name}.{each.name}" for name, part in _PARTS.items() for each in fields(part)}
_row_of = attrgetter(*(_PATHS.get(name, name) for name in _FIELDS))
_content_row_of = attrgetter(*_CONTENT_FIELDS)
_tallied = itemgetter(*map(_FIELDS.index, ["role", "state", "kept"]))
_own_values, _route_values, _fetch_values, _yielded_values = (
    itemgetter(*(_FIELDS.index(each.name) for each in fields(record) if each.name not in _PARTS))
    for record in (Entry, *_PARTS.values())
)
_AFTER_LEASE = _FIELDS.index("lease") + 1
_BATCH = 1000


class KnownRoute(NamedTuple):
    """As much of an entry as tells whether another link to it matters."""

    host: str
    role: Role
    distance: int
    found_on: int | None
    text_on: int | None
    awaits_good_link: bool  # it is a guess, or it is yet to be fetched and has no good source


class Visit(NamedTuple):
    content: Content
    status: int
    fetched_at: int


class Frontier:
    """Entries are changed in place and written by `flush`, which also keeps the run's tally."""

    def __init__(self, database: Database, run: Run) -> None:
        self._database = database
        self._run = run
        self._held: dict[int, Entry] = {}
        self._stored: dict[int, Row] = {}
        self._contents: dict[int, Content] = {}
        self._missing: set[int] = set()

    def add(self, entry: Entry) -> None:
        self._held[entry.url_id] = entry
        self._missing.discard(entry.url_id)

    def get(self, url_id: int) -> Entry | None:
        return self.load([url_id]).get(url_id)

    def load(self, url_ids: Iterable[int]) -> dict[int, Entry]:
        wanted = list(url_ids)
        if missing := [url_id for url_id in wanted if url_id not in self._held and url_id not in self._missing]:
            self._select("run = ? AND url_id IN (?)", self._run.id, missing)
            self._missing.update(url_id for url_id in missing if url_id not in self._held)
        return {url_id: self._held[url_id] for url_id in wanted if url_id in self._held}

    def routes(self, url_ids: set[int]) -> dict[int, KnownRoute]:
        """Returns those that are known. It is far cheaper than `load`."""
        found = {url_id: route_of(self._held[url_id]) for url_id in url_ids if url_id in self._held}
        if missing := list(url_ids - found.keys()):
            sql = """SELECT url_id, host, role, distance, found_on, text_on,
                guessed = 1 OR (vouched = 0 AND state IN ('queued', 'skipped'))
                FROM pages WHERE run = ? AND url_id IN (?)"""
            found.update((row[0], KnownRoute(*row[1:])) for row in self._database.query(sql, self._run.id, missing))
        return found

    def has_work_before(self, rank: int, hosts: list[str]) -> bool:
        """Is a URL of these hosts that ranks before this queued or in flight? This may read the queue's whole index."""
        self.flush()
        sql = """SELECT EXISTS (SELECT 1 FROM pages WHERE lease IS NOT NULL AND host IN (?) AND rank < ?)
            OR EXISTS (SELECT 1 FROM pages WHERE run = ? AND host IN (?) AND state = 'queued' AND rank < ?)"""
        return bool(self._database.query(sql, hosts, rank, self._run.id, hosts, rank)[0][0])

    def heads(self, wanted: dict[str, int]) -> list[Entry]:
        """The front of each host's queue."""
        sql = f"{_SELECT} WHERE run = ? AND host = ? AND state = 'queued' ORDER BY boost DESC, rank, id LIMIT ?"
        return self._hold(self._database.query_each(sql, [(self._run.id, *want) for want in wanted.items()]))

    def in_flight(self) -> dict[str, int]:
        """For each host, on all machines."""
        return dict(self._database.query("SELECT host, count(*) FROM pages WHERE lease IS NOT NULL GROUP BY host"))

    def leased(self) -> list[Entry]:
        self.flush()
        return self._select("lease IS NOT NULL")

    def done_waiting(self, now: float) -> list[Entry]:
        return self._select("run = ? AND state = 'waiting' AND due <= ? LIMIT ?", self._run.id, now, _BATCH)

    def next_retry(self) -> float | None:
        sql = "SELECT min(due) FROM pages WHERE run = ? AND state = 'waiting'"
        due: float | None = self._database.query(sql, self._run.id)[0][0]
        return due

    def with_pending_links(self, most: int) -> list[Entry]:
        """Returns the nearest first, so that few pages have their links followed twice."""
        self.flush()
        return self._select("run = ? AND unsettled = 1 ORDER BY distance LIMIT ?", self._run.id, most)

    def mark_all_links_pending(self) -> None:
        """Has every stored link looked at again, for a scope that has grown."""
        for entry in self._held.values():
            entry.route.links_pending |= entry.state in ("ok", "redirect")
        self.flush()
        self._database.query(
            "UPDATE pages SET unsettled = 1 WHERE run = ? AND state IN ('ok', 'redirect')", self._run.id
        )

    def redirects_to_any(self, url_ids: list[int]) -> list[Entry]:
        self.flush()
        return self._select("run = ? AND redirect_to IN (?)", self._run.id, url_ids) if url_ids else []

    def rerank(self, by_family: dict[int, int]) -> None:
        """Gives these families' queued URLs a new rank, but for those that go first for reasons of their own."""
        if not by_family:
            return
        self.flush()
        sql = """UPDATE pages SET rank = ? + (url_id & ?) WHERE run = ? AND family IN (?) AND state = 'queued'
            AND rank >= 0 AND (promising = 0 OR rank > ?)"""
        for rank in set(by_family.values()):
            families = [family for family in by_family if by_family[family] == rank]
            self._database.query(sql, rank, ranks.spread(rank), self._run.id, families, rank)
        for url_id, entry in self._held.items():  # as the statement has changed their rows
            new = by_family.get(entry.yielded.family or 0)
            if (
                new is not None
                and entry.state == "queued"
                and entry.route.rank >= (new + 1 if entry.route.promising else 0)
            ):
                entry.route.place(new + (url_id & ranks.spread(new)))

    def batches(self, states: list[str], run_id: int | None = None) -> Iterator[list[Entry]]:
        """Entries in those states, a bounded number at a time. Those of another run are copies, to read only."""
        run_id = run_id or self._run.id
        after, last = self._database.query("SELECT min(id) - 1, max(id) FROM pages WHERE run + 0 = ?", run_id)[0]
        # "+ 0" keeps the planner on the primary key, which is in the order wanted.
        sql = f"{_SELECT} WHERE id > ? AND id <= ? AND run + 0 = ? AND state IN (?) ORDER BY id LIMIT ?"
        while last is not None and (rows := self._database.query(sql, after, last, run_id, states, _BATCH)):
            after = rows[-1][-1]
            yield self._hold(rows) if run_id == self._run.id else [_entry(row) for row in rows]
            self.flush()
            self.forget()

    def skipped_for(self, causes: list[Cause]) -> Iterator[list[Entry]]:
        """Yields a bounded number at a time. Entries that the caller holds stay valid."""
        return self._pages_of("run + 0 = ? AND state = 'skipped' AND cause IN (?)", self._run.id, causes)

    def stopped_in(self, families: list[int]) -> Iterator[list[Entry]]:
        """Does the same for the URLs that were skipped because of what these families had yielded."""
        condition = "run = ? AND family IN (?) AND state = 'skipped' AND cause IN ('trap', 'catalogue')"
        return self._pages_of(condition, self._run.id, families)

    def held_back(self, steps: list[Step], hosts: list[str]) -> Iterator[list[Entry]]:
        """Does the same for the pages of these hosts that are skipped at one of these steps of a plan."""
        condition = "run + 0 = ? AND role = 'page' AND state = 'skipped' AND plan IN (?) AND host IN (?)"
        return self._pages_of(condition, self._run.id, steps, hosts)

    def former_members(self) -> Iterator[list[Entry]]:
        """Does the same for the fetched pages that were in the category only in the run before."""
        return self._pages_of("run + 0 = ? AND state = 'ok' AND in_category = 'former'", self._run.id)

    def hosts_with_failed_list(self) -> set[str]:
        """Returns the hosts at which a part of the category is unknown, because one of its pages could not be had."""
        self.flush()
        sql = f"""SELECT DISTINCT host FROM pages WHERE run = ? AND role = 'page' AND state = 'failed'
            AND coalesce(status, 0) <> 404 AND (in_category = 'list' OR distance < {CLICK})"""
        return {host for (host,) in self._database.query(sql, self._run.id)}

    def visits(self, row_ids: list[int]) -> dict[int, Visit]:
        """What was got for these rows, of any run."""
        sql = f"SELECT id, status, fetched_at, {', '.join(_CONTENT)} FROM pages WHERE id IN (?)"
        rows = self._database.query(sql, row_ids) if row_ids else []
        return {row[0]: Visit(_content(row[3:]), row[1], row[2]) for row in rows}

    def last_answers(self, url_ids: list[int], run_ids: list[int]) -> dict[int, int]:
        """Returns, for each URL that any of these runs has asked for, its row in the last of them."""
        sql = """SELECT url_id, max(id) FROM pages
            WHERE run IN (?) AND url_id IN (?) AND state IN ('ok', 'redirect', 'failed') GROUP BY url_id"""
        return dict(self._database.query(sql, run_ids, url_ids)) if url_ids and run_ids else {}

    def set_content(self, entry: Entry, content: Content) -> None:
        self._contents[entry.url_id] = content

    def flush(self) -> None:
        self._insert([entry for entry in self._held.values() if entry.id is None])
        tally = self._run.tally
        moved, changed, with_content = [], [], []
        for url_id, entry in self._held.items():
            row, stored = _row_of(entry), self._stored[url_id]
            if url_id in self._contents:
                with_content.append(_content_row_of(self._contents[url_id]) + row[3:])
            elif row == stored:
                continue
            elif row[_AFTER_LEASE:] == stored[_AFTER_LEASE:]:  # every claim: a few columns write much faster than all
                moved.append((*row[3:_AFTER_LEASE], entry.id))
            else:
                changed.append(row[3:])
            if (before := tally_name(*_tallied(stored))) != (after := tally_name(*_tallied(row))):
                tally[before] -= 1
                tally[after] += 1
            self._stored[url_id] = row
        self._database.update("pages", ["id"], _CLAIMED, moved)
        self._database.update("pages", ["id"], _CHANGING, changed)
        self._database.update("pages", ["id"], _CONTENT + _CHANGING, with_content)
        self._contents.clear()

    def forget(self) -> None:
        self._held.clear()
        self._stored.clear()
        self._missing.clear()
        self._contents.clear()

    def _insert(self, entries: list[Entry]) -> None:
        if not entries:
            return
        first = self._database.query("SELECT coalesce(max(id), 0) + 1 FROM pages")[0][0]
        rows = []
        for number, entry in enumerate(entries, first):
            entry.id = number
            row = self._stored[entry.url_id] = _row_of(entry)
            rows.append((self._run.id, *row[1:]))
            self._run.tally[tally_name(*_tallied(row))] += 1
        self._database.insert("pages", ["run", *_STORED], rows)

    def _pages_of(self, condition: str, *parameters: object) -> Iterator[list[Entry]]:
        self.flush()
        held, after = set(self._held), 0
        while entries := self._select(f"{condition} AND id > ? ORDER BY id LIMIT ?", *parameters, after, _BATCH):
            after = entries[-1].id or 0
            yield entries
            self.flush()
            for url_id in self._held.keys() - held:
                del self._held[url_id], self._stored[url_id]

    def _select(self, condition: str, *parameters: object) -> list[Entry]:
        return self._hold(self._database.query(f"{_SELECT} WHERE {condition}", *parameters))

    def _hold(self, rows: list[Row]) -> list[Entry]:
        for row in rows:
            if row[1] not in self._held:
                self._held[row[1]], self._stored[row[1]] = _entry(row), row
        return [self._held[row[1]] for row in rows]


def route_of(entry: Entry) -> KnownRoute:
    route = entry.route
    is_unfetched = entry.state in ("queued", "skipped")
    awaits_good_link = route.guessed or (is_unfetched and not route.has_good_source)
    return KnownRoute(entry.host, entry.role, route.distance, route.found_on, route.text_on, awaits_good_link)


def _entry(row: Row) -> Entry:
    parts = Route(*_route_values(row)), Fetch(*_fetch_values(row)), Yielded(*_yielded_values(row))
    return Entry(*_own_values(row) + parts)


def _content(row: Row) -> Content:
    return Content(**dict(zip(_CONTENT_FIELDS, row, strict=True)))
