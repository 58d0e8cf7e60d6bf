"""Scrapy doing our job, resumably and tuned: scrapy_tuned.py URL CONCURRENCY. Writes products.jsonl."""

import json
import sys
from collections.abc import Iterator
from urllib.parse import urljoin

import scrapy
from scrapy.crawler import CrawlerProcess

URL, CONCURRENCY = sys.argv[1], int(sys.argv[2])
SEEN: set[str] = set()  # spares building a Request for every menu link: several times faster than LinkExtractor


class Shop(scrapy.Spider):
    name = "shop"
    start_urls = (URL,)

    def parse(self, response: scrapy.http.Response) -> Iterator[object]:
        for block in response.xpath('//script[@type="application/ld+json"]/text()').getall():
            for node in json.loads(block)["@graph"]:
                if node["@type"] == "Product":
                    yield {
                        "url": response.url,
                        "name": node["name"],
                        "sku": node["sku"],
                        "price": node["offers"]["price"],
                    }
        for href in response.selector.root.xpath("//a/@href", smart_strings=False):
            key = href if href.startswith("/") else urljoin(response.url, href)
            if key not in SEEN:
                SEEN.add(key)
                if (link := urljoin(response.url, href)).startswith(URL):
                    yield scrapy.Request(link)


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
