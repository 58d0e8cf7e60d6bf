"""Scrapy doing our job, resumably and tuned: scrapy_tuned.py URL CONCURRENCY. Writes products.jsonl."""

import sys
from collections.abc import Iterator

import scrapy
from job import new_links, products
from scrapy.crawler import CrawlerProcess

URL, CONCURRENCY = sys.argv[1], int(sys.argv[2])


class Shop(scrapy.Spider):
    name = "shop"
    start_urls = (URL,)

    def parse(self, response: scrapy.http.Response) -> Iterator[object]:
        blocks = response.xpath('//script[@type="application/ld+json"]/text()').getall()
        yield from products(response.url, blocks)
        hrefs = response.selector.root.xpath("//a/@href", smart_strings=False)
        yield from map(scrapy.Request, new_links(URL, response.url, hrefs))


process = CrawlerProcess(
    {
        "JOBDIR": "job",
        "FEEDS": {"products.jsonl": {"format": "jsonlines"}},
        "ROBOTSTXT_OBEY": True,
        "LOG_LEVEL": "ERROR",
        "CONCURRENT_REQUESTS": CONCURRENCY,
        "CONCURRENT_REQUESTS_PER_DOMAIN": CONCURRENCY,
        "DOWNLOAD_DELAY": 0,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "COOKIES_ENABLED": False,
    }
)
process.crawl(Shop)
process.start()
