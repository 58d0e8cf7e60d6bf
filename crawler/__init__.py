"""A polite, resumable web crawler that turns a shop into a product list.

The names in `__all__` are the library. Everything else is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "1.0.0"

if TYPE_CHECKING:
    from crawler.api.crawling import recrawl, resume, start
    from crawler.api.tables import export, rows
    from crawler.api.watching import status
    from crawler.engine.stop import Stop
    from crawler.errors import CrawlError, StateError, UsageError
    from crawler.hooks import Page, Request, Response
    from crawler.model import Status

__all__ = [
    "CrawlError",
    "Page",
    "Request",
    "Response",
    "StateError",
    "Status",
    "Stop",
    "UsageError",
    "export",
    "recrawl",
    "resume",
    "rows",
    "start",
    "status",
]

# Searched in this order, and only when asked: every worker and every `crawl --help` imports this file.
_HOMES = "errors", "model", "hooks", "engine.stop", "api.tables", "api.watching", "api.crawling"


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := import_module(f"crawler.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'crawler' has no attribute {name!r}")
