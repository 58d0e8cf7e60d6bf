"""The figures in docs/performance.md: python -m benchmarks.run [--products N] [NAME...]. For a quiet machine."""

import argparse
import os
import shutil
import socket
import statistics
import tempfile
import time
from pathlib import Path

import trustme

from benchmarks.measuring import CRAWL, ROOT, cpu_seconds, measure, request_times, running, shop, status
from benchmarks.shop import host_address, page_count

PEERS_PYTHON = os.environ.get("PEERS_PYTHON", ROOT / ".venv-peers/bin/python")
MANUAL = Path(os.environ.get("REAL_PAGES", "/usr/share/doc/python3.11/html"))
FLAT_OUT = ["--delay", 0, "--concurrency", 32]


def report(name: str, text: str) -> None:
    print(f"{name:42} {text}", flush=True)


def contender(name: str, url: str, concurrency: int) -> list[object]:
    if name == "crawl":
        return [*CRAWL, "start", url, "--delay", 0, "--concurrency", concurrency]
    if name == "wget2":
        return ["wget2", "-q", "-r", "-l", 0, "--max-threads", concurrency, "-R", "jpg,css", "--filter-urls", url]
    return [PEERS_PYTHON, ROOT / f"benchmarks/peers/{name}.py", url, concurrency]


def race(work: Path, products: int, names: tuple[str, ...] = ("scrapy_tuned", "crawl")) -> None:
    for latency, concurrency in (0, 32), (0.05, 64):
        for name in names:
            folder = Path(tempfile.mkdtemp(dir=work))
            with shop(products, latency) as url:
                cost = measure(contender(name, url, concurrency), folder, codes=(0, 8) if name == "wget2" else (0,))
            if name != "wget2":
                found = (
                    status(folder)["products"]
                    if name == "crawl"
                    else (folder / "products.jsonl").read_text().count("\n")
                )
                assert found == products, f"{name} found {found} products"
            speed = page_count(products) / cost.seconds
            report(f"{name}, latency {latency} s", f"{speed:.0f} pages/s, {cost.megabytes:.0f} MB")


def others(work: Path, products: int) -> None:
    race(work, products, ("crawlee_shop", "wget2") if shutil.which("wget2") else ("crawlee_shop",))


def scale(work: Path, products: int) -> None:
    """Stops 100 pages short, so that there is something to resume."""
    pages = page_count(products)
    with shop(products) as url:
        cost = measure([*CRAWL, "start", url, *FLAT_OUT, "--max-pages", pages - 100], work)
        size = sum(path.stat().st_size for path in (work / "state").iterdir()) / pages
        report(
            f"{products} products",
            f"{(pages - 100) / cost.seconds:.0f} pages/s, {cost.megabytes:.0f} MB, {size:.0f} B a page",
        )
        request_times(url)
        began = time.monotonic()
        measure([*CRAWL, "resume", "--max-pages", 2 * pages], work)
        report("resume, to the first request", f"{request_times(url)['127.0.0.1'][0] - began:.2f} s")
    assert status(work)["products"] == products
    for command in (
        "status",
        "export --csv out",
        "export --jsonl out",
        "export --xlsx out",
        "export pages --csv out",
        "export broken --csv out",
        "export links --csv out",
        "sitemap --xml out.xml",
        "report out.html",
    ):
        cost = measure([*CRAWL, *command.split()], work)
        report(command, f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB")


def https(work: Path, products: int) -> None:
    """nginx in front of the shop, with and without TLS; and the Python manual, for real pages."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(work / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(work / "site.pem")
    plain, secure, manual = free_port(), free_port(), free_port()
    with shop(products) as url:
        temporary = "".join(
            f"{kind}_temp_path {work};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (work / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid {work}/nginx.pid; events {{}}
            http {{ access_log off; log_not_found off; {temporary} upstream shop {{ server {url[7:-1]}; keepalive 64; }}
              server {{ listen 127.0.0.1:{plain}; listen 127.0.0.1:{secure} ssl;
                ssl_certificate {work}/site.pem; ssl_certificate_key {work}/site.pem; proxy_buffers 32 8k;
                location / {{ proxy_pass http://shop; proxy_http_version 1.1; proxy_set_header Connection ""; }} }}
              server {{ listen 127.0.0.1:{manual}; root {MANUAL}; }} }}"""
        )
        starts = {"HTTP": f"http://127.0.0.1:{plain}/", "HTTPS": f"https://127.0.0.1:{secure}/"}
        starts |= {"real pages": f"http://127.0.0.1:{manual}/"} if MANUAL.is_dir() else {}
        with running(["nginx", "-e", "stderr", "-c", work / "nginx.conf"]):
            for name, start in starts.items():
                folder = Path(tempfile.mkdtemp(dir=work))
                cost = measure([*CRAWL, "start", start, *FLAT_OUT, "--cacert", work / "ca.pem"], folder)
                pages = status(folder)["fetched"]
                report(f"{name} through nginx", f"{pages} pages, {pages / cost.seconds:.0f} pages/s")


def hosts(work: Path, _: int) -> None:
    """500 hosts at the default delay, and one more that accepts connections and never answers."""
    with shop(1000, 0.05, 500) as url, socket.create_server(("127.0.0.1", 0)) as dead:
        starts = [url.replace("127.0.0.1", host_address(number)) for number in range(500)]
        measure([*CRAWL, "start", f"http://127.0.0.1:{dead.getsockname()[1]}/", *starts, "--max-time", 20], work)
        gaps = [(times[-1] - times[1]) / (len(times) - 2) for times in request_times(url).values()]
    report(f"{len(gaps)} hosts, mean gap of a host", f"median {statistics.median(gaps):.2f} s, worst {max(gaps):.2f} s")


def idle(work: Path, _: int) -> None:
    with shop(1000) as url, running([*CRAWL, "start", url, "--quiet"], work) as process:
        time.sleep(4)
        before = cpu_seconds(process.pid)
        time.sleep(15)
        report("at one request a second", f"{(cpu_seconds(process.pid) - before) / 15:.1%} of a core")
    report("crawl --help", f"{statistics.median(measure([*CRAWL, '--help'], work).seconds for _ in range(9)):.2f} s")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


if __name__ == "__main__":
    benchmarks = {each.__name__: each for each in (race, others, scale, https, hosts, idle)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(benchmarks)}; default: all")
    parser.add_argument("--products", type=int, default=10_000)
    arguments = parser.parse_args()
    for chosen in arguments.names or benchmarks:
        with tempfile.TemporaryDirectory() as place:
            benchmarks[chosen](Path(place), arguments.products)
