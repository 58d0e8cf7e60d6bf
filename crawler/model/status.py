"""Where a run stands."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Status:
    """Where a run stands."""

    state: str  # running, paused, limited, finished, or abandoned by --restart
    run: int
    site: str
    fetched: int  # pages that were asked for and are done with, the failed ones included
    queued: int
    to_fetch: int  # those of the queued that --max-pages leaves room for
    failed: int
    skipped: int
    kept: int  # pages taken over from the run before under --stale-after
    products: int
    with_price: int
    with_identifier: int
    with_category: int
    started_at: str | None
    ended_at: str | None
