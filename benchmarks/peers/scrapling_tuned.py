"""Scrapling doing our job, with checkpoints and uvloop: scrapling_tuned.py URL CONCURRENCY. Writes products.jsonl."""

import logging
import sys
from collections.abc import AsyncIterator

from job import new_links, products
from scrapling.fetchers import FetcherSession
from scrapling.spiders import Request, Response, SessionManager, Spider

URL, CONCURRENCY = sys.argv[1], int(sys.argv[2])


class Shop(Spider):
    name = "shop"
    start_urls = (URL,)
    robots_txt_obey = True
    concurrent_requests = CONCURRENCY
    logging_level = logging.ERROR

    def configure_sessions(self, manager: SessionManager) -> None:
        """Posing as a browser, which is the default, costs time on each request."""
        manager.add("default", FetcherSession(impersonate=None, stealthy_headers=False))

    async def parse(self, response: Response) -> AsyncIterator[object]:
        tree = response._root  # lxml's own, which spares an object for each link
        for product in products(response.url, tree.xpath('//script[@type="application/ld+json"]/text()')):
            yield product
        for link in new_links(URL, response.url, tree.xpath("//a/@href", smart_strings=False)):
            yield Request(link)


Shop(crawldir="job").start(use_uvloop=True).items.to_jsonl("products.jsonl")
