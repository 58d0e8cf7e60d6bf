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


def beat(database: Database, machine: Machine, now: float) -> set[int]:
    """Returns the machines that are alive."""
    database.insert("machines", ["id", "name", "workers", "seen_at"], [(*machine, int(now))], replace_on=["id"])
    database.query("DELETE FROM machines WHERE seen_at < ?", int(now - PRESUMED_DEAD))
    return {machine_id for (machine_id,) in database.query("SELECT id FROM machines")}


def listed(database: Database) -> list[Listed]:
    """Those that have been seen lately, by name."""
    sql = """SELECT name, workers, seen_at, (SELECT count(*) FROM pages WHERE lease = machines.id)
        FROM machines WHERE seen_at >= ?"""
    return sorted(Listed(*row) for row in database.query(sql, int(database.now() - PRESUMED_DEAD)))


def leave(database: Database, machine: Machine) -> None:
    database.query("DELETE FROM machines WHERE id = ?", machine.id)


def forget_all(database: Database) -> None:
    database.query("DELETE FROM machines")
