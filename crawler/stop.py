"""Asking a crawl to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
LOOK_UP = 0.1  # how soon a loop that waits notices a stop


class Stop:
    """Pauses a crawl, from any thread. The first request waits for what is in flight; a second does not."""

    def __init__(self) -> None:
        self.requests = 0
        self.signal: int | None = None  # the first that arrived

    def request(self) -> None:
        self.requests += 1


@contextmanager
def on_signals(stop: Stop) -> Iterator[None]:
    """Turns Ctrl-C and its kin into requests to stop, where Python allows it: on the main thread."""

    def handle(number: int, _: object) -> None:
        stop.signal = stop.signal or number
        stop.request()

    before = {}
    if threading.current_thread() is threading.main_thread():
        for number in STOP_SIGNALS:
            is_under_nohup = number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
            if not is_under_nohup and signal.getsignal(number) is not None:
                before[number] = signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
