"""The figures in docs/performance.md: python -m benchmarks.run [NAME...]. For a quiet machine."""

import os
import shutil
import socket
import statistics
import tempfile
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

import trustme

from benchmarks.measuring import CRAWL, ROOT, Cost, cpu_seconds, measure, report, request_times, running, shop, status
from benchmarks.shop import host_address, page_count

PEERS_PYTHON = os.environ.get("PEERS_PYTHON", ROOT / ".venv-peers/bin/python")
FLAT_OUT = ["--delay", 0, "--concurrency", 32]
COMMANDS = (
    "status",
    "export --csv out",
    "export --jsonl out",
    "export --xlsx out",
    "export pages --csv out",
    "export broken --csv out",
    "export links --csv out",
    "sitemap --xml out.xml",
    "report out.html",
)


def contender(name: str, url: str, concurrency: int) -> list[object]:
    if name == "crawl":
        return [*CRAWL, "start", url, "--delay", 0, "--concurrency", concurrency]
    if name == "wget2":
        return ["wget2", "-q", "-r", "-l", 0, "--max-threads", concurrency, "-R", "jpg,css", "--filter-urls", url]
    return [PEERS_PYTHON, ROOT / f"benchmarks/peers/{name}.py", url, concurrency]


def race(work: Path, options: Namespace, names: tuple[str, ...] = ("scrapling_tuned", "scrapy_tuned", "crawl")) -> None:
    """The contenders take turns, so that a slow minute of the machine falls on all of them."""
    costs: dict[str, list[Cost]] = {name: [] for name in names}
    with shop(options.products, options.latency, pages=options.pages) as url:
        for name in names * options.runs:
            folder = Path(tempfile.mkdtemp(dir=work))
            costs[name].append(measure(contender(name, url, 32), folder, codes=(0, 8) if name == "wget2" else (0,)))
            if name != "wget2":
                rows = folder / "products.jsonl"
                found = status(folder)["products"] if name == "crawl" else rows.read_text().count("\n")
                assert found == options.products, f"{name} found {found} products"
    for name, each in costs.items():
        seconds, megabytes = map(statistics.median, zip(*each, strict=True))
        report(name, f"{page_count(options.products) / seconds:.0f} pages/s, {megabytes:.0f} MB")


def others(work: Path, options: Namespace) -> None:
    generated = Namespace(**vars(options) | {"pages": None})
    race(work, generated, ("crawlee_shop", "wget2") if shutil.which("wget2") else ("crawlee_shop",))


def scale(work: Path, options: Namespace) -> None:
    """Stops 100 pages short, so that there is something to resume."""
    pages = page_count(options.products) - 100
    with shop(options.products) as url:
        cost = measure([*CRAWL, "start", url, *FLAT_OUT, "--max-pages", pages], work)
        report(f"{options.products} products", f"{pages / cost.seconds:.0f} pages/s, {cost.megabytes:.0f} MB")
        finish(work, url, options.products)


def finish(work: Path, url: str, products: int, commands: tuple[str, ...] = COMMANDS) -> None:
    """Resumes a crawl of the generated shop to its end, and times the commands that read its state."""
    pages = page_count(products)
    request_times(url)
    began = time.monotonic()
    cost = measure([*CRAWL, "resume", "--max-pages", 2 * pages], work)
    report("resume, to the first request", f"{request_times(url)['127.0.0.1'][0] - began:.2f} s")
    report("resume, to the run's end", f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB")
    report("state", f"{sum(path.stat().st_size for path in (work / 'state').iterdir()) / pages:.0f} B a page")
    assert status(work)["products"] == products
    for command in commands:
        cost = measure([*CRAWL, *command.split()], work)
        report(command, f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB")


def https(work: Path, options: Namespace) -> None:
    """nginx in front of the shop, with and without TLS."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(work / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(work / "site.pem")
    plain, secure = free_port(), free_port()
    with shop(options.products, pages=options.pages) as url:
        temporary = "".join(
            f"{kind}_temp_path {work};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (work / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid {work}/nginx.pid; events {{}}
            http {{ access_log off; log_not_found off; {temporary} upstream shop {{ server {url[7:-1]}; keepalive 64; }}
              server {{ listen 127.0.0.1:{plain}; listen 127.0.0.1:{secure} ssl;
                ssl_certificate {work}/site.pem; ssl_certificate_key {work}/site.pem; proxy_buffers 32 8k;
                location / {{ proxy_pass http://shop; proxy_http_version 1.1; proxy_set_header Connection ""; }} }}
            }}"""
        )
        starts = {"HTTP": f"http://127.0.0.1:{plain}/", "HTTPS": f"https://127.0.0.1:{secure}/"}
        with running(["nginx", "-e", "stderr", "-c", work / "nginx.conf"]):
            for name, start in starts.items():
                folder = Path(tempfile.mkdtemp(dir=work))
                cost = measure([*CRAWL, "start", start, *FLAT_OUT, "--cacert", work / "ca.pem"], folder)
                pages = status(folder)["fetched"]
                report(f"{name} through nginx", f"{pages} pages, {pages / cost.seconds:.0f} pages/s")


def hosts(work: Path, _: Namespace) -> None:
    """500 hosts at the default delay, and one more that accepts connections and never answers."""
    with shop(1000, 0.05, 500) as url, socket.create_server(("127.0.0.1", 0)) as dead:
        starts = [url.replace("127.0.0.1", host_address(number)) for number in range(500)]
        measure([*CRAWL, "start", f"http://127.0.0.1:{dead.getsockname()[1]}/", *starts, "--max-time", 20], work)
        gaps = [(times[-1] - times[1]) / (len(times) - 2) for times in request_times(url).values()]
    report(f"{len(gaps)} hosts, mean gap of a host", f"median {statistics.median(gaps):.2f} s, worst {max(gaps):.2f} s")


def idle(work: Path, _: Namespace) -> None:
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
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(benchmarks)}; default: all")
    parser.add_argument("--products", type=int, default=4000)
    parser.add_argument("--pages", type=Path, metavar="FOLDER", help="real product pages, for race and https")
    parser.add_argument("--runs", type=int, default=3, help="of each contender in a race; the median counts")
    parser.add_argument("--latency", type=float, default=0, help="seconds that the shop takes to answer in a race")
    arguments = parser.parse_args()
    for chosen in arguments.names or benchmarks:
        with tempfile.TemporaryDirectory() as place:
            benchmarks[chosen](Path(place), arguments)
