import signal
import threading

import pytest
from click.testing import CliRunner

from crawler.cli.commands.sitemap import sitemap
from crawler.errors import UsageError
from tests.support.command import FAST, wait_for
from tests.support.site import links


def test_the_map_can_be_watched_during_a_crawl_and_printed_at_its_end(crawl, serve):
    release = threading.Event()
    site = serve({"/": links("/slow"), "/slow": lambda _: release.wait(60) and "<title>At last</title>"})
    crawling = crawl.spawn("start", site.url, *FAST, "--workers", 1, "--timeout", 90, "--print")
    wait_for(lambda: "/slow" in site.paths())
    watching = crawl.spawn("sitemap", "--watch", 0.1)
    wait_for(lambda: watching.output().count("(running)") > 1)
    release.set()
    assert crawling.wait(60) == 0 and f'{site.url}/slow  "At last"' in crawling.output()
    wait_for(lambda: "At last" in watching.output())
    watching.send_signal(signal.SIGINT)
    assert watching.wait(60) == 130


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--xml map.xml --depth 0", "do not go with --xml"),
        ("--gzip", "need --xml"),
        ("--watch 0", "expected seconds"),
        ("--watch nan", "expected seconds"),
    ],
)
def test_wrong_use_is_refused_before_any_work(arguments, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=words):
        CliRunner().invoke(sitemap, arguments, catch_exceptions=False)
    assert not list(tmp_path.iterdir())
