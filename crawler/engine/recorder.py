"""Results in: outcomes, links, products, cookies and lessons, all within the caller's transaction."""

from crawler.engine import products, sitemaps
from crawler.engine.admission import Admission
from crawler.engine.discovery import Discovery
from crawler.engine.host_health import HostHealth
from crawler.engine.redirects import Redirects
from crawler.engine.robots_answers import RobotsAnswers
from crawler.engine.robots_gate import RobotsGate
from crawler.engine.unchanged import take_over
from crawler.log import log
from crawler.model.tasks import Result, Task
from crawler.policy import priority
from crawler.store import contents
from crawler.store.entry import Entry
from crawler.store.hosts import Host
from crawler.store.unit_of_work import UnitOfWork


class Recorder:
    def __init__(
        self, work: UnitOfWork, gate: RobotsGate, admission: Admission, discovery: Discovery, host_health: HostHealth
    ) -> None:
        self._work = work
        self._frontier = work.frontier
        self._settings = work.run.settings
        self._gate = gate
        self._admission = admission
        self._discovery = discovery
        self._host_health = host_health
        self._robots_answers = RobotsAnswers(work, gate, host_health)
        self._redirects = Redirects(work, admission, discovery)

    def record(self, arrived: list[tuple[Task, Result]], machine: int) -> None:
        work = self._work
        entries = self._frontier.load(task.url_id for task, _ in arrived)
        # A result whose lease was lost is dropped: another machine has the page now.
        ours = [
            (entries[task.url_id], task, result) for task, result in arrived if entries[task.url_id].lease == machine
        ]
        self._admission.prepare([entry for entry, _, _ in ours])
        work.jar.put(cookie for entry, _, result in ours if entry.role != "external" for cookie in result.cookies)
        read: list[tuple[Entry, Result]] = []
        unchanged: list[Entry] = []
        for entry, task, result in ours:
            self._record(entry, task, result)
            if entry.state == "ok" and result.content:
                read.append((entry, result))
            elif entry.state == "ok":
                unchanged.append(entry)
        contents.add_blobs(work.database, {key: blob for _, _, result in ours for key, blob in result.blobs.items()})
        take_over(work, unchanged)
        fruitful = products.record(work, read)
        fruitful |= self._discovery.apply()
        self._learn(read)
        self._admission.budgets.charge(read, fruitful)

    def _record(self, entry: Entry, task: Task, result: Result) -> None:
        host, now = self._work.hosts[entry.host], self._work.now
        if result.requested:
            host.pace.heard(self._host_health.limits(host), now)
            log.info(
                "%s %s%s", result.status or "---", task.url, f" ({result.problem.reason})" if result.problem else ""
            )
        if task.role in ("robots", "probe"):  # the entry only lent its lease
            self._work.queue(entry)
            if task.role == "robots":
                self._robots_answers.record(host, entry, result)
            else:
                self._host_health.probed(host, result)
            return
        if task.role != entry.role:  # it has turned out to be a page meanwhile
            self._admission.judge(entry)
            return
        if result.problem and not result.requested:
            entry.move("skipped", result.problem)
            return
        entry.status, entry.fetched_at = result.status, int(now)
        if result.problem and task.method == "HEAD" and result.status != 429:
            entry.deferrals += 1  # many servers get HEAD wrong
            self._work.queue(entry)
        elif result.problem:
            self._host_health.failed(host, entry, task, result, result.problem)
        else:
            self._host_health.answered(host, entry, task, result)
            self._record_answer(entry, task, result)
        is_page_done = task.role == "page" and entry.state in ("ok", "failed")
        if not host.health.mapped and (is_page_done or (task.role == "sitemap" and host.health.last_good)):
            self._queue_sitemaps(host, task.url)

    def _record_answer(self, entry: Entry, task: Task, result: Result) -> None:
        if result.redirect:
            self._redirects.record(entry, task, result, result.redirect)
            return
        entry.move("ok")
        entry.role = "sitemap" if result.is_sitemap else entry.role
        if result.content:
            self._frontier.set_content(entry, result.content)
        if result.links:
            self._discovery.follow(entry, result.links)

    def _queue_sitemaps(self, host: Host, url: str) -> None:
        """Only now is it known at which origin the site lives."""
        if sitemaps.are_wanted(self._settings):
            host.health.mapped = True
            rules = self._gate.rules(url)
            sitemaps.queue(self._work, self._admission, url, rules.sitemaps if rules else [])

    def _learn(self, read: list[tuple[Entry, Result]]) -> None:
        """Updates what is known of the pages' shapes, and the place in the queue of those that are judged anew."""
        ranks = {}
        for entry, result in read:
            if entry.shape is None:
                continue
            shape = self._work.shapes[entry.shape]
            shape.fetched += 1
            shape.with_products += bool(result.products)
            shape.with_tiles += bool(result.links and result.links.tiles)
            earned = priority.earned(shape.fetched, shape.with_products, shape.with_tiles)
            # Reranking touches every queued URL of the shape, so a shape on the edge may flip only ever more rarely.
            if earned != shape.rank and shape.fetched.bit_count() == 1:
                shape.rank, ranks[shape.id] = earned, priority.of_shape(earned)
        if ranks and self._settings.order == "products":
            self._frontier.rerank(ranks)
