"""Whole crawls in the test's own thread, against made-up sites and on a made-up clock.

Everything is the product's own but the coordinator's loop, the sockets and the time, so five minutes cost nothing.
"""

import heapq
import io
import socket
import time
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from types import SimpleNamespace
from urllib.parse import parse_qsl

from requests.adapters import HTTPAdapter
from urllib3 import HTTPHeaderDict, HTTPResponse

import crawler
from crawler import urls
from crawler.api.status import closing_summary
from crawler.api.why import why
from crawler.cli import summary, url_report
from crawler.engine.coordinator import Coordinator
from crawler.engine.robots_gate import RobotsGate
from crawler.engine.scheduler import Scheduler
from crawler.fetch.deadline import Watchdog
from crawler.store import machines, sqlite
from crawler.store.robots_cache import RobotsCache
from crawler.store.sqlite import Sqlite
from crawler.worker.visit import Visitor
from tests.support.site import Reply, usual_routes

SHOP = "http://shop.test"
EPOCH = 1_800_000_000.0

_MOST_REQUESTS = 3000
_THREADS = 32


@dataclass
class Request:
    url: str
    headers: dict
    time: float  # seconds since the simulation began

    @property
    def path(self):
        """With its query."""
        return urls.split(self.url)[2]

    @property
    def query(self):
        return dict(parse_qsl(self.url.partition("?")[2]))


class Simulator(HTTPAdapter):
    """Routes are those of tests.support.site. A function may also raise, as a socket would."""

    def __init__(self, folder, monkeypatch):
        super().__init__()
        self.state, self.sites, self.log = folder / "state", {}, []
        self.time = 0.0
        self.latency = lambda: 0.05
        self.stop_when = lambda: False  # as Ctrl-C would
        monkeypatch.setattr(Sqlite, "now", lambda _: EPOCH + self.time)
        monkeypatch.setattr(sqlite, "_SETUP", (*sqlite._SETUP, "synchronous = OFF"))  # no power is cut here
        monkeypatch.setattr("crawler.fetch.cookies.time", SimpleNamespace(time=lambda: EPOCH + self.time))
        monkeypatch.setattr(
            "http.cookiejar.time", SimpleNamespace(time=lambda: EPOCH + self.time, localtime=time.localtime)
        )
        monkeypatch.setattr("crawler.fetch.http.Adapter", lambda _: self)
        monkeypatch.setattr(Watchdog, "_watch", lambda _: None)
        monkeypatch.setattr(socket, "getaddrinfo", _unknown_host)
        monkeypatch.setattr("crawler.api.session.Coordinator", lambda *args: _Coordinator(self, *args))

    def serve(self, routes, origin=SHOP):
        self.sites[origin] = usual_routes() | routes
        return self.sites[origin]

    def crawl(self, routes, path="/", **options):
        self.serve(routes)
        return self.start(SHOP + path, **options)

    def start(self, url=SHOP, **options):
        """With no delay, unless the options set a pace."""
        pace = {} if options.keys() & {"delay", "rate"} else {"delay": 0}
        return crawler.start(url, state=self.state, **pace, **options)

    def resume(self, **options):
        self.stop_when = lambda: False
        return crawler.resume(state=self.state, **options)

    def requests(self, origin=SHOP):
        """For pages, robots.txt and the guesses at a sitemap aside."""
        errands = usual_routes()
        return [hit for hit in self.log if urls.origin(hit.url) == origin and hit.path not in errands]

    def paths(self, origin=SHOP):
        return [hit.path for hit in self.requests(origin)]

    def names(self):
        return sorted(row["name"] for row in crawler.rows(state=self.state))

    def pages(self):
        """The pages table of the latest run by URL, which for the shop is its path."""
        rows = crawler.rows("pages", state=self.state, run=crawler.status(state=self.state).run)
        return {row["url"].removeprefix(SHOP): row for row in rows}

    def summary(self):
        return "\n".join(summary.closing(closing_summary(state=self.state)))

    def why(self, url):
        return "\n".join(url_report.lines(why(url, state=self.state)))

    def send(self, request, **_):
        hit = Request(request.url, dict(request.headers), self.time)
        self.log.append(hit)
        if (routes := self.sites.get(urls.origin(hit.url))) is None:
            raise ConnectionRefusedError
        route = routes.get(hit.path, routes.get("*", Reply("not found", 404)))
        if (reply := route(hit) if callable(route) else route) is None:
            raise ConnectionResetError
        return self.build_response(request, _as_received(reply if isinstance(reply, Reply) else Reply(reply)))


class _Coordinator(Coordinator):
    def __init__(self, simulator, database, run, settings, stop, *others):
        super().__init__(database, run, settings, stop, *others)
        self.simulator, self.database, self.run, self.settings, self.stop = simulator, database, run, settings, stop

    def crawl(self):
        with closing(RobotsCache(self.database.folder, f"run {self.run.id}")) as cache:
            gate = RobotsGate(self.settings, cache)
            scheduler = Scheduler(self.database, self.run, gate, machines.this_machine(1))
            self._simulate(scheduler, Visitor(self.settings, give_up=None))
            scheduler.leave(is_out_of_time=False)

    def _simulate(self, scheduler, visitor):
        world, in_flight, order, arrived = self.simulator, [], count(), []
        while not (turn := scheduler.turn(arrived, _THREADS - len(in_flight), 1)).is_over:
            for task in turn.tasks:
                result = visitor.visit(task)
                result.latency = world.latency()
                heapq.heappush(in_flight, (world.time + result.latency, next(order), task, result))
            if world.stop_when():
                scheduler.turn([each[2:] for each in sorted(in_flight)], 0)
                self.stop.requests += 1
                return
            moments = [] if turn.wait is None else [world.time + turn.wait + 1e-6]
            moments += [each[0] for each in in_flight[:1]]
            assert moments, "the crawl hangs"
            assert len(world.log) < _MOST_REQUESTS, f"the crawl does not end; it is at {world.log[-1].url}"
            world.time, arrived = min(moments), []
            while in_flight and in_flight[0][0] <= world.time:
                arrived.append(heapq.heappop(in_flight)[2:])


def _as_received(reply):
    body = reply.body.encode() if isinstance(reply.body, str) else reply.body
    headers = HTTPHeaderDict()
    for name, values in ({"Content-Type": "text/html; charset=utf-8"} | reply.headers).items():
        for value in values if isinstance(values, list) else [] if values is None else [values]:
            headers.add(name, str(value))
    return HTTPResponse(io.BytesIO(body), headers, reply.status, preload_content=False, decode_content=False)


def _unknown_host(*_, **__):
    raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
