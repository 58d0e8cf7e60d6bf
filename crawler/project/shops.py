"""The shops of a project: their options, when each is due, and how its last check went."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from crawler import urls
from crawler.config.settings import Options
from crawler.errors import UsageError
from crawler.notices import Action, Notice
from crawler.project.database import STATES, ProjectDatabase, Row

# A listed shop is not crawled: only the pages that the user's list or answers name are fetched.
Role = Literal["rival", "own", "listed"]

DAY = 86400
DEFAULT_EVERY = 7 * DAY
_KEEPS_PRICES = 28 * DAY  # or four of the shop's intervals, if that is longer


@dataclass
class Shop:
    """A row of the table `shops`."""

    id: int
    name: str
    folder: str  # of its state
    role: Role
    status: Literal["tracked", "paused", "removed"]
    options: Options  # of its runs
    every: int  # seconds
    due_at: int
    checked_at: int | None
    problem: Notice | None  # why the last try failed
    failing_since: int | None
    notes: list[Notice]  # the gaps and doubts of its last run
    run: int | None  # the last that was published
    run_started_at: int | None
    products: int
    seconds: int  # that its last check took
    unreported_at: int | None  # when it was checked, if the update that did so has not ended
    matched_revision: int  # of the user's list
    has_barcodes: bool | None  # on its pages; None until some have been asked for
    progress: dict[str, Any] | None  # a `Status`, while it is crawled or its run is paused
    stop_requested: bool
    is_idle: bool  # a listed shop that was removed only because no page of it is named

    @property
    def url(self) -> str:
        return str(self.options["url"][0])

    @property
    def site(self) -> str:
        return urls.site(self.url)

    @property
    def lock_name(self) -> str:
        return f"shop {self.id}"

    @property
    def keeps_prices_for(self) -> int:
        """How long a price that could not be checked again still counts, in seconds."""
        return max(_KEEPS_PRICES, 4 * self.every)

    @property
    def is_stale_after(self) -> int:
        """From what age a price is marked as old though no check has failed, in seconds."""
        return 2 * self.every

    def is_due(self, now: float) -> bool:
        return self.status == "tracked" and self.due_at <= now + self._leeway

    def is_nearly_due(self, now: float) -> bool:
        """Is its turn so near that it may be taken with another shop's? For a weekly shop, that is within a day."""
        return self.status == "tracked" and not self.problem and self.due_at <= now + self.every / 7

    def is_outdated(self, now: float) -> bool:
        """Was its last run held up for so long that it cannot pass for a check that is asked for now?"""
        began_a_turn_ago = now + self._leeway - (self.run_started_at or 0) >= self.every
        return began_a_turn_ago or now - (self.checked_at or 0) >= DAY

    def was_just_checked(self, now: float) -> bool:
        """Has an update that has not got to its end checked it already?"""
        if self.unreported_at is None or self.problem:
            return False
        return now + self._leeway - self.unreported_at < min(self.every, DAY)

    @property
    def _leeway(self) -> float:
        """A weekly timer that comes a minute early must not cost a week."""
        return min(self.every / 20, 3600)


def every(database: ProjectDatabase, with_removed: bool = False) -> list[Shop]:
    rows = database.query("SELECT * FROM shops WHERE status <> 'removed' OR ? ORDER BY name", with_removed)
    return list(map(_shop, rows))


def rivals(database: ProjectDatabase) -> list[Shop]:
    """Returns the shops whose prices the user's are set against."""
    return [shop for shop in every(database) if shop.role != "own"]


def due(among: list[Shop], now: float) -> list[Shop]:
    """Returns the shops whose turn has come, and with them those that are nearly due, so that one message has all."""
    if not any(shop.is_due(now) for shop in among):
        return []
    return [shop for shop in among if shop.is_due(now) or shop.is_nearly_due(now)]


def by_id(database: ProjectDatabase, shop_id: int) -> Shop | None:
    return next(map(_shop, database.query("SELECT * FROM shops WHERE id = ?", shop_id)), None)


def find(database: ProjectDatabase, name: str) -> Shop | None:
    """Returns the shop of that name, in any case, also if it is removed."""
    wanted = name.strip().casefold()
    return next((shop for shop in every(database, with_removed=True) if shop.name.casefold() == wanted), None)


def named(database: ProjectDatabase, name: str, with_removed: bool = False) -> Shop:
    """Returns the shop of that name. Raises UsageError if there is none."""
    shop = find(database, name)
    if shop and (with_removed or shop.status != "removed"):
        return shop
    if names := [each.name for each in every(database)]:
        raise UsageError("project.no_such_shop", name=name, names=names)
    raise UsageError("project.no_shops", then=Action("project add", "URL"))


def create(database: ProjectDatabase, name: str, role: Role, options: Options, interval: int) -> Shop:
    """Adds a shop that is due at once."""
    row = name, free_folder(database, name), role, "tracked", json.dumps(options), interval, 0
    database.insert("shops", ["name", "folder", "role", "status", "options", "every", "due_at"], [row])
    return named(database, name)


def change(database: ProjectDatabase, shop: Shop, **values: Any) -> None:
    """Sets some of a shop's fields, here and in its row. The others may be another process's to set."""
    vars(shop).update(values)
    stored = [_stored(name, value) for name, value in values.items()]
    database.query(f"UPDATE shops SET {' = ?, '.join(values)} = ? WHERE id = ?", *stored, shop.id)


def note_success(database: ProjectDatabase, shop: Shop, began: int, now: int) -> None:
    """Notes that a shop was checked. It stays due if the user has changed its options meanwhile."""
    present = by_id(database, shop.id) or shop
    change(database, shop, problem=None, failing_since=None, seconds=now - began)
    if present.options == shop.options:
        is_on_schedule = abs(began - shop.due_at) < present.every / 4  # then the hour of the day stays the same
        due_at = (shop.due_at if is_on_schedule else began) + present.every
        change(database, shop, due_at=due_at, unreported_at=now)


def note_failure(database: ProjectDatabase, shop: Shop, problem: Notice, now: int) -> None:
    """Notes why a shop could not be checked. It is due again within a day."""
    since = shop.failing_since or now
    change(database, shop, problem=problem, failing_since=since, due_at=now + min(shop.every, DAY))


def free_folder(database: ProjectDatabase, name: str) -> str:
    """Returns a name for a shop's state that any disk takes, and that no other shop has or has left behind."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40] or "shop"
    if re.fullmatch(r"con|prn|aux|nul|(?:com|lpt)\d", plain):  # devices, on Windows
        plain += "-shop"
    taken = set(database.column("SELECT folder FROM shops"))
    taken |= {path.name.lower() for path in (database.folder / STATES).glob("*")}
    choices = [plain, *(f"{plain}-{number}" for number in range(2, len(taken) + 2))]
    return next(choice for choice in choices if choice not in taken)


def _shop(row: Row) -> Shop:
    values = dict(row)
    values["options"] = json.loads(row["options"])
    values["problem"] = row["problem"] and Notice.from_json(json.loads(row["problem"]))
    values["notes"] = [Notice.from_json(each) for each in json.loads(row["notes"])]
    values["progress"] = row["progress"] and json.loads(row["progress"])
    return Shop(**values)


def _stored(name: str, value: Any) -> Any:
    if name == "notes":
        return json.dumps([note.as_json() for note in value])
    if isinstance(value, Notice):
        return json.dumps(value.as_json())
    return json.dumps(value) if isinstance(value, dict) else value
