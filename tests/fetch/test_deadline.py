import threading

from crawler.config.settings import Settings
from crawler.model.tasks import Content, Task
from crawler.worker import visit
from crawler.worker.reading import PageReader


def test_a_page_whose_reading_does_not_end_is_given_up(serve, monkeypatch):
    given_up, reported = threading.Event(), []
    monkeypatch.setattr(visit, "MAX_READING_TIME", 0.01)
    monkeypatch.setattr(PageReader, "read", lambda *_, **__: given_up.wait(30) and Content())
    url = serve({"/": "<p>Endless"}).url + "/"

    def give_up(result):
        reported.append(result)
        given_up.set()

    visit.Visitor(Settings(url=[url]), give_up).visit(Task(1, url, "page"))
    assert reported[0].problem == ("unreadable", "reading it took more than 0.01 s")
