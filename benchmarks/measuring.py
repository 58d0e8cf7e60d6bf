"""Runs a command and reads its time and memory from Linux's /proc."""

import json
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
CRAWL = [sys.executable, "-m", "crawler"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak PSS of all its processes


def report(name: str, text: str) -> None:
    print(f"{name:42} {text}", flush=True)


def family(pid: int) -> list[int]:
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, listing.read_text().split())
    return [pid, *(descendant for child in children for descendant in family(child))]


def megabytes(pid: int) -> float:
    total = 0
    for member in family(pid):
        with suppress(OSError, IndexError):
            total += int(Path(f"/proc/{member}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total * 1024 / 1e6


def cpu_seconds(pid: int) -> float:
    stats = [Path(f"/proc/{member}/stat").read_text().rpartition(")")[2].split() for member in family(pid)]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / 100


def measure(argv: Sequence[object], folder: Path, codes: Sequence[int] = (0,)) -> Cost:
    """From the command's start to its exit."""
    began, peak = time.monotonic(), 0.0
    with open(folder / "log", "w") as log:
        process = subprocess.Popen(list(map(str, argv)), cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
    while process.poll() is None:
        peak = max(peak, megabytes(process.pid))
        with suppress(subprocess.TimeoutExpired):
            process.wait(min(0.5, 0.02 + (time.monotonic() - began) / 4))
    if process.returncode not in codes:
        sys.exit(f"{argv} ended with {process.returncode}:\n{(folder / 'log').read_text()}")
    return Cost(time.monotonic() - began, peak)


def status(folder: Path) -> dict[str, int]:
    return json.loads(subprocess.check_output([*CRAWL, "status", "--json"], cwd=folder))


@contextmanager
def running(argv: Sequence[object], folder: Path = ROOT) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(list(map(str, argv)), cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def shop(products: int, latency: float = 0, hosts: int = 1, pages: Path | None = None) -> Iterator[str]:
    folder = [pages.absolute()] if pages else []
    with running([sys.executable, "-m", "benchmarks.shop", products, latency, hosts, *folder]) as process:
        yield f"http://127.0.0.1:{process.stdout.readline().strip() or sys.exit(1)}/"


def request_times(url: str) -> dict[str, list[float]]:
    """For each host, since the last call."""
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}__times") as reply:
        return json.load(reply)
