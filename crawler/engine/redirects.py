"""Records redirects. Each hop is an entry of its own, so it passes scope, robots.txt and the pace."""

from crawler import urls
from crawler.engine.admission import Admission
from crawler.engine.discovery import Discovery
from crawler.log import notice
from crawler.model.tasks import Problem, Result, Task
from crawler.policy.retry import MAX_REDIRECTS
from crawler.store import contents
from crawler.store.entry import CLICK, Entry
from crawler.store.unit_of_work import UnitOfWork

_MAX_RESPELLINGS = 6  # https, www., a session id, a cookie, and the session id dropped again
_MAX_REFETCHES = 3
_TEMPORARY = (302, 303, 307, 200)  # the last is a meta refresh
_LOOP = Problem("redirect", "a redirect loop")


class Redirects:
    def __init__(self, work: UnitOfWork, admission: Admission, discovery: Discovery) -> None:
        self._work = work
        self._frontier = work.frontier
        self._admission = admission
        self._discovery = discovery

    def record(self, entry: Entry, task: Task, result: Result, target: str) -> None:
        target_id = urls.sitemap_id(target) if entry.role == "sitemap" else urls.url_id(target)
        entry.sets_cookie = bool(result.cookies)
        if target_id == entry.url_id:
            self._respell(entry, task, target)
        elif entry.distance % CLICK >= MAX_REDIRECTS:
            entry.move("failed", Problem("redirect", f"more than {MAX_REDIRECTS} redirects in a row"))
        else:
            entry.move("redirect")
            entry.redirect_to = target_id
            if entry.is_start and not self._admission.scope.holds(target):
                self._move_site(entry, target)
            if known := self._frontier.get(target_id):
                self._meet(entry, known, task, result)
            self._discovery.follow_redirect(entry, target_id, urls.without_tracking(target))
            self._discovery.apply()  # the next redirect in this batch must find this one's target
            if (following := self._frontier.get(target_id)) and following.state == "queued":
                self._spell(following, target)
            if entry.is_gate and entry.state == "redirect":
                self._refetch_those_sent_to(entry)

    def _respell(self, entry: Entry, task: Task, target: str) -> None:
        """The same page under https, with www. or with a session id; or the very same address, with a cookie."""
        if (target != task.url or entry.sets_cookie) and self._refetch(entry, _MAX_RESPELLINGS):
            self._spell(entry, target)
        else:
            entry.move("failed", _LOOP)

    def _spell(self, entry: Entry, url: str) -> None:
        entry.spell(url)
        contents.add_urls(self._work.database, {entry.url_id: entry.url}, respell=True)

    def _move_site(self, entry: Entry, target: str) -> None:
        notice("%s redirects to %s, which is now part of the site.", entry.host, urls.site(target))
        self._work.run.moved_to.append(urls.site(target))
        self._frontier.unsettle_all()

    def _meet(self, entry: Entry, target: Entry, task: Task, result: Result) -> None:
        """The target is known already. That may be a loop, or a gate that sets a cookie and sends the visitor back."""
        chain = self._chain(target, entry)
        is_loop = chain[-1] is entry
        if gate := next((hop for hop in chain if hop.is_gate and hop is not entry), None):
            if not self._pass_gate(entry, gate, task) and is_loop:
                entry.move("failed", _LOOP)
        elif entry.is_gate:
            if is_loop and target.refetches >= _MAX_REFETCHES:
                entry.move("failed", _LOOP)
        elif is_loop and any(hop.sets_cookie for hop in chain):
            gate = max(chain, key=lambda hop: hop.distance % CLICK)  # pages are linked, and a gate is redirected to
            gate.is_gate = True
            if gate is not entry:
                self._refetch_those_sent_to(gate)
        elif is_loop:
            entry.move("failed", _LOOP)
        elif not {cookie.name for cookie in result.cookies} <= {cookie.name for cookie in task.cookies}:
            entry.is_gate = any(each.status in _TEMPORARY for each in self._frontier.redirects_to(entry.url_id))

    def _chain(self, first: Entry, end: Entry) -> list[Entry]:
        chain = [first]
        while len(chain) <= MAX_REDIRECTS and chain[-1] is not end and chain[-1].state == "redirect":
            if (following := self._frontier.get(chain[-1].redirect_to or 0)) is None:
                break
            chain.append(following)
        return chain

    def _pass_gate(self, entry: Entry, gate: Entry, task: Task) -> bool:
        """False if the page has had its tries, so that the cookie is not what it lacks."""
        if entry.refetches >= _MAX_REFETCHES or gate.state == "failed":
            return False
        if gate.state == "redirect":  # otherwise it is being visited, and its answer will bring this page back
            if not entry.refetches and task.cookies != self._work.jar.cookies(task.url):
                self._refetch(entry)  # it was asked for before the cookie came
            else:
                self._work.queue(gate)  # the cookie has run out
        return True

    def _refetch_those_sent_to(self, gate: Entry) -> None:
        seen, hops = {gate.url_id}, [gate]
        while hops:
            for entry in self._frontier.redirects_to(hops.pop().url_id):
                if entry.url_id not in seen and entry.state == "redirect":
                    seen.add(entry.url_id)
                    hops.append(entry)
                    self._refetch(entry)

    def _refetch(self, entry: Entry, most: int = _MAX_REFETCHES) -> bool:
        if entry.refetches >= most:
            return False
        entry.refetches += 1
        self._work.queue(entry)
        return True
