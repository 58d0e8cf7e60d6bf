"""What an answer says short of a page: a redirect, a refusal, or the text of robots.txt."""

from w3lib.encoding import html_to_unicode

from crawler import urls
from crawler.fetch import failures
from crawler.fetch.http import Reply
from crawler.model.tasks import Problem, Result, Task
from crawler.text import clean

_REDIRECTS = 301, 302, 303, 307, 308


def result_of(task: Task, reply: Reply) -> Result:
    """Returns the task's result, which is complete unless the reply is a success whose body is yet to be read."""
    result = Result(task.url_id, reply.status, reply.problem, latency=reply.latency, cookies=reply.cookies)
    status = reply.status or 0
    if reply.problem or (status == 304 and task.validators):
        return result
    if status in _REDIRECTS:
        redirect(result, task.url, urls.from_header(reply.headers.get("location", "")))
    elif not reply.is_success:
        result.problem = failures.challenge(status, reply.headers, reply.body or b"") or failures.from_status(status)
        result.retry_after = failures.retry_after(status, reply.headers)
    elif task.role == "robots":
        result.robots = html_to_unicode("text/plain; charset=utf-8", reply.body or b"")[1]
    return result


def redirect(result: Result, url: str, location: str) -> None:
    """Gives the result its redirect, or else the problem with it."""
    try:
        result.redirect = urls.join(url, location) if location else None
    except ValueError:
        result.redirect = None
    if result.redirect is None or len(result.redirect) > urls.MAX_LENGTH:
        where = f"to {clean(location, 100)}, which cannot be requested" if location else "that names no address"
        result.redirect, result.problem = None, Problem("redirect", f"a redirect {where}")
