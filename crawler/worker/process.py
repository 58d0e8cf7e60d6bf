"""A fetch/parse process: batches of tasks in, results out."""

import ctypes
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.queues import Queue
from queue import SimpleQueue

from crawler.config.settings import Settings
from crawler.errors import CrawlError
from crawler.fetch.http import Reply
from crawler.model.tasks import Result, Task
from crawler.stop import STOP_SIGNALS
from crawler.worker.visit import MAX_READING_TIME, Visitor

_LONGEST_HOLD = 0.1  # of a result, while more pages wait to be read than are held
_HEARTBEAT = 0.5
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


class Worker:
    """Runs a process's tasks. Many threads wait for the network and one reads the pages, as turns at that only cost."""

    def __init__(self, settings: Settings, results: Connection) -> None:
        self._results = results
        self._sending = threading.Lock()
        self._visitor = Visitor(settings, self._give_up)
        self._reading_may_wait = bool(settings.hooks) or settings.render != "never"
        self._tasks: SimpleQueue[Task] = SimpleQueue()
        self._idle: SimpleQueue[None] = SimpleQueue()  # one token for each thread that has nothing to do
        self._unread: SimpleQueue[tuple[Task, Reply]] = SimpleQueue()
        self._unsent: list[Result] = []
        self._start(self._read)

    def take(self, task: Task) -> None:
        """Every task starts at once: one that waited here would escape the pace."""
        self._tasks.put(task)
        if self._idle.empty():
            self._start(self._fetch)
        else:
            self._idle.get()

    def _start(self, loop: Callable[[], None]) -> None:
        def run() -> None:
            try:
                loop()
            finally:
                os._exit(1)  # its task would be waited for in vain; the coordinator knows what to do with a dead worker

        threading.Thread(target=run, daemon=True).start()

    def _fetch(self) -> None:
        while True:
            task = self._tasks.get()
            if self._reading_may_wait:
                self._send([self._visitor.visit(task)])
            elif (reply := self._visitor.fetch(task)).status == 200:
                self._unread.put((task, reply))
            else:
                self._send([self._visitor.read(task, reply)])  # a "slow down" must not queue behind pages
            self._idle.put(None)

    def _read(self) -> None:
        """A turn costs the coordinator much the same for one result as for ten, so a busy worker lets them gather."""
        while True:
            page = self._unread.get()
            if not self._unsent:
                send_by = time.monotonic() + _LONGEST_HOLD
            self._unsent.append(self._visitor.read(*page))
            if self._unread.qsize() <= len(self._unsent) or time.monotonic() >= send_by:
                results, self._unsent = self._unsent, []
                self._send(results)

    def _send(self, results: list[Result]) -> None:
        message = pickle.dumps(results)
        with self._sending:
            self._results.send_bytes(message)

    def _give_up(self, result: Result) -> None:
        try:
            self._send([*self._unsent, result])
        finally:
            os._exit(1)


def main(settings: Settings, batches: "Queue[list[Task]]", results: Connection) -> None:
    """Sends None when it is ready, or the CrawlError that keeps it from starting."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # the coordinator decides when to stop
    if settings.render != "never" and hasattr(os, "setpgid"):
        os.setpgid(0, 0)  # Playwright's driver would die of a signal meant for the crawl
    _keep_freed_memory()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _end_if_frozen()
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


def _end_if_frozen() -> None:
    """Has the system end this process if no other thread gets a turn within the reading time limit.

    A regular expression holds the GIL, so the watchdog cannot act on it. The timer counts processor time, which stands
    still while the machine sleeps.
    """
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, signal.SIG_DFL)

        def wind_up() -> None:
            while True:
                signal.setitimer(signal.ITIMER_PROF, MAX_READING_TIME + _HEARTBEAT)
                time.sleep(_HEARTBEAT)

        threading.Thread(target=wind_up, daemon=True).start()


def _keep_freed_memory() -> None:
    """glibc hands each page's tree back to the system and faults it in again, which doubles the parse time."""
    if sys.platform == "linux":
        with suppress(OSError, AttributeError):
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_TRIM_THRESHOLD, 8 * 2**20)
            mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)
            mallopt(_M_ARENA_MAX, 1)  # or each thread keeps a tree's worth of its own
