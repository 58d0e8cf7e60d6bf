"""crawl check, as a user runs it."""

import pytest
from click.testing import CliRunner

from crawler.cli.commands.check import check
from crawler.errors import UsageError
from tests.support.command import FAST


def test_check_lists_what_is_broken_and_leaves_nothing_behind(crawl, serve):
    site = serve({"/": '<img src="/no.png" alt="Logo">'})
    (crawl.folder / "tmp").mkdir()
    (crawl.folder / "shop.toml").write_text('csv = "products.csv"')
    crawl.env |= {"CRAWL_STATE": "kept", "TMPDIR": str(crawl.folder / "tmp")}
    said = crawl.run("check", site.url, *FAST, "--workers", 1, "--config", "shop.toml", "--jsonl", "b.jsonl", code=1)
    assert f'on {site.url}/ as "Logo"' in said and "1 broken" in said
    assert "/no.png" in (crawl.folder / "b.jsonl").read_text()
    assert {path.name for path in crawl.folder.rglob("*")} == {"tmp", "shop.toml", "b.jsonl", "output-0.txt"}


@pytest.mark.parametrize(("arguments", "words"), [("--resume", "need --state"), ("--csv no/such.csv", "not exist")])
def test_wrong_use_is_refused_before_any_work(arguments, words, serve, tmp_path, monkeypatch):
    site = serve({})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=words):
        CliRunner().invoke(check, f"{site.url} {arguments}", catch_exceptions=False)
    assert not site.log and not list(tmp_path.iterdir())
