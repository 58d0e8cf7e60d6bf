"""`crawl project update`: checks the shops side by side, then reports and sends the news."""

import signal
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

from crawler.api.project import message, upkeep
from crawler.api.project.shop_check import Outcome, ShopCheck
from crawler.errors import UsageError
from crawler.log import warn
from crawler.model.status import Status
from crawler.notices import Action
from crawler.project import digest, listed_pages, preferences, reporting, shops
from crawler.project.database import ProjectDatabase
from crawler.project.digest import Digest
from crawler.project.folder import Folder
from crawler.project.shops import Shop
from crawler.reports.notification import Delivery, Notifier, one_for_each_service
from crawler.stop import Stop, on_signals

OnProgress = Callable[[dict[str, Status]], object] | None

THREAD_NAME = "shop"
_AT_ONCE = 6
_LONGEST_HOLD = 15 * 60  # for which the news of the shops that are done waits for a slow one
_REPORT_EVERY = 0.2


@dataclass
class Update:
    """What an update did."""

    digest: Digest | None = None  # None if it was stopped, or had nothing to do
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by shop
    undelivered: list[str] = field(default_factory=list)  # the services that did not take the digest
    is_stopped: bool = False

    @property
    def failed(self) -> list[str]:
        """The shops that could not be checked."""
        return [name for name, outcome in self.outcomes.items() if outcome == "failed"]


class Updater:
    """One update of a project. Others may run beside it: each shop is checked by whichever comes first."""

    def __init__(
        self, folder: Folder, database: ProjectDatabase, notify: Sequence[str], progress: OnProgress, stop: Stop | None
    ) -> None:
        self._folder = folder
        self._database = database
        self._progress = progress
        self._own_stop = stop is None
        self._stop = stop or Stop()
        self._addresses = one_for_each_service([*preferences.alerts(database).addresses, *notify])
        self._notifiers = {address: Notifier([address]) for address in self._addresses}
        self._update_before = reporting.latest(database)
        self._result = Update()

    def run(self, names: Sequence[str], only_due: bool, is_quick: bool) -> Update:
        database = self._database
        digest.expect(database, self._addresses)
        listed_pages.arrange(database)
        chosen = self._chosen(names, only_due)
        with on_signals(self._stop):
            self._check_all(chosen, is_quick)
            if not self._stop.requests:
                self._check_all(self._newly_listed(names), is_quick)
        if self._stop.signal and self._own_stop:
            signal.raise_signal(self._stop.signal)  # the caller's own handler has its turn now that all is saved
        if self._stop.requests:
            self._result.is_stopped = True
            return self._result
        self._finish()
        return self._result

    def _chosen(self, names: Sequence[str], only_due: bool) -> list[Shop]:
        """Returns the shops to check, the quickest first, so that few wait behind a slow one."""
        every, now = shops.every(self._database), self._database.now()
        if not every:
            raise UsageError("project.no_shops", then=Action("project add", "URL"))
        named = {shop.id: shop for shop in (shops.named(self._database, name) for name in names)}
        chosen = list(named.values()) or [shop for shop in every if shop.status == "tracked"]
        return sorted(shops.due(chosen, now) if only_due else chosen, key=lambda shop: shop.seconds)

    def _newly_listed(self, names: Sequence[str]) -> list[Shop]:
        """Returns the shops of single pages that are needed now that the crawled shops prove to lack those."""
        listed_pages.arrange(self._database)
        listed = [shop for shop in shops.every(self._database) if shop.role == "listed" and not names]
        return [shop for shop in listed if shop.is_due(self._database.now()) and shop.name not in self._result.outcomes]

    def _check_all(self, chosen: list[Shop], is_quick: bool) -> None:
        checks = [ShopCheck(self._folder, shop, is_quick) for shop in chosen]
        with ThreadPoolExecutor(_AT_ONCE, THREAD_NAME) as threads:
            running = {threads.submit(check.run): check for check in checks}
            try:
                self._attend(running)
            except BaseException:
                for check in checks:
                    check.stop.request()
                raise

    def _attend(self, running: dict[Future[None], ShopCheck]) -> None:
        """Passes stops down and progress up until all are done, and reports early if some take long."""
        held_since = None
        while running:
            for done in wait(running, _REPORT_EVERY, "FIRST_COMPLETED").done:
                check = running.pop(done)
                done.result()
                self._result.outcomes[check.shop.name] = check.outcome
                held_since = held_since or time.monotonic()
            for check in running.values():
                check.stop.requests = max(check.stop.requests, self._stop.requests)
            if self._progress:
                self._progress({check.shop.name: status for check in running.values() if (status := check.status)})
            if running and held_since and time.monotonic() - held_since > _LONGEST_HOLD and not self._stop.requests:
                held_since = None
                self._report()
                self._deliver()

    def _finish(self) -> None:
        database = self._database
        has_checked = not {"checked", "failed"}.isdisjoint(self._result.outcomes.values())
        if has_checked or reporting.is_due(database):
            self._report(is_last=True)
            self._result.digest = digest.after_update(database, self._update_before)
        else:
            upkeep.keep_current(self._folder, database)
        self._deliver()

    def _report(self, is_last: bool = False) -> None:
        """Updates that run at once report as one, so that "the latest update" has the changes of both."""
        database = self._database
        for shop in listed_pages.remove_own_site(database):
            warn("project.own_site", shop=shop.name, then=Action("project add", name=shop.name))
        with upkeep.caught_up(self._folder, database):
            latest = reporting.latest(database)
            reporting.report(database, int(database.now()), latest if latest > self._update_before else None)
            if is_last:
                database.query("UPDATE shops SET unreported_at = NULL")

    def _deliver(self) -> None:
        """Sends each address what it has not got. One update at a time does so, or both might send the same."""
        undelivered = []
        with self._folder.lock("delivery"):
            for address, notifier in self._notifiers.items():
                unsent = digest.unsent(self._database, address)
                deliveries: list[Delivery] = notifier.send(*message.of(unsent)) if unsent else []
                if failed := [each.service for each in deliveries if not each.is_delivered]:
                    undelivered += failed
                else:
                    digest.note_sent(self._database, address, unsent)
        self._result.undelivered = undelivered
