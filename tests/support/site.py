"""Sites on loopback, built from a dict of routes."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from crawler.engine.sitemaps import USUAL_PATHS


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)  # None drops a default header, and a list repeats one


class Hit(NamedTuple):
    path: str
    time: float
    headers: dict
    method: str


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        self.time = time.monotonic()
        site.log.append(Hit(self.path, self.time, dict(self.headers), self.command))
        time.sleep(site.latency)
        route = site.routes.get(self.path, site.routes.get("*", Reply("not found", 404)))
        with suppress(OSError):
            reply = route(self) if callable(route) else route
            if reply is None:
                self.close_connection = True
            else:
                self.reply(reply if isinstance(reply, Reply) else Reply(reply))

    do_HEAD = do_GET

    def reply(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)} | reply.headers
        for name, values in headers.items():
            for value in values if isinstance(values, list) else [] if values is None else [values]:
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *args):
        pass


class Site(ThreadingHTTPServer):
    """A route maps a path with its query, or "*", to HTML, a Reply, or a function of the request.

    A function that returns None has the connection dropped. `tls` is a server's SSLContext.
    """

    request_queue_size = 128

    def __init__(self, routes, host="127.0.0.1", port=0, latency=0.0, tls=None):
        super().__init__((host, port), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.routes = usual_routes() | routes
        self.log, self.latency = [], latency
        self.url = f"http{'s' if tls else ''}://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def paths(self):
        return [hit.path for hit in self.log]

    def pages(self):
        """The paths asked for, robots.txt and the guesses at a sitemap aside."""
        return [path for path in self.paths() if path not in usual_routes()]

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Crawls that are killed or give up drop their connections."""


def usual_routes():
    """An empty robots.txt, and no sitemap at any of the addresses where a crawl looks for one."""
    return {"/robots.txt": text("")} | dict.fromkeys(USUAL_PATHS, Reply("not found", 404))


def links(*hrefs):
    return "".join(f'<a href="{href}">link</a>' for href in hrefs)


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data, ensure_ascii=False)}</script>'


def product(name, price="10.00", **fields):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
    data = {"@context": "https://schema.org", "@type": "Product", "name": name, "sku": f"sku-{name}", "offers": offer}
    return json_ld(data | fields) + f"<h1>{name}</h1>"


def redirect(to, status=302, **headers):
    return Reply("", status, {"Location": to, **headers})


def text(body, kind="text/plain"):
    return Reply(body, headers={"Content-Type": kind})


def shop(size, per_listing=20):
    """Routes of a shop: a pager of listings, and products P0, P1... that also link to one another."""
    listings = -(-size // per_listing)
    routes = {"/": links("/list?page=0")}
    for page in range(listings):
        numbers = range(page * per_listing, min(size, (page + 1) * per_listing))
        tiles = "".join(f'<div><a href="/item/{n}">P{n}</a> €{n + 1}.00</div>' for n in numbers)
        routes[f"/list?page={page}"] = tiles + links(f"/list?page={min(page + 1, listings - 1)}")
    for n in range(size):
        routes[f"/item/{n}"] = product(f"P{n}", f"{n + 1}.00") + links("/", f"/item/{(n * 7 + 3) % size}")
    return routes
