"""A worker process."""

import signal
import subprocess
import sys

import pytest

FROZEN = """
import re, time
from crawler.worker import process

process.MAX_READING_TIME, process._HEARTBEAT = 0, 0.3
process._end_if_frozen()
time.sleep(0.5)
print("waiting is not freezing", flush=True)
re.match("(a+)+b", "a" * 100)
"""


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="there the coordinator ends it, later")
def test_a_regular_expression_that_holds_the_gil_ends_its_worker():
    ended = subprocess.run([sys.executable, "-c", FROZEN], capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stdout) == (-signal.SIGPROF, "waiting is not freezing\n")
