"""Starts `crawl project update` as a process of its own, which goes on when the app is closed."""

import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from crawler.api.project import upkeep
from crawler.api.project.invocation import python_arguments
from crawler.api.project.library import Project
from crawler.errors import CrawlError
from crawler.notices import Action
from crawler.project import preferences, shops
from crawler.project.shops import Shop
from crawler.reports.notification import Notifier

LOG = "update.log"  # in the project's folder

_LARGEST_LOG = 1_000_000
_PAUSE_AFTER_FAILURE = 3600.0
_ORDERLY_ENDS = 0, CrawlError.exit_code  # the second is for a shop or a delivery that failed, which the project notes


@dataclass
class _Update:
    process: "subprocess.Popen[bytes]"
    due_at: dict[int, int]  # of its shops when it began, by id; a check moves that, however it ends


class Launcher:
    """The updates that this process has started. It may be called from any thread."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._updates: list[_Update] = []
        self._lock = threading.RLock()
        self.failed_at: float | None = None  # when the last one ended, if it broke off

    def start(self, names: Sequence[str] = ()) -> None:
        """Has these shops checked, or all that are tracked. Raises CrawlError for what would end the update at once."""
        with self._project.folder.opened() as database:
            named = [shops.named(database, name) for name in names]
            tracked = [shop for shop in shops.every(database) if shop.status == "tracked"]
            if addresses := preferences.alerts(database).addresses:
                Notifier(addresses)
        self._spawn(Action("project update"), names, named or tracked)

    def start_due(self) -> None:
        """Has the shops checked whose time has come, if there is one that no update has taken on."""
        self._living()
        if self.failed_at and time.time() - self.failed_at < _PAUSE_AFTER_FAILURE:
            return
        folder = self._project.folder
        with folder.opened() as database:
            every, now = shops.every(database), database.now()
        due = [shop for shop in every if shop.is_due(now)]
        if any(not self.has_taken_on(shop) and not folder.is_locked(shop.lock_name) for shop in due):
            self._spawn(Action("project update", due=True), [], shops.due(every, now))

    def keep_current(self) -> None:
        """Works out the positions again if no update has done so for a day, since prices grow stale meanwhile."""
        if not self.is_busy():
            with self._project.folder.opened() as database:
                upkeep.keep_current(self._project.folder, database)

    def is_busy(self) -> bool:
        return bool(self._living())

    def has_taken_on(self, shop: Shop) -> bool:
        """Says whether an update is checking the shop, or has yet to come to it."""
        return any(update.due_at.get(shop.id) == shop.due_at for update in self._living())

    def _living(self) -> list[_Update]:
        with self._lock:
            for update in list(self._updates):
                if (exit_code := update.process.poll()) is not None:
                    self._updates.remove(update)
                    self.failed_at = None if exit_code in _ORDERLY_ENDS else time.time()
            return list(self._updates)

    def _spawn(self, update: Action, names: Sequence[str], chosen: list[Shop]) -> None:
        folder = self._project.folder.path
        log = folder / LOG
        command = [sys.executable, *python_arguments(update, folder), "--", *names]
        is_full = log.exists() and log.stat().st_size > _LARGEST_LOG
        with self._lock, log.open("wb" if is_full else "ab") as output:
            if sys.platform == "win32":
                # Its workers share this hidden console. With DETACHED_PROCESS, each would open a window.
                flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
            else:
                flags = 0
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                creationflags=flags,
            )
            self._updates.append(_Update(process, {shop.id: shop.due_at for shop in chosen}))
            self.failed_at = None
