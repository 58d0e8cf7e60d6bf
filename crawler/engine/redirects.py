"""Records redirects. Each hop is an entry of its own, so it passes scope, robots.txt and the pace."""

from crawler import urls
from crawler.engine.admission import Admission
from crawler.engine.discovery import Discovery
from crawler.log import notice
from crawler.model import Problem, Result, Task
from crawler.policy.retry import MAX_REDIRECTS
from crawler.store import contents
from crawler.store.entry import CLICK, Entry
from crawler.store.workspace import Workspace

_MAX_REFETCHES = 3
_LOOP = Problem("redirect", "a redirect loop")


class Redirects:
    def __init__(self, workspace: Workspace, admission: Admission, discovery: Discovery) -> None:
        self._workspace = workspace
        self._frontier = workspace.frontier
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
            if (known := self._frontier.get(target_id)) and known.state == "redirect":
                self._meet_chain(entry, known, task)
            self._discovery.follow_redirect(entry, target_id, urls.without_tracking(target))
            self._discovery.apply()  # the next redirect in this batch must find this one's target
            if (following := self._frontier.get(target_id)) and following.state == "queued":
                self._spell(following, target)
            if entry.is_gate:
                self._refetch_those_sent_to(entry)

    def _respell(self, entry: Entry, task: Task, target: str) -> None:
        """The same page under https, with www. or with a session id; or the very same address, with a cookie."""
        if (target != task.url or entry.sets_cookie) and self._refetch(entry):
            self._spell(entry, target)
        else:
            entry.move("failed", _LOOP)

    def _spell(self, entry: Entry, url: str) -> None:
        entry.url = urls.without_tracking(url)
        entry.spelling = url if url != entry.url else None
        contents.add_urls(self._workspace.database, {entry.url_id: entry.url}, respell=True)

    def _move_site(self, entry: Entry, target: str) -> None:
        notice("%s redirects to %s, which is now part of the site.", entry.host, urls.site(target))
        self._workspace.run.moved_to.append(urls.site(target))
        self._frontier.unsettle_all()

    def _meet_chain(self, entry: Entry, target: Entry, task: Task) -> None:
        """The target has redirected before. That is a loop, unless a cookie set on the way breaks it."""
        chain = [target]
        while len(chain) <= MAX_REDIRECTS and chain[-1] is not entry and chain[-1].state == "redirect":
            if (following := self._frontier.get(chain[-1].redirect_to or 0)) is None:
                break
            chain.append(following)
        if target.is_gate:
            has_new_cookies = task.cookies != self._workspace.jar.cookies(task.url)
            if not (self._refetch(entry) if has_new_cookies else self._reopen_gate(entry, target)):
                entry.move("failed", _LOOP)
        elif chain[-1] is entry:
            if any(hop.sets_cookie for hop in chain) and not target.refetches:
                entry.is_gate = True
                for hop in chain[:-1]:
                    self._refetch(hop)
            else:
                entry.move("failed", _LOOP)

    def _reopen_gate(self, entry: Entry, gate: Entry) -> bool:
        """The cookie has run out, or it never worked if this page has been through the gate before."""
        if not entry.refetches:
            self._workspace.queue(gate)
        return not entry.refetches

    def _refetch_those_sent_to(self, gate: Entry) -> None:
        for entry in self._frontier.redirects_to(gate.url_id):
            if entry.state == "redirect":
                self._refetch(entry)

    def _refetch(self, entry: Entry) -> bool:
        if entry.refetches >= _MAX_REFETCHES:
            return False
        entry.refetches += 1
        self._workspace.queue(entry)
        return True
