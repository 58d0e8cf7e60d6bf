"""What became of one URL."""

from crawler import urls
from crawler.packing import unpack_ids
from crawler.policy.scope import OUTSIDE, Scope
from crawler.store import contents
from crawler.store.database import Database
from crawler.store.entry import UNREACHED, Entry
from crawler.store.frontier import Frontier
from crawler.store.queries import outcomes
from crawler.store.runs import Run
from crawler.text import counted
from crawler.times import iso_time


def explain(database: Database, run: Run, url: str) -> list[str]:
    frontier = Frontier(database, run)
    entry = frontier.get(urls.url_id(url)) or frontier.get(urls.sitemap_id(url))
    if entry is None:
        return [url, *_without_entry(database, run, url)]
    names = contents.urls_by_id(database, filter(None, [entry.found_on, entry.redirect_to]))
    lines = [entry.url, f"  Found:    {_origin(entry, names)}", f"  Outcome:  {_outcome(entry, names)}"]
    if entry.state == "ok" and entry.id and entry.role == "page":
        content = frontier.visits([entry.id])[entry.id].content
        lines.append(f"  Products: {len(unpack_ids(content.products or b''))}")
        notes = {
            "Title": content.title,
            "Canonical": content.canonical,
            "Hook": content.hook_error,
            "Limit": content.remark,
        }
        lines += [f"  {name + ':':<9} {note}" for name, note in notes.items() if note]
    return lines


def _origin(entry: Entry, names: dict[int, str]) -> str:
    if entry.found_on is None:
        if entry.distance >= UNREACHED:
            return "in an earlier run"
        return "as a start URL" if entry.role == "page" else "as one of the site's sitemaps"
    text = f' as "{entry.text}"' if entry.text and entry.text_on == entry.found_on else ""
    depth = f", at depth {entry.depth}" if entry.distance < UNREACHED else ""
    return f"on {names[entry.found_on]}{text}{depth}"


def _outcome(entry: Entry, names: dict[int, str]) -> str:
    when = iso_time(entry.fetched_at)
    match entry.state:
        case "ok":
            return f"{'kept from an earlier run, ' if entry.kept else ''}fetched at {when} (HTTP {entry.status})"
        case "redirect":
            return f"redirects to {names.get(entry.redirect_to or 0)} (HTTP {entry.status})"
        case "failed":
            tries = f" after {counted(entry.attempts, 'attempt')}" if entry.attempts > 1 else ""
            return f"failed{tries}: {entry.reason}"
        case "skipped":
            return f"skipped: {entry.reason}"
        case "waiting":
            return f"queued for another try: {entry.reason}"
    return "queued"


def _without_entry(database: Database, run: Run, url: str) -> list[str]:
    is_inside = Scope(run.settings, run.moved_to).holds(url)
    outside = f"not followed: {OUTSIDE.reason}"
    target = urls.url_id(url)
    link = outcomes.first_link_to(database, run.id, target) if contents.urls_by_id(database, [target]) else None
    if link is None:
        found = f"  Found:    not found on any page that run {run.id} has fetched"
        return [found] if is_inside else [found, f"  Outcome:  {outside}"]
    source, kind = link
    return [f"  Found:    on {source}", f"  Outcome:  {f'not fetched: an asset ({kind})' if is_inside else outside}"]
