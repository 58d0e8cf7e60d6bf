"""A turn is one round of statements for any number of results. PostgreSQL's speed depends on that."""

import pytest

from crawler.engine.scheduler import Scheduler
from crawler.store.sqlite import Sqlite
from tests.support.simulator import SHOP, Simulator
from tests.support.site import Reply, links, product, redirect


def behind_a_gate(request):
    if request.path == "/gate":
        return redirect("/0", **{"Set-Cookie": "seen=1"})
    return product(request.path[1:]) if "Cookie" in request.headers else redirect("/gate")


ANSWERS = {
    "products": lambda request: product(request.path[1:]),
    "redirects": lambda request: product(request.path) if "xx" in request.path else redirect(request.path + "x"),
    "redirects home, with cookies": lambda request: redirect("/", 301, **{"Set-Cookie": "seen=1"}),
    "to www": lambda request: "Hello" if "www" in request.url else redirect(f"http://www.shop.test{request.path}"),
    "a gate": behind_a_gate,
    "failures": lambda _: Reply("", 404),
    "walls": lambda _: "<h1>Down for maintenance</h1>",
}


def most_statements(folder, answer, width):
    """In any one turn of a crawl that has this many requests in flight."""
    with pytest.MonkeyPatch.context() as patch:
        counts, web = [0], Simulator(folder, patch)

        def counting(method):
            def counted(*arguments, **options):
                counts[-1] += 1
                return method(*arguments, **options)

            return counted

        def turn(*arguments, real=Scheduler.turn):
            counts.append(0)
            outcome = real(*arguments)
            counts[-1] *= not outcome.is_over  # closing the run is no work on results
            counts.append(-1000)
            return outcome

        for name in "query", "query_each", "insert", "update":
            patch.setattr(Sqlite, name, counting(getattr(Sqlite, name)))
        patch.setattr(Scheduler, "turn", turn)
        web.serve({"*": answer}, "http://www.shop.test")
        web.serve({"/": links(*(f"/{n}" for n in range(width))), "*": answer})
        web.start(SHOP, concurrency=width, no_sitemaps=True)
        return max(counts[1:])


@pytest.mark.parametrize("answer", ANSWERS.values(), ids=ANSWERS)
def test_a_turn_takes_no_more_statements_for_more_results(tmp_path, answer):
    few, many = (most_statements(tmp_path / str(width), answer, width) for width in (8, 32))
    assert 5 < many <= few + 2
