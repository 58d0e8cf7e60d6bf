"""A polite, resumable web crawler that turns a shop into a product list.

The names in `__all__` are the library. Everything else is private and may change.
"""

__version__ = "2.0.0"

TYPE_CHECKING = False  # in place of typing's: until `crawl` has imported this file, Ctrl-C prints a traceback

if TYPE_CHECKING:
    from crawler.api.compare import compare_prices
    from crawler.api.diff import diff
    from crawler.api.estimate import Estimate, estimate
    from crawler.api.export import export, rows
    from crawler.api.history import history
    from crawler.api.join import join
    from crawler.api.project.library import Project
    from crawler.api.reextract import reextract
    from crawler.api.report import report
    from crawler.api.start import recrawl, resume, start
    from crawler.api.status import status
    from crawler.compare.comparison import Comparison
    from crawler.errors import CrawlError, StateError, UsageError
    from crawler.hooks import Page, Request, Response
    from crawler.model.status import Status
    from crawler.reports.diff import Diff
    from crawler.reports.history import History
    from crawler.stop import Stop

__all__ = [
    "Comparison",
    "CrawlError",
    "Diff",
    "Estimate",
    "History",
    "Page",
    "Project",
    "Request",
    "Response",
    "StateError",
    "Status",
    "Stop",
    "UsageError",
    "compare_prices",
    "diff",
    "estimate",
    "export",
    "history",
    "join",
    "recrawl",
    "reextract",
    "report",
    "resume",
    "rows",
    "start",
    "status",
]

# Imported only when asked for: every worker and every `crawl --help` imports this file.
_HOMES = {
    "api.start": ["recrawl", "resume", "start"],
    "api.project.library": ["Project"],
    "api.join": ["join"],
    "api.reextract": ["reextract"],
    "api.export": ["export", "rows"],
    "api.compare": ["compare_prices"],
    "api.diff": ["diff"],
    "api.estimate": ["Estimate", "estimate"],
    "api.history": ["history"],
    "api.report": ["report"],
    "compare.comparison": ["Comparison"],
    "reports.diff": ["Diff"],
    "reports.history": ["History"],
    "api.status": ["status"],
    "stop": ["Stop"],
    "errors": ["CrawlError", "StateError", "UsageError"],
    "hooks": ["Page", "Request", "Response"],
    "model.status": ["Status"],
}

if not TYPE_CHECKING:  # or a type checker would let any misspelt name pass

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"crawler.{home}"), name)
        raise AttributeError(f"module 'crawler' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
