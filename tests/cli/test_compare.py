"""compare, diff's filters and its messages, on two shops that were crawled twice."""

import csv
import json
import socket
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import openpyxl
import pytest
from click.testing import CliRunner

import crawler
from crawler import urls
from crawler.api.compare import compare_prices, find_comparison
from crawler.cli.group import cli
from crawler.log import log
from crawler.store.schema import open_database
from tests.support.site import Site, links, product, redirect
from tests.support.weeks import offer

MINE = "Name;Price;Margin\nAssam tea 250 g;10,00;3\nCeylon 100g;5,00;=1\nTeapot;30;\nMatcha;20;\n"


def shelf(*pages):
    routes = {f"/{number}": page for number, page in enumerate(pages) if page}
    return {"/": links(*routes), **routes}


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    state = tmp_path_factory.mktemp("shops")
    north = shelf(
        offer("Assam Tea 0.25 kg"),
        offer("Ceylon 100 g", "5"),
        offer("Matcha", "19"),
        offer("Sencha", availability="OutOfStock"),
    )
    with closing(Site(north)) as one, closing(Site(shelf(offer("Organic Assam tea 250g", "7"), offer("Mug")))) as other:
        crawler.start([one.url, other.url], state=state, delay=0, workers=1)
        del one.routes["/2"]
        one.routes |= shelf(offer("Assam Tea 0.25 kg", "9"), offer("Ceylon 100 g", "8"), None, offer("Sencha"))
        other.routes["/1"] = offer("Mug", "5", availability="SoldOut")
        crawler.recrawl(state=state)
        return state, urls.site(one.url + "/"), urls.site(other.url + "/")


@pytest.fixture
def run(shops, tmp_path, monkeypatch):
    """Runs a command in this process, beside mine.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    for name in "handlers", "propagate", "level":
        monkeypatch.setattr(log, name, getattr(log, name))
    (tmp_path / "mine.csv").write_text(MINE)

    def command(*words, code=0, **env):
        result = CliRunner().invoke(cli, [*words, "--state", str(shops[0])], env={"NO_PROXY": "127.0.0.1", **env})
        assert result.exit_code == code, result.output
        return " ".join(result.output.split())

    return command


@pytest.fixture
def webhook():
    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.posts, server.address = [], f"json://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def table(name):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_terminal_says_where_the_user_is_dearest(run, shops):
    shown = run("compare", "--mine", "mine.csv")
    assert "You are undercut on 1, level on 0 and cheapest on 1." in shown
    assert f"Assam tea 250 g 10.00 EUR -10.0% 9.00 EUR {shops[1]} Ceylon 100g 5.00 EUR +60.0%" in shown
    assert 'only their name has "organic"' in shown
    assert f"Gap {shops[1]} {shops[2]}" in run("compare", "--mine", "mine.csv", "--wide")


def test_the_workbook_has_both_views_and_the_users_columns(run, shops):
    run("compare", "--mine", "mine.csv", "--xlsx", "out.xlsx", "--wide")
    book = openpyxl.load_workbook("out.xlsx")
    assert book.sheetnames == ["by product", "by shop", "likely", "warnings"]
    assert ("Your prices are taken to include tax. If they do not, add --tax excluded.",) in book["warnings"].values
    assert list(book["by product"].values)[1:3] == [
        ("Assam tea 250 g", None, None, 10, 9, -10, shops[1], 9, None, "3"),
        ("Ceylon 100g", None, None, 5, 8, 60, "you", 8, None, "=1"),
    ]
    assert (
        book["by product"]["J3"].data_type == "s" and book["by shop"]["M2"].hyperlink.target == f"http://{shops[1]}/0"
    )


def test_a_likely_match_counts_once_it_is_confirmed(run, tmp_path):
    command = "compare", "--mine", "mine.csv", "--matches", "matches.csv", "--csv", "out.csv"
    assert "Added 1 likely pair" in run(*command) and "Added" not in run(*command)
    (row,) = table("matches.csv")
    answered = f"same;name;url;note\nyes;{row['name']};{row['url']};asked Kim\n"
    (tmp_path / "matches.csv").write_text(answered)
    run(*command)
    assert [table("out.csv")[0][name] for name in ("matched_by", "gap_percent", "cheapest")] == [
        "user",
        "-30.00",
        "yes",
    ]
    assert (tmp_path / "matches.csv").read_text() == answered
    (tmp_path / "matches.csv").write_text(answered.replace("yes", "perhaps"))
    assert "line 2" in run(*command, code=2)


def test_the_users_files_are_never_overwritten(run, tmp_path):
    assert "--mine" in run("compare", "--mine", "mine.csv", "--csv", "./mine.csv", code=2)
    assert (tmp_path / "mine.csv").read_text() == MINE
    (tmp_path / "other.csv").write_text(MINE)
    assert "not a file of matches" in run("compare", "--mine", "mine.csv", "--matches", "other.csv", code=2)


def test_compare_says_what_it_took_and_what_it_left_out(run, tmp_path):
    (tmp_path / "mine.csv").write_text(MINE + "Total;65;\n")
    shown = run("compare", "--mine", "mine.csv")
    assert "name='Name', price='Price'. Left out 1 row with totals: mine.csv, line 6 (Total)." in shown


def test_asking_for_a_comparison_writes_nothing(shops, tmp_path):
    (mine := tmp_path / "mine.csv").write_text(MINE)
    found = find_comparison(shops[0], None, None, {"mine": mine, "matches": tmp_path / "matches.csv"})
    assert len(found.comparison.lines) == 4 and list(tmp_path.iterdir()) == [mine]


def test_without_a_list_the_first_shop_is_the_users(run, shops):
    said = run("compare")
    assert f"The products of {shops[1]} are taken as yours." in said
    assert "3 products, 1 shop" in said


@pytest.mark.parametrize("new_home", ["http://shop.mine.test", "http://mine.test:8080", None])
def test_a_rival_is_not_taken_for_my_shop_when_that_has_moved_or_has_no_products(web, new_home):
    mine, *rivals = (f"http://{name}.test" for name in ("mine", "north", "south"))
    web.serve({"/": redirect(f"{new_home}/") if new_home else "<h1>About us</h1>"}, mine)
    for origin, price in zip([new_home, *rivals], ["12", "9", "8"], strict=True):
        web.serve({"/": links("/tea"), "/tea": product("Tea", price)}, origin)
    web.start([mine, *rivals])
    if new_home:
        found = compare_prices(state=web.state)
        assert (found.shops, found.lines[0].item.amount) == (["north.test", "south.test"], 12)
    else:
        with pytest.raises(crawler.UsageError, match="no products"):
            compare_prices(state=web.state)


def test_a_stale_and_partial_crawl_gets_warnings(serve, state, tmp_path):
    crawler.start(
        serve(shelf(*[offer(f"Tea {n}") for n in range(4)])).url, state=state, delay=0, workers=1, max_pages=3
    )
    with closing(open_database(state)) as database:
        database.query("UPDATE catalogue SET fetched_at = fetched_at - 30 * 86400 - 60")
    (tmp_path / "mine.csv").write_text(MINE)
    limited, stale = compare_prices(mine=tmp_path / "mine.csv", state=state).warnings
    assert "stopped at its limit" in limited and "30 days old" in stale


@pytest.mark.parametrize(
    ("only", "names"),
    [
        ("drop", ["Assam Tea 0.25 kg", "Mug"]),
        ("rise,restock", ["Ceylon 100 g", "Sencha"]),
        ("sold-out,removed", ["Matcha", "Mug"]),
        ("new", []),
    ],
)
def test_only_some_kinds_of_change_are_kept(shops, only, names):
    assert sorted(row["name"] for row in crawler.rows("changes", state=shops[0], only=only)) == names


def test_a_diff_keeps_to_the_users_products_also_those_that_are_gone(run):
    run("diff", "--mine", "mine.csv", "--csv", "out.csv", "--exit-code", code=1)
    assert [(row["change"], row["currency"]) for row in table("out.csv")] == [("price", "EUR")] * 2 + [
        ("removed", "EUR")
    ]


def test_the_largest_move_leads_the_diff(run, shops):
    shown = run("diff")
    assert (
        shown.index("(+60.00%) Ceylon") < shown.index(f"(-50.00%) Mug at {shops[2]}") < shown.index("(-10.00%) Assam")
    )


def test_a_message_is_sent_only_if_there_is_news(run, webhook):
    run("diff", "--only", "new", "--exit-code", "--notify", webhook.address)
    run("diff", "--only", "restock", CRAWL_NOTIFY=webhook.address)
    (post,) = webhook.posts
    assert post["title"] == "crawl: 1 back in stock" and "Sencha" in post["message"]


def test_a_failed_delivery_exits_3_and_no_address_is_printed(run, webhook):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"json://me:SECRET@127.0.0.1:{deaf.getsockname()[1]}/SECRET"
        assert "SECRET" not in run("diff", "--exit-code", "--notify", address, "--notify", webhook.address, code=3)
    assert len(webhook.posts) == 1
    assert "SECRET" not in run("diff", "--only", "new", "--notify", "nosuch://SECRET", code=2)


def test_the_history_table_has_the_oldest_run_first(shops):
    rows = list(crawler.rows("history", state=shops[0]))
    assert [row["run"] for row in rows] == [1] * 6 + [2] * 5
    assert [(row["shop"], row["price"]) for row in rows if row["name"] == "Mug"] == [
        (shops[2], "10.00"),
        (shops[2], "5"),
    ]
