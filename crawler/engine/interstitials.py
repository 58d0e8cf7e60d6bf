"""Fails the answers of 200 that are not the site's pages, so that they are no evidence about its products.

Words alone seldom decide. The evidence is what the address showed in the run before, whether the page still has the
site's menu, and whether other addresses show the same text.
"""

from dataclasses import dataclass

from crawler import urls
from crawler.engine import products
from crawler.model.links import Links, link_kind
from crawler.model.tasks import Content, Problem, Result, Task, Traits
from crawler.packing import fingerprint
from crawler.policy.scope import is_login
from crawler.store import contents, runs
from crawler.store.entry import CLICK, Entry
from crawler.store.queries import site_tallies
from crawler.store.repeated_texts import RepeatedText, RepeatedTexts
from crawler.store.runs import Run
from crawler.store.unit_of_work import UnitOfWork

_SOFT_404 = Problem("soft-404", "a page that says it does not exist (a soft 404)")
_NOTICES = {
    "maintenance": "a maintenance page",
    "bot-check": "a bot check",
    "password": "a password page",
    "login": "a login form in place of the product",
    "empty": "an empty page",
}
_NO_TEMPLATE = "a stand-in page, without the menu that the address had before"
_SENT_AWAY = "a stand-in page without links, to which a product now redirects"
_REPEATED = "a stand-in page, the same at many addresses"
_NO_HTML = "no HTML, where the run before got a page"

_BARE_LINKS = 3  # to the site's other pages
_BARE_TEXT = 2000  # characters
_SHORT_NOTICE = 400
_SMALLEST_MENU = 3
_FEWEST_REPLACED = 2
_FEWEST_PROMISED = 3
_REPEATS_FOR_PROBE = 5
_MOST_PROBES = 3  # that find the host well
_SMALLEST_SITE = 5  # below this, a site may well have shrunk to one page


@dataclass
class _Page:
    """An answer without products, beside what its address showed before."""

    url: str
    entry: Entry  # a probe only borrows it
    result: Result
    content: Content
    traits: Traits
    links: set[int]  # to the site's other pages; in a first run only enough to show that it is not bare
    before: Content | None = None  # for a new address that a redirect led to, what the redirecting one showed
    links_before: frozenset[int] = frozenset()

    @property
    def text_key(self) -> int:
        return fingerprint(f"{self.entry.host} {self.traits.text_id}")

    @property
    def has_tiles(self) -> bool:
        return bool(self.result.links and self.result.links.tiles)

    @property
    def is_bare(self) -> bool:
        return len(self.links) <= _BARE_LINKS and self.traits.text_length < _BARE_TEXT and not self.has_tiles

    @property
    def is_changed(self) -> bool:
        return self.before is not None and self.before.text_hash != self.content.text_hash

    @property
    def had_products(self) -> bool:
        return bool(self.before and self.before.products)

    @property
    def is_replaced(self) -> bool:
        """Is it another page than before, and not just an edited one?"""
        is_retitled = self.before is not None and self.before.title != self.content.title
        return self.is_changed and (self.had_products or is_retitled or self.lost_template)

    @property
    def lost_template(self) -> bool:
        """A stand-in may keep the link to the home page, and on a large site one more."""
        had, kept = len(self.links_before), len(self.links & self.links_before)
        return had >= _SMALLEST_MENU and kept <= (had >= 5) + (had >= 15) and not self.has_tiles

    @property
    def has_no_template(self) -> bool:
        return self.lost_template or (self.is_bare and len(self.links) <= 1)

    def reason(self) -> str | None:
        """Returns why it is an interstitial, where it needs no other page to show that."""
        notice, is_expected = self.traits.notice, self.entry.is_start or self.entry.route.promising
        if notice == "login":
            return _NOTICES[notice] if self.had_products and not is_login(self.entry.url) else None
        if notice in _NOTICES:
            is_only_a_notice = self.has_no_template and self.is_bare and self.traits.text_length < _SHORT_NOTICE
            if is_only_a_notice or self.is_replaced or (self.is_bare and is_expected):
                return _NOTICES[notice]
        if not self.is_bare or self.content.shell or is_login(self.entry.url):
            return None  # neither a shell nor a login page is evidence as it is
        is_sent_away = self.before is not None and not self.entry.previous
        if self.lost_template and (self.had_products or (is_sent_away and self.entry.is_start)):
            return _NO_TEMPLATE  # a start page may become a splash page, but hardly at another address
        return _SENT_AWAY if is_sent_away and self.had_products and not self.links else None


class Interstitials:
    """Screens a turn's answers before they are recorded, and owns the counts of repeated texts."""

    def __init__(self, work: UnitOfWork) -> None:
        self._work = work
        self._texts = RepeatedTexts(work.database)

    def screen(self, answers: list[tuple[Entry, Task, Result]]) -> dict[int, RepeatedText]:
        """Gives each result that is an interstitial or a soft 404 its problem, in place of its content.

        Returns, by page, the new texts that other addresses show too.
        """
        self._texts.forget()
        pages: list[_Page] = []
        probes: list[_Page] = []
        for entry, task, result in answers:
            if task.role != "page" or result.problem or result.redirect or result.is_sitemap or not result.content:
                continue
            result.content.is_retired = bool(result.traits and result.traits.notice == "discontinued")
            if result.traits and result.traits.notice == "not-found":
                _reject(result, _SOFT_404)
            elif not result.products and (page := self._page(entry, task, result, result.content)):
                (probes if task.probe else pages).append(page)
        self._look_back(pages)
        suspects = [page for page in pages if self._is_suspect(page)]
        self._texts.load(page.text_key for page in suspects + probes)
        for page in suspects:
            self._count(page)
        for page in probes:
            self._judge_probe(page)
        self._reject_all(suspects + probes)
        self._texts.flush()
        texts = {page.entry.url_id: self._texts[page.text_key] for page in suspects}
        return {url_id: text for url_id, text in texts.items() if text.pages > 1 and not text.is_own}

    def doubt_hosts(self, repeated: dict[int, RepeatedText]) -> None:
        """Has a good page asked for again where one text keeps coming: it may now stand in front of every page."""
        for url_id, entry in self._work.frontier.load(repeated).items():
            self._doubt_host(entry, repeated[url_id])

    def _doubt_host(self, entry: Entry, text: RepeatedText) -> None:
        health = self._work.hosts[entry.host].health
        if health.last_good and health.good_before and _is_among(health.last_good, text):
            health.forget_good_page(health.last_good)
        is_due = text.first_pages[_REPEATS_FOR_PROBE - 1 : _REPEATS_FOR_PROBE] == [entry.url_id]
        if is_due and health.last_good and not _is_among(health.last_good, text) and health.false_alarms < _MOST_PROBES:
            health.note_failure(entry.url_id, True, self._work.now)

    def _page(self, entry: Entry, task: Task, result: Result, content: Content) -> _Page | None:
        traits, links = result.traits or Traits(), result.links or Links()
        if traits.notice == "discontinued" or (result.traits is None and content.text_hash is not None):
            return None
        sites = self._work.run.sites
        site = sites.of_host(entry.host)
        linked = set()
        for target, code, url in zip(links.ids, links.codes, links.urls, strict=True):
            if link_kind(code) == "page" and url != task.url and sites.of(url) == site:
                linked.add(target)
                if len(linked) > _BARE_LINKS and self._work.run.id == 1:
                    break
        return _Page(task.url, entry, result, content, traits, linked)

    def _look_back(self, pages: list[_Page]) -> None:
        if self._work.run.id == 1 or not pages:
            return
        frontier = self._work.frontier
        redirected = [page.entry for page in pages if not page.entry.previous and page.entry.route.distance % CLICK]
        sources = frontier.load(entry.route.found_on for entry in redirected if entry.route.found_on)
        inherited = {
            each.url_id: sources[each.route.found_on].previous for each in redirected if each.route.found_on in sources
        }
        rows = [page.entry.previous or inherited.get(page.entry.url_id) for page in pages]
        visits = frontier.visits([row for row in rows if row])
        for page, row in zip(pages, rows, strict=True):
            page.before = visits[row].content if row in visits else None
        changed = [(page, page.before.links) for page in pages if page.before and page.before.links and page.is_changed]
        blobs = contents.blobs_by_id(self._work.database, {blob for _, blob in changed})
        for page, blob in changed:
            links = Links.unpacked(blobs[blob])
            kinds = zip(links.ids, map(link_kind, links.codes), strict=True)
            page.links_before = frozenset(target for target, kind in kinds if kind == "page")

    def _is_suspect(self, page: _Page) -> bool:
        if page.traits.text_id is None:
            was_a_page = page.entry.previous and page.before and page.before.text_hash is not None
            is_no_file = page.content.content_type in (None, "text/plain")
            if was_a_page and (is_no_file or page.had_products or page.entry.is_start):
                _reject(page.result, Problem("interstitial", _NO_HTML))
            return False
        is_new = page.before is None and self._work.run.id > 1
        return page.is_bare or page.is_changed or is_new or page.entry.route.promising

    def _count(self, page: _Page) -> None:
        text, is_new = self._texts[page.text_key], page.before is None
        text.count(
            page.entry.host,
            page.entry.url_id,
            is_replaced=page.has_no_template and page.is_replaced,
            is_promised=page.has_no_template and page.entry.route.promising and is_new and not page.content.shell,
            is_own=not (is_new or page.is_changed),
        )
        if text.reason or text.is_own:
            return
        is_repeated_notice = text.pages > 1 and page.is_bare and page.traits.notice != "login"
        text.reason = page.reason() or (_NOTICES.get(page.traits.notice or "") if is_repeated_notice else None)
        if text.replaced >= _FEWEST_REPLACED or text.promised >= _FEWEST_PROMISED:
            text.reason = text.reason or _REPEATED

    def _judge_probe(self, page: _Page) -> None:
        """A page that was good now shows the text that has been coming, so that text stands in for every page."""
        text = self._texts[page.text_key]
        if text.pages > 1 and not text.is_own and not _is_among(page.url, text):
            text.reason = text.reason or _NOTICES.get(page.traits.notice or "", _REPEATED)

    def _reject_all(self, pages: list[_Page]) -> None:
        reasons: dict[int, str] = {}
        for page in pages:
            if reason := (text := self._texts[page.text_key]).reason:
                _reject(page.result, Problem("interstitial", reason))
                reasons |= dict.fromkeys(text.first_pages, reason)
        earlier = [entry for entry in self._work.frontier.load(reasons).values() if entry.state == "ok"]
        _fail_afterwards(self._work, [(entry, reasons[entry.url_id]) for entry in earlier])
        for entry in earlier:
            health = self._work.hosts[entry.host].health
            health.note_failure(entry.url_id, False, self._work.now)
            health.forget_good_page(entry.address)


def screen_run(work: UnitOfWork) -> None:
    """Fails every page of a site that has shown one new text at all its addresses, even in its own template."""
    before = runs.ended_before(work.database, work.run)
    if not before or work.policy.only_revisits:
        return
    hosts = _hosts_with_one_text(work, before)
    for entries in work.frontier.batches(["ok"]) if hosts else ():
        pages = [entry for entry in entries if entry.role == "page" and entry.host in hosts]
        _fail_afterwards(work, [(entry, _REPEATED) for entry in pages])


def _hosts_with_one_text(work: UnitOfWork, before: Run) -> set[str]:
    hosts: set[str] = set()
    texts = RepeatedTexts(work.database)
    earlier = site_tallies.by_site(work.database, before)
    for site, tally in site_tallies.by_site(work.database, work.run).items():
        is_large_enough = tally.pages_read and tally.fetched >= _SMALLEST_SITE
        was_read_whole = not tally.unfinished and tally.failed < tally.fetched / 2
        had_other_pages = earlier[site].pages_read > 1 or site in before.unreached
        if is_large_enough and was_read_whole and had_other_pages:
            shown = texts.shown_by(tally.hosts, tally.pages_read)
            if shown and not shown[0].is_own:
                hosts |= tally.hosts
    return hosts


def _is_among(url: str | None, text: RepeatedText) -> bool:
    return url is not None and urls.url_id(url) in text.first_pages


def _reject(result: Result, problem: Problem) -> None:
    result.problem, result.content, result.links, result.listing = problem, None, None, None
    result.blobs, result.observations = {}, []


def _fail_afterwards(work: UnitOfWork, pages: list[tuple[Entry, str]]) -> None:
    products.withdraw(work, [entry for entry, _ in pages])
    for entry, reason in pages:
        entry.fail(Problem("interstitial", reason))
        work.frontier.set_content(entry, Content())
