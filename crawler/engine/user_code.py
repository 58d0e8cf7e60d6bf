"""Calls the user's hooks. What they raise is recorded against the page and stops nothing."""

from collections.abc import Mapping
from functools import lru_cache

from crawler import hooks
from crawler.config.settings import Settings
from crawler.extract.document import Document
from crawler.model import PRODUCT_FIELDS, Content, Links, Product, link_kind
from crawler.text import clean


class UserCode:
    def __init__(self, settings: Settings) -> None:
        self._path = settings.hooks
        self.hooks = hooks.load(settings.hooks)
        self._judge = lru_cache(maxsize=8192)(self._judge_url)

    def allows(self, url: str) -> bool:
        return self.hooks.should_visit is None or self._judge(url)[0]

    def judge_links(self, links: Links, content: Content) -> None:
        if self.hooks.should_visit is None and self.hooks.priority is None:
            return
        for target, code, url in zip(links.ids, links.codes, links.urls, strict=True):
            if link_kind(code) == "page":
                is_allowed, boost, error = self._judge(url)
                content.hook_error = content.hook_error or error
                if not is_allowed:
                    links.vetoed.add(target)
                if boost:
                    links.boosts[target] = boost

    def collect(
        self, document: Document, status: int, headers: Mapping[str, str], products: list[Product], content: Content
    ) -> list[Product]:
        if self.hooks.should_collect is None and self.hooks.collect is None:
            return products
        rows = [{name: getattr(each, name) for name in PRODUCT_FIELDS} | each.extra for each in products]
        page = hooks.Page(document.url, status, headers, document.text, rows)
        try:
            if self.hooks.should_collect and not self.hooks.should_collect(page):
                return []
            return [_product(row) for row in self.hooks.collect(page)] if self.hooks.collect else products
        except (Exception, SystemExit) as error:
            content.hook_error = hooks.describe(error, self._path)
            return []

    def _judge_url(self, url: str) -> tuple[bool, float, str | None]:
        try:
            is_allowed = self.hooks.should_visit is None or bool(self.hooks.should_visit(url))
            return is_allowed, float(self.hooks.priority(url) or 0) if self.hooks.priority else 0.0, None
        except (Exception, SystemExit) as error:
            return True, 0.0, hooks.describe(error, self._path)


def _product(row: Mapping[str, object]) -> Product:
    values = {str(name): None if value is None else clean(str(value), 5000) for name, value in row.items()}
    return Product(**{name: values.pop(name, None) for name in PRODUCT_FIELDS}, extra=values)
