"""A process that makes a folder for a browser and, once its own input closes, removes the browser and the folder.

Its input closes however the worker ends, also by kill -9. It runs as a script, on the standard library alone.
"""

import os
import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

_LONGEST_PARENT = 40  # Chromium puts a socket in the folder, and a socket's path must be short


def main() -> None:
    is_short = len(tempfile.gettempdir()) <= _LONGEST_PARENT or os.name != "posix"
    folder = tempfile.mkdtemp(prefix="crawl-", dir=None if is_short else "/tmp")
    with suppress(OSError):
        os.write(sys.stdout.fileno(), os.fsencode(folder) + b"\n")
        sys.stdin.read()
    if not Path("/proc/self").exists():
        time.sleep(2)  # for Playwright to close the browser, as it does when the worker is gone
    for _ in range(100):
        users = _users(folder)
        for pid in users:
            with suppress(OSError):
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        shutil.rmtree(folder, ignore_errors=True)
        if not users and not os.path.exists(folder):
            return
        time.sleep(0.03)


def _users(folder: str) -> list[int]:
    """The driver was given the folder in its environment, and each of Chromium's processes in an option."""
    path, found = os.fsencode(folder), []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            has_option = b"--user-data-dir=%b/" % path in (process / "cmdline").read_bytes()
            if has_option or b"TMPDIR=%b\0" % path in (process / "environ").read_bytes():
                found.append(int(process.name))
    return found


if __name__ == "__main__":
    main()
