"""Memory, size and answers at a million products: python -m benchmarks.million [PRODUCTS].

Workers hold nothing that grows, so this spares their hours: the real scheduler records the generated shop in SQLite,
and each product's result is a real one with another name, price and links. Real commands then finish the crawl.
"""

import resource
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from benchmarks import shop as generated
from benchmarks.measuring import report, shop
from benchmarks.run import finish
from crawler import urls
from crawler.config.settings import Settings
from crawler.engine import lifecycle
from crawler.engine.robots_gate import RobotsGate
from crawler.engine.scheduler import Scheduler
from crawler.model.links import KIND_CODES, Links
from crawler.model.tasks import Result, Task
from crawler.packing import fingerprint
from crawler.store import machines, runs
from crawler.store.robots_cache import RobotsCache
from crawler.store.schema import open_database
from crawler.worker.reading import PageReader, attach_observations
from crawler.worker.user_code import UserCode

ROOM = 256
LEFT_OVER = 1000  # products, for `resume`


class Answers:
    """Stands in for the workers."""

    def __init__(self, settings: Settings, products: int) -> None:
        self._products, self._origin = products, urls.origin(settings.url[0])
        self._reader = PageReader(settings, UserCode(settings))
        self._models: dict[bool, Result] = {}  # some observations carry candidates, and are larger

    def to(self, task: Task) -> Result:
        path = task.url.removeprefix(self._origin)
        if not path.startswith("/products/"):
            return self._read(task, path)
        kind = fingerprint(task.url) % 4 == 0
        model = self._models[kind] = self._models.get(kind) or self._read(task, path)
        number = int(path.removeprefix("/products/").removesuffix("-vare/"))
        name, price, sku = generated.product(number)
        row = replace(model.products[0], name=name, price=price, sku=sku)
        result = Result(task.url_id, 200, links=self._links(model.links, number), traits=model.traits)
        result.observations = [replace(model.observations[0], rows=[row], marked_price=price)]
        result.content = content = replace(model.content, title=name)
        attach_observations(result, content)
        content.text_hash = fingerprint(content.products)
        self._reader.attach_links(result, content)
        return result

    def _read(self, task: Task, path: str) -> Result:
        result, body = Result(task.url_id, 200), generated.page(path, self._products)
        body = body.replace(generated.FILLER.encode(), b"")
        result.content = self._reader.read(result, task.url, {"content-type": "text/html; charset=utf-8"}, body)
        return result

    def _links(self, model: Links, number: int) -> Links:
        links = Links()
        for link in zip(model.ids, model.codes, model.urls, model.texts, strict=True):
            if not link[3].startswith("Vare") and not link[2].endswith(".jpg"):
                links.add(*link)
        for other in generated.related(number, self._products):
            page, picture = f"{self._origin}/products/{other}-vare/", f"{self._origin}/static/{other}.jpg"
            links.add(urls.url_id(page), KIND_CODES["page"], page, f"Vare {other}")
            links.add(urls.url_id(picture), KIND_CODES["image"], picture)
        return links


def record(state: Path, url: str, products: int) -> None:
    options = {"url": [url], "delay": 0, "concurrency": ROOM, "ignore_robots": True, "no_sitemaps": True}
    with closing(open_database(str(state), create=True)) as database, closing(RobotsCache(None, "")) as cache:
        with database.transaction():
            lifecycle.begin(database, options, None)
        run, pages = runs.latest(database), products - LEFT_OVER
        scheduler = Scheduler(database, run, RobotsGate(run.settings, cache), machines.this_machine(1))
        answers, arrived, done, began = Answers(run.settings, products), [], 0, time.process_time()
        for goal in pages // 100, pages // 10, pages // 2, pages:
            before = done
            while done < goal:
                arrived = [(task, answers.to(task)) for task in scheduler.turn(arrived, ROOM).tasks]
                done += len(arrived)
            speed, began = (done - before) / (time.process_time() - began), time.process_time()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
            report(f"after {done:,} pages", f"{speed:.0f} a second of processor time, {peak:.0f} MB at most")
        scheduler.turn(arrived, 0)
        scheduler.leave()


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    with tempfile.TemporaryDirectory() as place, shop(size) as address:
        record(Path(place, "state"), address, size)
        finish(Path(place), address, size, ("status", "export --csv out"))
