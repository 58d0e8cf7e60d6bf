"""Choosing where a project's digest goes, and what it tells."""

from collections.abc import Sequence

from crawler.errors import UsageError
from crawler.notices import Notice
from crawler.project import digest, preferences
from crawler.project.database import ProjectDatabase
from crawler.project.digest import KINDS
from crawler.project.preferences import Alerts
from crawler.reports.notification import Delivery, Notifier, one_for_each_service
from crawler.reports.table import as_decimal

Names = str | Sequence[str]


def choose(
    database: ProjectDatabase, notify: Names | None, threshold: str | float | None, only: Names | None
) -> Alerts:
    """Saves what is given, and returns all that holds now. An empty `notify` forgets the addresses."""
    with database.transaction():
        alerts = preferences.alerts(database)
        if notify is not None:
            addresses = one_for_each_service(list(filter(None, as_list(notify))))
            if addresses:
                Notifier(addresses)  # a wrong address shows now, and not in the week that has news
            digest.forget(database, [each for each in alerts.addresses if each not in addresses])
            digest.expect(database, addresses)
            alerts.addresses = addresses
        if threshold is not None:
            alerts.threshold = _percent(threshold)
        if only is not None:
            alerts.kinds = _kinds(only)
        preferences.save(database, alerts)
    return alerts


def send_test(database: ProjectDatabase) -> list[Delivery]:
    addresses = preferences.alerts(database).addresses
    if not addresses:
        raise UsageError("project.no_address")
    return Notifier(addresses).send(str(Notice("digest.test_title")), str(Notice("digest.test")), [])


def as_list(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _percent(threshold: str | float) -> float:
    percent = as_decimal(str(threshold).strip().removesuffix("%").strip().replace(",", "."))
    if percent is None or percent < 0:
        raise UsageError("project.bad_threshold", given=threshold)
    return float(percent)


def _kinds(only: Names) -> list[str] | None:
    named = {name.strip().lower() for each in as_list(only) for name in each.split(",")} - {""}
    if named == {"all"}:
        return None
    if not named or named - set(KINDS):
        raise UsageError("project.bad_kinds", kinds=",".join(KINDS), given=min(named - set(KINDS), default=""))
    return [kind for kind in KINDS if kind in named]
