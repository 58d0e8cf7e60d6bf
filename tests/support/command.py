"""The `crawl` command as a user runs it: a real process, in a group of its own."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
FAST = ("--delay", "0")


def wait_for(condition, seconds=30):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, f"still not so after {seconds} s"
        time.sleep(0.01)


class Process(subprocess.Popen):
    def __init__(self, argv, log, env, **options):
        self.log, self._mark = log, uuid.uuid4().hex
        env = env | {"TEST_FAMILY": self._mark}  # also finds a child that has left the group
        with open(log, "w") as file:
            super().__init__(
                argv, stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=env, start_new_session=True, **options
            )

    def output(self):
        return self.log.read_text(errors="replace")

    def signal_group(self, number):
        """What a terminal does on Ctrl-C."""
        with suppress(ProcessLookupError):
            os.killpg(self.pid, number)

    def signal_family(self, number):
        """What happens when the machine dies or freezes."""
        members = self.family()
        self.signal_group(number)
        for pid in members:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def family(self):
        """It and its living descendants, each with its command line."""
        members = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if self._mark.encode() in (folder / "environ").read_bytes():
                    members[int(folder.name)] = (folder / "cmdline").read_text()
        return members

    def workers(self):
        return sorted(pid for pid, line in self.family().items() if "spawn_main" in line)


class Crawl:
    """Runs `crawl` in a folder of its own."""

    def __init__(self, folder):
        self.folder, self.started = folder, []
        kept = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy") and not k.startswith("CRAWL_")}
        self.env = kept | {"PYTHONPATH": str(ROOT)}

    def spawn(self, *args, **options):
        log = self.folder / f"output-{len(self.started)}.txt"
        self.started.append(Process(_argv(args), log, self.env, cwd=self.folder, **options))
        return self.started[-1]

    def run(self, *args, code=0, seconds=90, **options):
        """Returns all that it printed."""
        process = self.spawn(*args, **options)
        process.wait(seconds)
        assert "Traceback" not in process.output(), process.output()
        assert process.returncode == code, process.output()
        return process.output()

    def start(self, url, *args, **options):
        """With no delay and, unless told otherwise, one worker, which starts faster."""
        return self.run("start", url, *FAST, "--workers", 1, *args, **options)

    def resume(self):
        return self.run("resume", "--workers", 1)

    def stdout(self, *args):
        done = subprocess.run(_argv(args), cwd=self.folder, env=self.env, timeout=90, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def json(self, *args):
        return json.loads(self.stdout(*args, "--json"))

    def table(self, name="products", *args):
        return list(csv.DictReader(io.StringIO(self.stdout("export", name, "--csv", "-", *args), newline="")))

    def names(self):
        return sorted(row["name"] for row in self.table())

    def end_all(self):
        for process in self.started:
            process.signal_family(signal.SIGKILL) if process.family() else None
            process.wait()


def _argv(args):
    return [sys.executable, "-m", "crawler", *map(str, args)]
