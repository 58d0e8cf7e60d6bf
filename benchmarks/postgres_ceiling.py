"""Results recorded a second through PostgreSQL, by the number of coordinators.

    python -m benchmarks.postgres_ceiling [COORDINATORS...]

Each coordinator is a process with the real scheduler. Only the fetches are simulated: every task is answered at once,
with a result made beforehand. It starts a server of its own, with PostgreSQL's default settings.
"""

import gc
import multiprocessing
import sys
import time
from contextlib import closing

from crawler import urls
from crawler.engine import lifecycle
from crawler.engine.robots_gate import RobotsGate
from crawler.engine.scheduler import Scheduler
from crawler.model.links import KIND_CODES, Links
from crawler.model.products import Observation, Product
from crawler.model.tasks import Content, Result
from crawler.packing import fingerprint
from crawler.store import machines, runs
from crawler.store.robots_cache import RobotsCache
from crawler.store.schema import open_database
from crawler.worker.reading import attach_observations
from tests.support.postgres import Server, empty_schema

HOSTS, LISTINGS, PER_LISTING = 1000, 2, 12
WORKERS, ROOM = 8, 512  # what a coordinator on a machine with 8 cores has
POLL = 0.1  # as an idle coordinator does
MOST_SECONDS = 16


def shop(origin):
    """A home page, listings, and product pages with a menu and three related products."""
    menu = [f"{origin}/", *(f"{origin}/list/{number}" for number in range(LISTINGS))]
    items = [f"{origin}/item/{number}" for number in range(LISTINGS * PER_LISTING)]
    yield result(menu[0], menu)
    for number, url in enumerate(menu[1:]):
        yield result(url, menu + items[number::LISTINGS])
    for number, url in enumerate(items):
        product = Product(
            f"Tea {number} of {origin}", f"{number}.90", "EUR", sku=f"T{number}", description="Tea. " * 40
        )
        yield result(url, menu + [items[(number + step) % len(items)] for step in (1, 5, 7)], product)


def result(url, targets, product=None):
    links = Links()
    for target in targets:
        links.add(urls.url_id(target), KIND_CODES["page"], target, "a link")
    packed = bytes(links.packed())
    content = Content(url, "text/html", url, True, text_hash=fingerprint(url), links=fingerprint(packed))
    answer = Result(urls.url_id(url), 200, content=content, links=links, blobs={content.links: packed})
    answer.observations = [Observation("page", [product], url)] if product else []
    attach_observations(answer, content)
    return answer


def begin(state, origins):
    options = {"url": [f"{origin}/" for origin in origins], "delay": 0, "ignore_robots": True, "no_sitemaps": True}
    with closing(open_database(state, create=True)) as database, database.transaction():
        lifecycle.begin(database, options, None)


def coordinate(state, results, end):
    with closing(open_database(state)) as database, closing(RobotsCache(None, "benchmark")) as cache:
        run = runs.latest(database)
        scheduler = Scheduler(database, run, RobotsGate(run.settings, cache), machines.this_machine(WORKERS))
        arrived = []
        while not (turn := scheduler.turn(arrived, ROOM)).is_over and time.monotonic() < end:
            arrived = [(task, results[task.url_id]) for task in turn.tasks]
            if not arrived:
                time.sleep(POLL if turn.wait is None else min(turn.wait, POLL))


def measure(state, results, coordinators):
    """The results recorded, and the seconds from the first coordinator's start to the last one's end."""
    began = time.monotonic()
    arguments = state, results, began + MOST_SECONDS
    fork = multiprocessing.get_context("fork")
    processes = [fork.Process(target=coordinate, args=arguments) for _ in range(coordinators)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    seconds = time.monotonic() - began
    if any(process.exitcode for process in processes):
        raise SystemExit("A coordinator failed.")
    with closing(open_database(state)) as database:
        return database.query("SELECT count(*) FROM pages WHERE state = 'ok'")[0][0], seconds


def main():
    origins = [f"https://shop{number}.example" for number in range(HOSTS)]
    results = {each.url_id: each for origin in origins for each in shop(origin)}
    gc.freeze()  # a real coordinator does not hold these, so its collector would not walk them
    print(f"{len(results):,} pages on {HOSTS:,} hosts\ncoordinators  results  seconds  a second")
    with Server() as server:
        for coordinators in map(int, sys.argv[1:] or (1, 2, 4, 8)):
            with empty_schema(server.url) as state:
                begin(state, origins)
                recorded, seconds = measure(state, results, coordinators)
            print(f"{coordinators:12} {recorded:8,} {seconds:8.1f} {recorded / seconds:9,.0f}", flush=True)


if __name__ == "__main__":
    main()
