"""Seeds a new run with the pages that each site had when it was last crawled."""

from collections import defaultdict

from crawler import urls
from crawler.catalogue import shops
from crawler.engine import products, sitemaps
from crawler.engine.admission import Admission
from crawler.engine.families import marks
from crawler.engine.families.assessment import Assessment
from crawler.engine.plan import making, sparing
from crawler.engine.unchanged import take_over
from crawler.model.families import News
from crawler.model.tasks import Result
from crawler.store import contents, runs
from crawler.store.entry import CLICK, UNREACHED, Entry, Step
from crawler.store.frontier import Visit
from crawler.store.lineage import ProductPages
from crawler.store.queries import site_tallies
from crawler.store.queries.site_tallies import SiteTally
from crawler.store.route_tables import Planned
from crawler.store.runs import Run
from crawler.store.unit_of_work import UnitOfWork

_STATES = ["ok", "redirect", "failed", "skipped", "queued", "waiting"]
_RUNS_BETWEEN_GUESSES = 4


def queue_known_pages(work: UnitOfWork, admission: Admission, before: Run) -> None:
    """Queues the pages that are worth another visit. Their depths start unknown: this run's links will tell them."""
    database, run = work.database, work.run
    product_pages = ProductPages(database, runs.ended_before(database, run))
    tallies = site_tallies.by_site(database, before)
    work.families.begin_run(left_out={site for site in run.sites.names if not tallies[site].pages_read})
    work.fingerprints.begin_run()
    delays = (host.pace.crawl_delay for host in work.hosts.every() if run.sites.of_host(host.name) in run.sites.names)
    run.tally[runs.CRAWL_DELAY] = 0 if run.settings.ignore_robots else round(1000 * max(delays, default=0))

    taken: set[str] = set()
    for earlier in reversed(runs.every(database)):
        wanted = {
            site for site in run.sites.names if site not in taken and not _has_told_all(before, run, tallies[site])
        }
        if not wanted:
            break
        if earlier.id < before.id and not wanted.isdisjoint(earlier.sites.names):
            counts = site_tallies.by_site(database, earlier)
            if sites := {site for site in wanted if _has_told_all(earlier, run, counts[site])}:
                _Seeding(work, admission, earlier, counts, product_pages).queue(sites, is_last=False)
                taken |= sites
    _Seeding(work, admission, before, tallies, product_pages).queue(taken, is_last=True)


def _has_told_all(before: Run, run: Run, tally: SiteTally) -> bool:
    """Does it hold what is known of a site? Not if it gave no page, or left out the listings that a plan needs."""
    if before.policy.checks_links and not run.policy.checks_links:
        return False  # it had other settings, and read no feed
    needs_listings = run.policy.seeks_only_products and not run.policy.only_revisits
    return tally.pages_read > 0 and not (needs_listings and before.policy.only_revisits)


class _Seeding:
    """Carries the pages of one earlier run over to the new one."""

    def __init__(
        self,
        work: UnitOfWork,
        admission: Admission,
        before: Run,
        tallies: defaultdict[str, SiteTally],
        product_pages: ProductPages,
    ) -> None:
        self._work = work
        self._admission = admission
        self._before = before
        self._tallies = tallies
        self._product_pages = product_pages
        self._planned = Planned(work.database)
        self._later_runs = [run.id for run in runs.every(work.database) if before.id < run.id < work.run.id]
        changed_starts = set(before.settings.url) ^ set(work.run.settings.url)
        self._with_other_starts = set(map(before.sites.of, changed_starts))
        self._dropped_starts = {*map(urls.url_id, before.settings.url)} - {*map(urls.url_id, work.run.settings.url)}

    def queue(self, sites: set[str], is_last: bool) -> None:
        """Carries over the pages of these sites. The last run gives the pages of all but these."""
        work = self._work
        for site in work.run.sites.names:
            if (site in sites) != is_last:
                self._make_plan(site)
        for batch in work.frontier.batches(_STATES, self._before.id):
            self._queue([old for old in batch if (self._site(old) in sites) != is_last])
            work.families.flush()
            work.families.forget()
            work.fingerprints.flush()
            work.fingerprints.forget()

    def _make_plan(self, site: str) -> None:
        run, before, tally = self._work.run, self._before, self._tallies[site]
        if not making.has_route(before, run, site, tally):
            return
        # Tiles speak only for pages that were up to date when those tiles were read.
        has_kept_pages = before.settings.stale_after is not None or run.settings.stale_after is not None
        by_tiles = run.policy.trusts_tiles and not has_kept_pages
        if making.make(self._work.database, before, sorted(tally.hosts), self._planned, by_tiles):
            sparing.note_plan(run, site, before)

    def _site(self, old: Entry) -> str:
        return self._before.sites.of_host(old.host)

    def _queue(self, olds: list[Entry]) -> None:
        work, admission = self._work, self._admission
        if work.run.settings.max_depth == 0:  # the start URLs are all that is wanted, and their list may have changed
            olds = [old for old in olds if not self._was_unlisted(old)]
        if dropped := {*self._before.shop_folders} - {*work.run.shop_folders}:
            olds = [old for old in olds if shops.folder_of(self._before.shop_folders, old.url) not in dropped]
        # Whatever became of these pages, only another visit can show what became of their products.
        awaited = self._product_pages.among([old.url_id for old in olds]) if olds else set()
        work.families.load(old.yielded.family for old in olds if old.yielded.family)
        steps = self._planned.among([old.url_id for old in olds])
        for url_id in self._linked_former_products(olds):
            steps[url_id] = "visit"
        entries = [(old, self._successor(old, steps.get(old.url_id), old.url_id in awaited)) for old in olds]
        self._catch_up([entry for _, entry in entries if entry and entry.route.plan in ("audit", "by tile")])
        self._queue_again([(old, entry) for old, entry in entries if entry], awaited)
        if work.run.settings.stale_after is not None and work.policy.reads_sitemaps:
            # Otherwise they follow a host's first page, but here every page may be kept.
            for old in filter(_is_working_sitemap, olds):
                if admission.scope.holds(old.url):
                    sitemaps.queue(work, admission, old.url, [old.url])

    def _catch_up(self, tiled: list[Entry]) -> None:
        """Takes in what runs without listings have read since. An old tile cannot speak for a page that has changed."""
        frontier = self._work.frontier
        answers = frontier.last_answers([entry.url_id for entry in tiled], self._later_runs)
        read_since = [entry for entry in tiled if entry.url_id in answers and entry.previous]
        visits = frontier.visits([*answers.values(), *(entry.previous or 0 for entry in read_since)])
        for entry in read_since:
            then, since = visits[entry.previous or 0], visits[answers[entry.url_id]]
            if since.content.products == then.content.products:
                entry.previous = answers[entry.url_id]
            else:
                entry.route.plan = "visit"

    def _linked_former_products(self, olds: list[Entry]) -> set[int]:
        """Returns the pages of removed products that the route still links to: no new link will announce a return."""
        run = self._work.run
        asked_for = [old for old in olds if old.state != "skipped" and sparing.has_plan(run, old)]
        linked = [old.url_id for old in asked_for if old.route.found_on is not None and not old.route.in_sitemap]
        return self._product_pages.former_among(linked) if linked else set()

    def _successor(self, old: Entry, step: Step | None, is_awaited: bool) -> Entry | None:
        """Returns the new run's entry for a page, or None if it is forgotten."""
        run = self._work.run
        if not sparing.has_plan(run, old) or not run.policy.may_spare_listings:
            is_wanted = step is not None or is_awaited or self._is_worth_revisiting(old)
            return _successor(old, step) if is_wanted else None
        if old.role != "page":
            return _successor(old, "spare") if _is_vain_guess(old) else None
        has_just_failed = old.state == "failed" and (old.previous or (old.route.promising and not old.is_gone))
        if step in (None, "retry") and (is_awaited or has_just_failed):
            step = "visit"
        if step is None and not self._is_worth_remembering(old):
            return None
        return _successor(old, step or "spare")

    def _is_worth_remembering(self, old: Entry) -> bool:
        """Must a page off the route be known, so that it is not taken for a new one?"""
        if old.route.guessed and old.is_gone:
            return False  # a list that grows will have that page
        if old.state == "skipped" and old.cause not in ("catalogue", "trap"):
            return False
        if old.route.found_on is not None:
            return True
        family = self._work.families[old.yielded.family] if old.yielded.family else None
        return old.state == "skipped" and old.previous is not None and not (family and family.is_variation)

    def _queue_again(self, pairs: list[tuple[Entry, Entry]], awaited: set[int]) -> None:
        work, admission = self._work, self._admission
        entries = [entry for _, entry in pairs]
        earlier = work.frontier.visits([entry.previous for entry in entries if entry.previous])
        families = [(entry, work.families[entry.yielded.family]) for entry in entries if entry.yielded.family]
        admission.membership.join([(entry, family.name) for entry, family in families if family.pattern])
        admission.prepare(entries)
        work.fingerprints.load(marks.sold_at(entry.url) for entry in entries if entry.route.plan == "by tile")
        for old, entry in pairs:
            visit = earlier.get(entry.previous or 0)
            if visit is None:
                entry.previous = None  # that run's pages have been deleted
            self._queue_one(old, entry, visit, is_awaited=old.url_id in awaited)
        kept = [entry for entry in entries if entry.kept]
        take_over(work, kept)
        assessed = Assessment(work, admission.membership).assess([(each, Result(each.url_id)) for each in kept], ())
        admission.count_yields(assessed, [])

    def _queue_one(self, old: Entry, entry: Entry, visit: Visit | None, is_awaited: bool) -> None:
        work = self._work
        has_products = bool(visit and visit.content.products)
        is_copy = work.policy.seeks_only_products and (old.yielded.news == News.NOTHING or old.cause == "catalogue")
        is_on_route = is_awaited and sparing.is_wanted(entry)
        if is_on_route or ((has_products or is_awaited) and not is_copy and entry.route.plan != "spare"):
            entry.route.promising = True
        was_in_category = old.route.in_category in ("product", "former") and (old.yielded.useful or is_awaited)
        if was_in_category and self._is_same_category(old):
            entry.note_in_category("former")
        work.frontier.add(entry)
        self._admission.judge(entry, old.depth if old.route.distance < UNREACHED else 1)
        if entry.state == "skipped" and entry.route.plan == "spare" and entry.role == "page":
            entry.fetch.recall_last_answer(old.fetch)  # a tile or a canonical link may point here
        if entry.route.plan == "by tile":
            work.fingerprints.add(marks.sold_at(entry.url))  # its other addresses are not read in its place
        is_in_doubt = old.state == "failed" or (entry.route.promising and not has_products)
        if entry.state == "queued" and not is_in_doubt and _is_fresh(work, visit):
            entry.keep()

    def _was_unlisted(self, old: Entry) -> bool:
        """Is it a start URL that the user has since taken away, or where one such redirected?"""
        start = old.route.found_on if 0 < old.route.distance < CLICK else old.url_id
        return start in self._dropped_starts

    def _is_same_category(self, old: Entry) -> bool:
        return self._before.policy.keeps_to_category and self._site(old) not in self._with_other_starts

    def _is_worth_revisiting(self, old: Entry) -> bool:
        if old.role != "page" or old.state == "redirect":
            return False
        if old.route.distance >= UNREACHED and self._saw_every_link(self._site(old)):
            return False  # nothing links to it any more: it was a one-off address, or it is retired
        family = self._work.families[old.yielded.family] if old.yielded.family else None
        was_in_trap = family is not None and (family.was_trap or family.kind == "session")
        if was_in_trap and old.yielded.news not in (News.LEAD, News.PRODUCT):
            return bool(old.yielded.useful or old.route.in_sitemap)
        if old.state == "ok" or old.route.guessed or (old.previous and not old.is_gone):
            return True
        return old.state != "skipped" and old.route.found_on is not None

    def _saw_every_link(self, site: str) -> bool:
        """Did the earlier run get to see all the links that the site has?"""
        tally = self._tallies[site]
        if not self._before.has_ended or tally.unfinished:
            return False
        return self._before.policy.follows_every_link and tally.failed * 2 < tally.pages_read


def drop_former_members(work: UnitOfWork) -> None:
    """Takes out the products that a category no longer lists though they still exist, at each site that is finished."""
    if not work.policy.keeps_to_category:
        return
    sites = work.run.sites
    in_doubt = set(map(sites.of_host, work.frontier.hosts_with_failed_list()))
    tallies = site_tallies.by_site(work.database, work.run)
    finished = {site for site, tally in tallies.items() if not tally.unfinished} - in_doubt
    for batch in work.frontier.former_members():
        entries = [entry for entry in batch if sites.of_host(entry.host) in finished]
        products.withdraw(work, entries)
        for entry in entries:
            entry.yielded.useful = False


def queue_start_urls(work: UnitOfWork, admission: Admission, is_new_visitor: bool) -> None:
    """Queues the start URLs, each as the user first spelt it."""
    spellings = {urls.url_id(url): url for url in reversed(work.run.settings.url)}
    known = work.frontier.load(spellings)
    for url_id, url in reversed(spellings.items()):
        entry = known.get(url_id) or Entry(url, url_id, urls.site(url))
        entry.spell(url)
        entry.reach(0, None)
        if is_new_visitor and work.policy.only_revisits:
            entry.route.promising = True  # it is fetched after all, for the cookies that it sets
        work.frontier.add(entry)
        contents.add_urls(work.database, {url_id: entry.url}, respell=True)
        if not entry.kept:
            admission.judge(entry)


def _is_working_sitemap(old: Entry) -> bool:
    is_first = old.role == "sitemap" and old.route.distance == 0 and old.url_id == urls.sitemap_id(old.url)
    return is_first and old.state in ("ok", "redirect")


def _is_vain_guess(old: Entry) -> bool:
    """Is it a less usual address for a sitemap, which has lately had none?"""
    if old.role != "sitemap" or not old.route.guessed or old.url.endswith(sitemaps.USUAL_PATHS[0]):
        return False
    return old.is_gone or (old.route.plan == "spare" and old.route.unread_runs < _RUNS_BETWEEN_GUESSES)


def _successor(old: Entry, step: Step | None) -> Entry:
    """Returns the new run's entry for a page, with what the old one says of it."""
    entry = Entry(old.url, old.url_id, old.host, old.role)
    entry.route.plan = step
    was_asked_for = old.fetch.fetched_at is not None and not old.kept
    entry.route.unread_runs = 0 if was_asked_for else old.route.unread_runs + 1
    if old.state == "ok":
        entry.previous = old.id
    elif not old.is_gone and old.state != "redirect":
        entry.previous = old.previous
    entry.route.guessed = old.route.guessed
    entry.route.has_good_source = old.route.has_good_source or (old.yielded.news or 0) >= News.WORDS
    entry.route.place(0, old.route.boost)
    entry.route.label(old.route.text, old.route.text_on)
    entry.yielded.family = old.yielded.family
    entry.yielded.note(old.yielded.news, old.yielded.useful, old.yielded.products_fingerprint)
    return entry


def _is_fresh(work: UnitOfWork, visit: Visit | None) -> bool:
    settings = work.run.settings
    if not visit or not visit.content.is_reusable(settings.reader):
        return False
    return settings.stale_after is not None and 0 <= work.now - visit.fetched_at < settings.stale_after
