import shlex
import tomllib

import pytest

import crawler
from crawler.api.suggest import suggest
from crawler.errors import UsageError
from tests.support.site import links, product


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rule(tmp_path, html, **example):
    (tmp_path / "page.html").write_text(f"<title>Kettle</title><h1>Kettle</h1>{html}", encoding="utf-8")
    return suggest("page.html", example)[0].rule


@pytest.mark.parametrize(
    ("html", "example", "expected"),
    [
        (
            '<table><tr><th>Gewicht:</th><td class="w">401&nbsp;g</td></tr></table>',
            {"weight": "401 g"},
            "label:Gewicht",
        ),
        ("<p>Clubpreis <b>19,50 €</b></p>", {"price": "19.5"}, "label:Clubpreis"),
        ('<p class="col-6 post-17 origin">Japan</p>', {"made_in": "japan"}, ".origin"),
        ('<p class="stock in-stock">In stock</p>', {"left": "In stock"}, ".stock"),
        ('<p class="price"><del>€30</del><ins class="sale"><i>€</i>19.50</ins></p>', {"price": "19,50"}, ".price"),
        ('<div class="maker"><b>Acme</b></div><b>Other</b>', {"maker": "Acme"}, ".maker"),
        ('<dl data-country="Japan"></dl>', {"origin": "Japan"}, "[data-country]@data-country"),
        (
            '<div class="own"><i class="tag">Blue</i></div><div class="related"><i class="tag">Red</i></div>',
            {"colour": "Blue"},
            ".own",
        ),
    ],
)
def test_a_label_goes_before_a_name_that_other_products_share(tmp_path, html, example, expected):
    assert rule(tmp_path, html, **example) == expected


@pytest.mark.parametrize(
    ("example", "said"),
    [
        ({"weight": "999 kg"}, "does not show '999 kg'"),
        ({"weight": "401"}, "only within '401 g'"),
        ({"colour": "Blue"}, "no label or name"),  # only its place in the list tells it
        ({"price": "cheap"}, "no value that the column price can hold"),
        ({"url": "Blue"}, "fills that column itself"),
    ],
)
def test_an_example_that_gives_no_rule_says_why(tmp_path, example, said):
    with pytest.raises(UsageError, match=said):
        rule(tmp_path, '<ul class="traits"><li>Blue</li><li>Steel</li></ul><p>Weight: 401 g</p>', **example)


def test_stored_pages_choose_among_rules_and_count_the_misses(serve):
    def page(n):
        label = "Masse" if n == 0 else "Gewicht"
        return product(f"Pot {n}") + (f'<p>{label}: <b class="mass">{n} kg</b></p>' if n < 5 else "")

    site = serve({"/": links(*(f"/{n}" for n in range(6))), **{f"/{n}": page(n) for n in range(6)}})
    crawler.start(site.url, keep_html=True, delay=0, workers=1)
    (found,) = suggest(f"{site.url}/0", {"weight": "0 kg"})
    assert (found.rule, found.tried, found.empty, found.empty_at) == (".mass", 5, 1, f"{site.url}/5")
    assert all(value == f"{url[-1]} kg" for url, value in found.samples) and len(found.samples) == 3


def test_rules_are_printed_ready_to_paste(crawl):
    (crawl.folder / "page.html").write_text("""<h1>Pot</h1><p>Maker's "$mark": A1</p>""", encoding="utf-8")
    output = crawl.run("suggest", "page.html", "the mark=A1")
    command, config = output.split("For a command:\n")[1].split("\n\n")[:2]
    expected = """label:Maker's "$mark\""""
    assert shlex.split(command) == ["--field", f"the mark={expected}"]
    assert tomllib.loads(config.partition("\n")[2]) == {"field": {"the mark": expected}}
