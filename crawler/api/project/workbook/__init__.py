"""The workbook for a manager: a summary, each product beside each rival, the news, the trend and what is to answer."""

from typing import IO

from crawler.api.project.workbook import details, prices, summary
from crawler.api.project.workbook.sheet import Sheet, Styles
from crawler.notices import Notice
from crawler.project import digest, trend
from crawler.project.database import ProjectDatabase
from crawler.project.views import Selection
from crawler.reports.workbook import new_workbook

_MOST_NEWS = 10_000  # of one kind


def write(database: ProjectDatabase, file: IO[bytes]) -> int:
    """Returns the number of the user's products."""
    with database.reading(), new_workbook(file) as workbook:
        styles = Styles(workbook)
        first = Sheet(workbook, styles, Notice("workbook.summary"))
        news, points = digest.of_last_week(database, _MOST_NEWS), trend.points(database)
        products, charts = 0, []
        if news.positions:
            products = prices.write(Sheet(workbook, styles, Notice("workbook.prices")), database, Selection())
        if news:
            details.write_news(Sheet(workbook, styles, Notice("workbook.news")), news)
        if points:
            charts = details.write_trend(Sheet(workbook, styles, Notice("workbook.trend")), points)
        if news.to_answer:
            details.write_likely(Sheet(workbook, styles, Notice("workbook.likely")), database)
        summary.write(first, database, news, points, charts)
    return products


def write_prices(database: ProjectDatabase, file: IO[bytes], wanted: Selection) -> int:
    """Writes only the sheet of prices, for the products that are wanted. Returns their number."""
    with database.reading(), new_workbook(file) as workbook:
        return prices.write(Sheet(workbook, Styles(workbook), Notice("workbook.prices")), database, wanted)
