"""Serves a small made-up shop on loopback and crawls it into products.csv. This is `make run`.

With --serve it only serves, for trying the commands by hand.
"""

import argparse
import json
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STATE = "state/sample"
SHELVES = {
    ("Tea", "Black"): {"Assam": "6.50", "Ceylon": "5.90", "Earl Grey": "6.20", "Lapsang Souchong": "8.40"},
    ("Tea", "Green"): {"Sencha": "7.80", "Gunpowder": "4.90", "Matcha": "18.00"},
    ("Coffee", "Beans"): {"House Blend": "9.50", "Espresso": "10.50", "Decaf": "9.90"},
    ("Kitchen", "Pots"): {"Glass Teapot": "24.00", "Iron Kettle": "59.00"},
}


def slug(*names: str) -> str:
    return "/".join(names).lower().replace(" ", "-")


def layout(title: str, body: str) -> str:
    menu = "".join(f'<a href="/shelves/{slug(*shelf)}/">{shelf[1]}</a> ' for shelf in SHELVES)
    return f'<!doctype html><title>{title}</title><nav>{menu}<a href="/cart/">Cart</a></nav><h1>{title}</h1>{body}'


def product_page(shelf: tuple[str, str], name: str, price: str, sku: str) -> str:
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}
    crumbs = [{"@type": "ListItem", "position": place, "name": level} for place, level in enumerate(shelf, 1)]
    data = [
        {"@context": "https://schema.org", "@type": "Product", "name": name, "sku": sku, "offers": offer},
        {"@context": "https://schema.org", "@type": "BreadcrumbList", "itemListElement": crumbs},
    ]
    return layout(name, f'<p>€{price}</p><script type="application/ld+json">{json.dumps(data)}</script>')


def pages() -> dict[str, str]:
    found = {
        "/robots.txt": "User-agent: *\nDisallow: /cart/\n",
        "/": layout("The Sample Shop", '<p>Tea, coffee and pots. <a href="/offers/">Old offers</a>'),
    }
    for shelf, prices in SHELVES.items():
        tiles = [f'<li><a href="/products/{slug(name)}/">{name}</a> €{price}' for name, price in prices.items()]
        found[f"/shelves/{slug(*shelf)}/"] = layout(shelf[1], f"<ul>{''.join(tiles)}</ul>")
        for name, price in prices.items():
            found[f"/products/{slug(name)}/"] = product_page(shelf, name, price, f"{len(found):05d}")
    return found


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        page = pages().get(self.path)
        self.send_response(200 if page else 404)
        self.send_header("Content-Type", f"text/{'plain' if self.path.endswith('.txt') else 'html'}; charset=utf-8")
        self.end_headers()
        self.wfile.write((page or "Not found").encode())

    def log_message(self, *_: object) -> None:
        pass


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--serve", nargs="?", type=int, const=8765, metavar="PORT", help="the default port is 8765")
    if (port := parser.parse_args().serve) is not None:
        try:
            server = ThreadingHTTPServer(("127.0.0.1", port), Shop)
        except (OSError, OverflowError) as error:
            parser.error(f"cannot serve on port {port} ({error}); name another after --serve")
        print(f"The sample shop is at http://127.0.0.1:{server.server_port}/ until you press Ctrl-C.", flush=True)
        server.serve_forever()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Shop)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    shutil.rmtree(STATE, ignore_errors=True)  # it gets a new port each time, which makes it another site
    url = f"http://127.0.0.1:{server.server_port}/"
    return subprocess.call(
        [sys.executable, "-m", "crawler", "start", url, "--rate", "10", "--state", STATE, "--csv", "products.csv"]
    )


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
