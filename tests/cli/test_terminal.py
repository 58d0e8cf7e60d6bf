"""What a person sees."""

import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios
from contextlib import suppress

from tests.support.command import ROOT
from tests.support.site import Reply, links, product, shop


def test_a_terminal_gets_a_bar_between_the_first_line_and_the_summary(crawl, serve):
    site = serve(shop(12))
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 120, 0, 0))
    argv = [sys.executable, "-m", "crawler", "start", site.url, "--rate", "20", "--workers", "1"]
    with subprocess.Popen(argv, cwd=crawl.folder, env=crawl.env, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how a closed terminal reads
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    first, *_, last = shown.decode().strip().splitlines()
    assert process.returncode == 0
    assert "20 requests a second" in first and "--delay" in first
    assert b"%|" in shown and b"queued" in shown and b"left" in shown
    assert last == "Next: crawl export --csv products.csv"


def test_quiet_prints_nothing_while_the_log_file_has_each_page(crawl, serve):
    site = serve({"/": links("/a", "/gone"), "/a": product("A"), "/gone": Reply("", 404)})
    assert crawl.start(site.url, "--quiet", "--log-file", "crawl.log", "--csv", "out.csv") == ""
    log = (crawl.folder / "crawl.log").read_text()
    assert f"200 {site.url}/a" in log and f"404 {site.url}/gone" in log
    assert "sku-A" in (crawl.folder / "out.csv").read_text()


def test_suggested_commands_name_the_state_and_the_environment_sets_the_level(crawl, serve):
    site = serve({"/": product("A")})
    crawl.env["CRAWL_LOG"] = "info"
    printed = crawl.start(site.url, "--state", "my shop")
    assert "crawl export --csv products.csv --state 'my shop'" in printed and f"200 {site.url}/" in printed
    crawl.env["CRAWL_LOG"] = "loud"
    assert "CRAWL_LOG" in crawl.run("status", code=2)


def test_the_sample_shop_can_be_run_twice(crawl):
    for _ in range(2):
        subprocess.run([sys.executable, ROOT / "examples/sample_shop.py"], cwd=crawl.folder, env=crawl.env, check=True)
        assert (crawl.folder / "products.csv").read_text().count("EUR") == 12


def test_a_pipe_gets_utf_8_in_any_locale_unless_another_encoding_is_asked_for(crawl, serve):
    site = serve({"/": "<title>Blåbær 茶</title>"})
    crawl.start(site.url)
    crawl.env |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    for command in ["sitemap"], ["why", "/"]:
        assert "Blåbær 茶" in crawl.stdout(*command)
    crawl.env["PYTHONIOENCODING"] = "ascii"
    assert "Bl?b?r ?" in crawl.stdout("sitemap")


def test_advice_follows_what_was_given(crawl, serve):
    site = serve({"/": product("A")})
    (crawl.folder / "shop.toml").write_text('[hosts."127.0.0.1"]\nrate = 50')
    printed = crawl.start(site.url, "--config", "shop.toml", "--csv", "out.csv")
    assert "50 requests a second, 8 at a time. The hosts table" in printed and "Next: crawl export" not in printed
