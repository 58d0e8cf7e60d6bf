"""The coordinators that work on the run. A lease holds for as long as its machine keeps being seen."""

import os
import secrets
import socket
from typing import NamedTuple

from crawler.store.database import Database

HEARTBEAT = 2.0
PRESUMED_DEAD = 20.0


class Machine(NamedTuple):
    id: int
    name: str
    workers: int


class Listed(NamedTuple):
    name: str
    workers: int
    seen_at: int
    in_flight: int


def this_machine(workers: int) -> Machine:
    return Machine(secrets.randbits(62), f"{socket.gethostname()} (process {os.getpid()})", workers)


def beat(database: Database, machine: Machine, now: float) -> None:
    database.insert("machines", ["id", "name", "workers", "seen_at"], [(*machine, int(now))], replace_on=["id"])


def workers_by_id(database: Database) -> dict[int, int]:
    """Of every machine that may hold leases."""
    return dict(database.query("SELECT id, workers FROM machines"))


def forget_silent(database: Database, now: float) -> bool:
    """True if there were any. Their leases must be released in the same transaction."""
    silent = [row[0] for row in database.query("SELECT id FROM machines WHERE seen_at < ?", int(now - PRESUMED_DEAD))]
    if silent:
        database.query("DELETE FROM machines WHERE id IN (?)", silent)
    return bool(silent)


def listed(database: Database) -> list[Listed]:
    """Those that have been seen lately, by name."""
    sql = """SELECT name, workers, seen_at, (SELECT count(*) FROM pages WHERE lease = machines.id)
        FROM machines WHERE seen_at >= ?"""
    return sorted(Listed(*row) for row in database.query(sql, int(database.now() - PRESUMED_DEAD)))


def leave(database: Database, machine: Machine) -> None:
    database.query("DELETE FROM machines WHERE id = ?", machine.id)


def forget_all(database: Database) -> None:
    database.query("DELETE FROM machines")


def sign_the_settings(database: Database) -> None:
    """Notes that the paths in the latest run's settings are this machine's."""
    database.query("DELETE FROM settings_from")
    database.query("INSERT INTO settings_from VALUES (?)", socket.gethostname())


def saved_the_settings(database: Database) -> bool:
    return bool(database.query("SELECT 1 FROM settings_from WHERE machine = ?", socket.gethostname()))
