import signal

import pytest
from hypothesis import settings

from tests.support.command import Crawl
from tests.support.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture
def crawl(tmp_path):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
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
