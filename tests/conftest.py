import os
import signal
from contextlib import closing

import pytest
from hypothesis import settings

from crawler.store.schema import open_database
from tests.support.command import Crawl
from tests.support.postgres import empty_schema
from tests.support.simulator import Simulator
from tests.support.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of the hundreds of processes compiles the package again


@pytest.fixture
def crawl(tmp_path):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # as does one under nohup
    runner = Crawl(tmp_path)
    yield runner
    runner.end_all()


@pytest.fixture
def serve():
    sites = []

    def start(*args, **options):
        sites.append(Site(*args, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def web(tmp_path, monkeypatch):
    return Simulator(tmp_path, monkeypatch)


@pytest.fixture
def postgres():
    """The URL of an empty state on the server that POSTGRES names."""
    if "POSTGRES" not in os.environ:
        pytest.skip("needs a PostgreSQL server: make test-postgres starts one")
    with empty_schema(os.environ["POSTGRES"]) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def state(request, tmp_path):
    """A place for a crawl, once of each kind."""
    return request.getfixturevalue("postgres") if request.param == "postgres" else str(tmp_path / "state")


@pytest.fixture
def database(state):
    with closing(open_database(state, create=True)) as opened:
        yield opened


def pytest_collection_modifyitems(items):
    """Tests that wait for processes go first, so that quick ones fill the gaps and no core idles at the end."""
    items.sort(key=lambda item: "crawl" not in item.fixturenames and "worker" not in item.path.parts)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Under POSTGRES_REQUIRED, a test of PostgreSQL that is skipped, for whatever reason, has failed."""
    report = yield
    if (
        report.skipped
        and "POSTGRES_REQUIRED" in os.environ
        and ("postgres" in item.fixturenames or "postgres" in item.name)
    ):
        report.outcome, report.longrepr = "failed", f"skipped, though POSTGRES_REQUIRED is set: {report.longrepr}"
    return report
