import signal
import threading

import pytest
from click.testing import CliRunner

from crawler.cli.commands.check import check
from crawler.cli.commands.report import report
from crawler.cli.commands.sitemap import sitemap
from crawler.errors import UsageError
from tests.support.command import FAST, wait_for
from tests.support.site import links


def test_check_lists_what_is_broken_and_leaves_nothing_behind(crawl, serve):
    site = serve({"/": '<img src="/no.png" alt="Logo">'})
    (crawl.folder / "tmp").mkdir()
    (crawl.folder / "shop.toml").write_text('csv = "products.csv"')
    crawl.env |= {"CRAWL_STATE": "kept", "TMPDIR": str(crawl.folder / "tmp")}
    said = crawl.run("check", site.url, *FAST, "--workers", 1, "--config", "shop.toml", "--jsonl", "b.jsonl", code=1)
    assert f'on {site.url}/ as "Logo"' in said and "1 broken" in said
    assert "/no.png" in (crawl.folder / "b.jsonl").read_text()
    assert {path.name for path in crawl.folder.rglob("*")} == {"tmp", "shop.toml", "b.jsonl", "output-0.txt"}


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
    ("command", "arguments", "words"),
    [
        (sitemap, "--xml map.xml --depth 0", "do not go with --xml"),
        (sitemap, "--gzip", "need --xml"),
        (sitemap, "--watch 0", "expected seconds"),
        (sitemap, "--watch nan", "expected seconds"),
        (check, "{site} --resume", "need --state"),
        (check, "{site} --csv no/such/folder.csv", "does not exist"),
        (report, "report.html --state no-such-state", "There is no crawl"),
    ],
)
def test_wrong_use_is_refused_before_any_work(command, arguments, words, serve, tmp_path, monkeypatch):
    site = serve({})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=words):
        CliRunner().invoke(command, arguments.format(site=site.url), catch_exceptions=False)
    assert not site.log and not list(tmp_path.iterdir())
