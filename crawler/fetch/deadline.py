"""Time limits on work that blocks. requests has none for a whole request, and a parser has none at all."""

import threading
import time
from collections.abc import Callable

_TICK = 0.1
_SUSPENDED = 2.0  # a tick this late means that the process was stopped, which is nobody's fault


class Deadline:
    """A context in which `interrupt` is called, from another thread, once the time is up."""

    def __init__(self, running: "set[Deadline]", seconds: float, interrupt: Callable[[], None] | None) -> None:
        self._running = running
        self.expires = time.monotonic() + seconds
        self.interrupt = interrupt
        self.fired = False

    def __enter__(self) -> "Deadline":
        self._running.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        self._running.discard(self)


class Watchdog:
    """Runs the one thread that fires all of a process's deadlines."""

    def __init__(self) -> None:
        self._running: set[Deadline] = set()
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def deadline(self, seconds: float, interrupt: Callable[[], None] | None = None) -> Deadline:
        return Deadline(self._running, seconds, interrupt)

    def _watch(self) -> None:
        while True:
            before = time.monotonic()
            time.sleep(_TICK)
            now = time.monotonic()
            for deadline in self._running.copy():
                if now - before > _SUSPENDED and deadline.expires > before - _TICK:
                    deadline.expires += now - before
                elif now >= deadline.expires:
                    deadline.fired = True
                    if deadline.interrupt:
                        deadline.interrupt()
