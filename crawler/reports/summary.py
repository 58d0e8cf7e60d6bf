"""Where a run stands, as numbers and in words."""

import sys

from crawler import urls
from crawler.model.status import Status
from crawler.store.database import Database
from crawler.store.queries import outcomes
from crawler.store.queries.outcomes import Remarks
from crawler.store.runs import Run
from crawler.text import counted
from crawler.times import iso_time

_REASONS_SHOWN = 6


def site_name(run: Run) -> str:
    sites = list(dict.fromkeys(map(urls.site, run.settings.url)))
    return sites[0] if len(sites) == 1 else f"{sites[0]} and {counted(len(sites) - 1, 'other site')}"


def status_of(run: Run, is_running: bool) -> Status:
    tally = run.tally
    return Status(
        state=run.state if run.state != "open" else "running" if is_running else "paused",
        run=run.id,
        site=site_name(run),
        fetched=run.fetched,
        queued=tally["page queued"],
        to_fetch=max(0, min(tally["page queued"], (run.settings.max_pages or sys.maxsize) - run.fetched)),
        failed=tally["page failed"],
        skipped=tally["page skipped"],
        kept=tally["page kept"],
        products=tally["products"],
        with_price=tally["with price"],
        with_identifier=tally["with identifier"],
        with_category=tally["with category"],
        started_at=iso_time(run.started_at),
        ended_at=iso_time(run.ended_at),
    )


def current_status(database: Database, run: Run) -> Status:
    """For an onlooker, who must ask whether anyone is running it."""
    return status_of(run, is_running=run.state == "open" and database.is_occupied())


def overview(status: Status) -> list[str]:
    counts = {"failed": status.failed, "skipped": status.skipped, "kept from the last run": status.kept}
    pages = [f"{status.fetched:,} fetched", f"{status.queued:,} queued"]
    pages += [f"{count:,} {name}" for name, count in counts.items() if count]
    products = f"{status.products:,}"
    if status.products:
        shares = {
            "a price": status.with_price,
            "an ID": status.with_identifier,
            "a category": status.with_category,
        }
        # Rounded down, so that 100% means all.
        products += (
            " (" + ", ".join(f"{100 * count // status.products}% with {name}" for name, count in shares.items()) + ")"
        )
    return [
        f"Run {status.run} of {status.site} is {status.state}.",
        f"  Pages:     {', '.join(pages)}",
        f"  Products:  {products}",
    ]


def details(database: Database, run: Run) -> list[str]:
    """What the crawl could not get, and why. Reads every page's row."""
    remarks, problems = outcomes.remarks(database, run.id), outcomes.problems(database, run.id)
    lines = []
    if remarks.in_sitemaps:
        lines.append(
            f"  Sitemaps:  {remarks.reached_from_sitemaps:,} of their {remarks.in_sitemaps:,} URLs were reached"
        )
    for state in "failed", "skipped":
        groups = [group for group in problems if group.state == state]
        shown = [group for place, group in enumerate(groups) if place < _REASONS_SHOWN or group.cause == "trap"]
        lines += [f"  {state.title() + ':':<10} {group.size:,} × {group.reason}" for group in shown]
        if len(shown) < len(groups):
            lines.append(f"  {state.title() + ':':<10} and for other reasons, which the pages table gives")
    if locked := outcomes.behind_login(database, run.id):
        lines.append(
            f"  Login:     {counted(locked, 'page')} led to a login page; see --cookie-file and --retry-failed"
        )
    if remarks.hook_errors:
        lines.append(
            f"  Hooks:     raised an exception on {counted(remarks.hook_errors, 'page')}; crawl why URL shows it"
        )
    if remarks.cut_short:
        lines.append(f"  Limits:    {counted(remarks.cut_short, 'page')} read only in part; crawl why URL says how")
    if remarks.shells and run.settings.render == "never":
        lines.append(
            f"{counted(remarks.shells, 'page')} came empty, to be drawn by scripts. Try: crawl recrawl --render auto"
        )
    elif not run.tally["products"] and not run.settings.check and run.state != "open":
        lines.append(f"No product was found. {_likely_reason(run, remarks, problems)}")
    return lines


def _likely_reason(run: Run, remarks: Remarks, problems: list[outcomes.Group]) -> str:
    if remarks.hook_errors:
        return "The hooks raised exceptions."
    if run.settings.collect:
        return "Perhaps --collect matches no product page."
    if run.unfinished:
        return "The crawl reached its limit, perhaps before any product page."
    if problems and problems[0].size >= run.tally["page ok"]:
        return f"Much of the site was not read: {problems[0].reason}."
    if run.tally["page ok"] == 1:
        return "The start page has no links to other pages of the site; see --subdomains, --allow-host and --render."
    return "No page looked like a product page. If this is a shop, try crawl inspect URL on one, then --field."
