"""A generated shop on loopback, of any size: python -m benchmarks.shop PRODUCTS LATENCY HOSTS [FOLDER].

Pages have about 50 kB and 150 links, as on a real shop. It prints its port. /__times lists when each host was asked.
With a folder, the product pages are the real ones in it.
"""

import asyncio
import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.saved_pages import SavedPages

SHELVES = 60
PER_LISTING = 48
DEPARTMENTS = ["Frukt og grønt", "Meieri", "Bakeri", "Drikke", "Kjøtt", "Krydder"]
MENU = "".join(f'<li class="menu-item"><a href="/categories/{n}/">Hylle {n}</a></li>' for n in range(SHELVES))
FOOTER = "".join(f'<li><a href="/help/{n}/#top">Hjelp {n}</a></li>' for n in range(12))
FILLER = "".join(
    f'<div class="row r{n}"><span class="label">Næringsinnhold {n}</span>'
    f'<p class="copy">Oppbevares tørt og <b>kjølig</b>. Pakket i Norge, parti {n}.</p></div>'
    for n in range(270)
)


def page_count(products: int) -> int:
    listings = sum(max(1, -(-len(range(shelf, products, SHELVES)) // PER_LISTING)) for shelf in range(SHELVES))
    return 1 + 12 + listings + products


def host_address(number: int) -> str:
    return f"127.0.{number // 250}.{number % 250 + 1}"


def layout(title: str, body: str, head: str = "") -> bytes:
    return (
        f'<!doctype html><html lang="nb"><head><meta charset="utf-8"><title>{title}</title>'
        f'<link rel="stylesheet" href="/static/site.css">{head}</head><body>'
        f'<nav><a href="/">Hjem</a><a href="/cart/">Kurv</a><ul>{MENU}</ul></nav>'
        f"<main><h1>{title}</h1>{body}{FILLER}</main><footer><ul>{MENU}{FOOTER}</ul>"
        f'<a href="https://social.example/shop">Følg oss</a></footer></body></html>'
    ).encode()


def tiles(numbers: range | list[int]) -> str:
    return "".join(
        f'<article><a href="/products/{n}-vare/"><img src="/static/{n}.jpg" alt="">Vare {n}</a></article>'
        for n in numbers
    )


def product(n: int) -> tuple[str, str, str]:
    """Returns its name, price and SKU."""
    return f"Blåbær {n}, økologisk", f"{(990 + n * 37 % 20000) / 100:.2f}", f"{n:07d}"


def related(n: int, products: int) -> list[int]:
    return [(n * 31 + k * 977) % products for k in range(1, 13)]


def product_page(n: int, products: int) -> bytes:
    (name, price, sku), shelf = product(n), n % SHELVES
    levels = [DEPARTMENTS[shelf % 6], f"Hylle {shelf}"]
    crumbs = [{"@type": "ListItem", "position": place, "name": level} for place, level in enumerate(levels, 1)]
    offer = {"@type": "Offer", "price": price, "priceCurrency": "NOK", "availability": "https://schema.org/InStock"}
    graph = [
        {"@type": "Product", "name": name, "sku": sku, "offers": offer},
        {"@type": "BreadcrumbList", "itemListElement": crumbs},
    ]
    data = json.dumps({"@context": "https://schema.org", "@graph": graph}, ensure_ascii=False)
    body = f'<p class="price">kr {price.replace(".", ",")}</p>{tiles(related(n, products))}'
    return layout(name, body, f'<script type="application/ld+json">{data}</script>')


def page(target: str, products: int, saved: SavedPages | None = None) -> bytes | None:
    path, _, query = target.partition("?")
    section, _, name = path.strip("/").partition("/")
    if section == "products" and (number := name.removesuffix("-vare")).isdecimal():
        return saved.page(int(number)) if saved else product_page(int(number), products)
    if section == "categories" and name.isdecimal():
        number, stock = int(query.removeprefix("page=") or 1), range(int(name), products, SHELVES)
        pager = f'<a rel="next" href="?page={number + 1}">Neste</a>' if number * PER_LISTING < len(stock) else ""
        return layout(f"Hylle {name}", tiles(stock[(number - 1) * PER_LISTING : number * PER_LISTING]) + pager)
    if section in ("", "help", "cart"):
        return layout("Butikken", "")
    return b"User-agent: *\nDisallow: /cart/\n" if section == "robots.txt" else None


class Connection(asyncio.Protocol):
    def __init__(self, answer: Callable[[str], bytes | None], latency: float, times: dict[str, list[float]]) -> None:
        self.answer, self.latency, self.times, self.buffer = answer, latency, times, b""

    def connection_made(self, transport: asyncio.Transport) -> None:
        self.transport, self.host = transport, transport.get_extra_info("sockname")[0]

    def data_received(self, data: bytes) -> None:
        self.buffer += data
        while b"\r\n\r\n" in self.buffer:
            request, _, self.buffer = self.buffer.partition(b"\r\n\r\n")
            target = request.split(b" ", 2)[1].decode()
            if target == "/__times":
                body = json.dumps(self.times).encode()
                self.times.clear()
            else:
                body = self.answer(target)
                self.times[self.host].append(time.monotonic())
            kind = "text/plain" if target.endswith(".txt") else "text/html; charset=utf-8"
            head = f"HTTP/1.1 {200 if body else 404} -\r\nContent-Type: {kind}\r\nContent-Length: {len(body or b'')}"
            reply = f"{head}\r\n\r\n".encode() + (body or b"")
            if self.latency:
                asyncio.get_running_loop().call_later(self.latency, self.send, reply)
            else:
                self.send(reply)

    def send(self, reply: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(reply)


async def serve(answer: Callable[[str], bytes | None], latency: float, hosts: int) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    port, servers = 0, []
    for number in range(hosts):
        servers.append(
            await asyncio.get_running_loop().create_server(
                lambda: Connection(answer, latency, times), host_address(number), port, backlog=1024
            )
        )
        port = servers[0].sockets[0].getsockname()[1]
    print(port, flush=True)
    await servers[0].serve_forever()


if __name__ == "__main__":
    pages = partial(page, products=int(sys.argv[1]), saved=SavedPages(Path(sys.argv[4])) if sys.argv[4:] else None)
    asyncio.run(serve(pages, float(sys.argv[2]), int(sys.argv[3])))
