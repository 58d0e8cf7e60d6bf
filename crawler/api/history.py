"""`crawl history`: one product, run by run."""

from crawler.api.state import State, chosen_run, reading
from crawler.reports.history import History, histories
from crawler.store import runs
from crawler.text import clean
from crawler.urls import MAX_LENGTH


def history(product: str, *, state: State = None) -> list[History]:
    """Returns the history of a product, or of each variant on its page.

    `product` is a SKU, GTIN, MPN, URL or name. Raises UsageError if no run has had it.
    """
    with reading(state) as database:
        ended = [run for run in runs.of_products(database) if run.has_ended]
        return histories(database, ended or [chosen_run(database, None)], clean(product, MAX_LENGTH))
