"""This week, the home page: the news, the position over time, and how fresh each shop is."""

from flask import Blueprint, render_template

from crawler.api.project.screens import browsing, list_terms, week
from crawler.web import charts
from crawler.web.pages import Answer, attachment
from crawler.web.workspace import project, rivals, shops

screen = Blueprint("week", __name__)

_MOST_POINTS = 120


@screen.get("/")
def show() -> Answer:
    if not shops():
        return render_template("screens/welcome.html", error=None)
    points = project().positions()[-_MOST_POINTS:]
    news = week.of(project())
    return render_template(
        "screens/week.html",
        shops=shops(),
        week=news,
        positions=browsing.positions(project()),
        doubts=list_terms.doubts(project()),
        moves={} if news.has_newer_list else week.moves(points),
        points=points,
        position_chart=charts.positions(points),
        index_chart=charts.indexes(points, rivals()),
    )


@screen.get("/workbook")
def workbook() -> Answer:
    return attachment(browsing.workbook(project()), "comparison", "xlsx")
