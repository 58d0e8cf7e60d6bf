"""Queues each host's sitemaps, once in a run."""

from crawler import urls
from crawler.config.settings import Settings
from crawler.engine.admission import Admission
from crawler.store import contents
from crawler.store.entry import Entry
from crawler.store.hosts import Host
from crawler.store.unit_of_work import UnitOfWork
from crawler.text import clean


def are_wanted(settings: Settings) -> bool:
    return not (settings.no_sitemaps or settings.products_only or settings.category or settings.max_depth == 0)


def queue(work: UnitOfWork, admission: Admission, url: str, named: list[str]) -> None:
    """Those that robots.txt has named, or else the usual one. `url` shows at which origin the site lives."""
    frontier = work.frontier
    for sitemap in named or [f"{urls.origin(url)}/sitemap.xml"]:
        sitemap = urls.spelt_like(clean(sitemap, urls.MAX_LENGTH + 1), url)
        as_page = frontier.get(urls.url_id(sitemap))
        if not (as_page and as_page.depth == 0) and not frontier.get(urls.sitemap_id(sitemap)):
            entry = Entry(
                sitemap,
                urls.sitemap_id(sitemap),
                urls.site(sitemap),
                "sitemap",
                distance=0,
                vouched=True,
                guessed=not named,
            )
            contents.add_urls(work.database, {entry.url_id: sitemap}, respell=True)
            frontier.add(entry)
            admission.judge(entry)


def catch_up(work: UnitOfWork, admission: Admission, host: Host) -> None:
    """For a run that wants sitemaps only now. They follow a host's next answer, so an idle host is asked for one."""
    if host.health.last_good and not host.health.mapped and not work.frontier.heads({host.name: 1}):
        queue(work, admission, host.health.last_good, [])
