"""A fetch/parse process: batches of tasks in, one result for each out."""

import ctypes
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.queues import Queue
from queue import SimpleQueue

from crawler.config.settings import Settings
from crawler.engine.stop import STOP_SIGNALS
from crawler.engine.visit import Visitor
from crawler.errors import CrawlError
from crawler.model import Problem, Result, Task
from crawler.text import clean

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


class Worker:
    def __init__(self, settings: Settings, results: Connection) -> None:
        self._results = results
        self._sending = threading.Lock()
        self._visitor = Visitor(settings, self._give_up)
        self._tasks: SimpleQueue[Task] = SimpleQueue()
        self._idle = threading.Semaphore(0)

    def take(self, task: Task) -> None:
        """Every task starts at once: one that waited here would escape the pace."""
        self._tasks.put(task)
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        while True:
            task = self._tasks.get()
            try:
                result = self._visitor.visit(task)
            except Exception as error:
                result = Result(
                    task.url_id, problem=Problem("unreadable", clean(f"{type(error).__name__}: {error}", 200))
                )
            self._idle.release()
            self._send(result)

    def _send(self, result: Result) -> None:
        message = pickle.dumps(result)
        with self._sending:
            try:
                self._results.send_bytes(message)
            except OSError:
                os._exit(0)  # the coordinator is gone

    def _give_up(self, result: Result) -> None:
        self._send(result)
        os._exit(1)


def main(settings: Settings, batches: "Queue[list[Task]]", results: Connection) -> None:
    """Sends None when it is ready, or the CrawlError that keeps it from starting."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # the coordinator decides when to stop
    if settings.render != "never" and hasattr(os, "setpgid"):
        os.setpgid(0, 0)  # Playwright's driver would die of a signal meant for the crawl
    _keep_freed_memory()
    _take_longer_turns()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        worker = Worker(settings, results)
    except CrawlError as error:
        results.send(error)
        return
    gc.freeze()  # what was imported need not be searched for cycles again
    with suppress(OSError, EOFError):
        results.send(None)
        while True:
            for task in batches.get():
                worker.take(task)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _keep_freed_memory() -> None:
    """glibc hands each page's tree back to the system and faults it in again, which doubles the parse time."""
    if sys.platform == "linux":
        with suppress(OSError, AttributeError):
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_TRIM_THRESHOLD, 8 * 2**20)
            mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)
            mallopt(_M_ARENA_MAX, 1)  # or each thread keeps a tree's worth of its own


def _take_longer_turns() -> None:
    """Linux would switch to every thread that wakes, only for it to wait for the GIL. The priority stays the same."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
