"""Records a turn's results: outcomes, links, products, cookies and pace, all within the caller's transaction."""

from crawler.engine import feeds, products, sitemaps
from crawler.engine.admission import Admission
from crawler.engine.discovery import Discovery
from crawler.engine.host_health import HostHealth
from crawler.engine.interstitials import Interstitials
from crawler.engine.markets import Markets
from crawler.engine.redirects import Redirects
from crawler.engine.robots_gate import RobotsAnswers, RobotsGate
from crawler.engine.unchanged import take_over
from crawler.log import log
from crawler.model.tasks import Problem, Result, Task
from crawler.policy.retry import TOO_MANY_REQUESTS
from crawler.store import contents
from crawler.store.entry import Entry
from crawler.store.hosts import Host
from crawler.store.unit_of_work import UnitOfWork


class Recorder:
    """Ends the lease of each result, and owns the order in which the engine's other parts hear of it."""

    def __init__(
        self,
        work: UnitOfWork,
        gate: RobotsGate,
        admission: Admission,
        discovery: Discovery,
        host_health: HostHealth,
        markets: Markets,
    ) -> None:
        self._work = work
        self._frontier = work.frontier
        self._settings = work.run.settings
        self._gate = gate
        self._admission = admission
        self._discovery = discovery
        self._host_health = host_health
        self._markets = markets
        self._robots_answers = RobotsAnswers(work, gate, host_health)
        self._redirects = Redirects(work, admission, discovery)
        self._interstitials = Interstitials(work, admission)

    def record(self, arrived: list[tuple[Task, Result]], machine: int) -> None:
        work = self._work
        entries = self._frontier.load(task.url_id for task, _ in arrived)
        # A result whose lease was lost is dropped: another machine has the page now.
        ours = [
            (entries[task.url_id], task, result) for task, result in arrived if entries[task.url_id].lease == machine
        ]
        self._admission.prepare([entry for entry, _, _ in ours])
        repeated = self._interstitials.screen(ours)
        work.jar.put(cookie for _, task, result in ours if not task.is_isolated for cookie in result.cookies)
        own = [(entry, task, result) for entry, task, result in ours if self._is_own_answer(entry, task, result)]
        for entry, task, result in own:
            self._record(entry, task, result, entry.url_id in repeated)
        for url_id, text in repeated.items():
            self._interstitials.doubt_host(entries[url_id], text)
        self._redirects.record([each for each in own if each[0].state == "leased"])
        read = [(entry, result) for entry, _, result in own if entry.state == "ok" and result.content]
        contents.add_blobs(work.database, {key: blob for _, result in read for key, blob in result.blobs.items()})
        new = take_over(work, [entry for entry, _, result in own if entry.state == "ok" and not result.content])
        feeds.begin(work, self._admission, read)
        self._discovery.record([(entry, result) for entry, _, result in own], new | products.record(work, read))
        feeds.record(work, self._admission, read)
        self._markets.record(own)

    def _is_own_answer(self, entry: Entry, task: Task, result: Result) -> bool:
        """Returns whether the result says anything of its entry, and records it here if not."""
        host = self._work.hosts[entry.host]
        if result.requested:
            host.pace.heard(self._host_health.limits(host), self._work.now)
            reason = f" ({result.problem.reason})" if result.problem else ""
            log.info("%s %s%s", result.status or "---", task.url, reason)
        if task.role == "robots":
            self._work.queue(entry)
            self._robots_answers.record(host, entry, result)
        elif task.probe:
            self._record_probe(host, entry, task, result)
        elif task.role != entry.role:  # it has turned out to be a page meanwhile
            self._admission.judge(entry)
        else:
            return True
        return False

    def _record_probe(self, host: Host, entry: Entry, task: Task, result: Result) -> None:
        if entry.role == "probe":
            entry.succeed()
        else:
            self._work.queue(entry)
        if task.probe == "market":
            self._markets.record_probe(host, task, result)
        else:
            self._host_health.probed(host, result)

    def _record(self, entry: Entry, task: Task, result: Result, is_repeated: bool) -> None:
        """Leaves a redirect leased."""
        host = self._work.hosts[entry.host]
        if result.problem and not result.requested:
            entry.skip(result.problem)
            return
        entry.note_answer(result.status, self._work.now)
        if result.problem:
            self._record_problem(host, entry, task, result, result.problem)
        else:
            self._host_health.answered(host, entry, task, result)
        if not (result.problem or result.redirect):
            if entry.role == "page" and not (is_repeated and host.health.last_good):
                host.health.note_good_page(task.url)
            entry.succeed(result.is_sitemap)
            if result.content:
                self._frontier.set_content(entry, result.content)
        is_page_done = task.role == "page" and entry.state in ("ok", "failed")
        if not host.health.mapped and (is_page_done or (task.role == "sitemap" and host.health.last_good)):
            self._queue_sitemaps(host, task.url)

    def _record_problem(self, host: Host, entry: Entry, task: Task, result: Result, problem: Problem) -> None:
        if task.method == "HEAD" and result.status not in TOO_MANY_REQUESTS:
            entry.count_deferral()  # many servers get HEAD wrong
            self._work.queue(entry)
        else:
            self._host_health.failed(host, entry, task, result, problem)

    def _queue_sitemaps(self, host: Host, url: str) -> None:
        """Only now is it known at which origin the site lives."""
        if sitemaps.are_wanted(self._settings):
            host.health.note_sitemaps_queued()
            rules = self._gate.rules(url)
            sitemaps.queue(self._work, self._admission, url, rules.sitemaps if rules else [])
