"""What holds for every command: one state, the next step, and no traceback."""

import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from crawler.cli.group import cli
from tests.support.site import product

WITH_ONE_STATE = [
    name for name, command in cli.commands.items() if name != "compare" and "state" in {p.name for p in command.params}
]


@pytest.mark.parametrize("name", WITH_ONE_STATE)
def test_a_second_state_is_refused(name):
    command = cli.commands[name]
    required = ["x"] * sum(parameter.required for parameter in command.params)
    result = CliRunner().invoke(command, ["--state", "a", "--state", "b", *required])
    assert result.exit_code == 2 and "--state is given twice" in result.output


def test_an_empty_state_is_not_taken_for_the_default():
    assert "--state is empty" in CliRunner().invoke(cli.commands["status"], ["--state", ""]).output


def test_the_next_step_of_an_error_or_a_message_is_ready_to_type(crawl, serve):
    state = "--state", "shop's"
    typed = """--state 'shop'"'"'s'\n"""
    assert crawl.run("report", "a.html", *state, code=2).endswith(f"\nNext: crawl start URL {typed}")
    crawl.start(serve({"/": product("A")}).url, *state, "--xlsx", "a.xlsx")
    assert "A" in [cell.value for cell in openpyxl.load_workbook(crawl.folder / "a.xlsx").active[2]]
    assert f"nothing left to do.\nNext: crawl recrawl {typed}" in crawl.run("resume", *state)


# Signals itself while one module is imported, in each of the ways that an import may treat the exception.
INTERRUPTED = """
import signal, sys, time

module, number, how = sys.argv[1:]

class Finalised:
    def __del__(self):
        signal.raise_signal(int(number))

class Finder:
    def find_spec(name, *_):
        if name == module and how == "lost":
            Finalised()
            for _ in range(3000):
                time.sleep(0.01)
        elif name == module:
            try:
                exec("signal.raise_signal(int(number))")
            except KeyboardInterrupt:
                if how == "replaced":
                    raise ImportError from None
                raise

sys.meta_path.insert(0, Finder)
sys.argv[1:] = ["status"]
from crawler.cli.main import main
main()
"""


@pytest.mark.parametrize(
    ("module", "number", "how"),
    [
        ("click", signal.SIGINT, "raised"),
        ("crawler.errors", signal.SIGTERM, "raised"),
        ("crawler.api", signal.SIGINT, "raised"),
        ("crawler.api", signal.SIGTERM, "replaced"),
        ("crawler.api", signal.SIGINT, "lost"),
    ],
)
def test_a_stop_during_an_import_gives_its_exit_code_and_no_traceback(crawl, module, number, how):
    argv = [sys.executable, "-c", INTERRUPTED, module, str(int(number)), how]
    done = subprocess.run(argv, cwd=crawl.folder, env=crawl.env, capture_output=True, text=True)
    assert done.returncode == 128 + number and done.stderr in ("", "Stopped.\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_that_nothing_expected_is_named(crawl):
    with open("/dev/full", "w") as full:
        argv = [sys.executable, "-m", "crawler", "--help"]
        done = subprocess.run(argv, env=crawl.env, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 3 and done.stderr.startswith("Error: No space left") and done.stderr.count("\n") == 1
