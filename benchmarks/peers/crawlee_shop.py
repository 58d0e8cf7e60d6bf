"""Crawlee doing our job, as its manual teaches: crawlee_shop.py URL CONCURRENCY. Writes products.jsonl."""

import asyncio
import json
import sys

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext


async def main(url: str, concurrency: int) -> None:
    crawler = ParselCrawler(
        respect_robots_txt_file=True,
        configure_logging=False,
        concurrency_settings=ConcurrencySettings(
            min_concurrency=concurrency, desired_concurrency=concurrency, max_concurrency=concurrency
        ),
    )

    @crawler.router.default_handler
    async def handle(context: ParselCrawlingContext) -> None:
        for block in context.selector.xpath('//script[@type="application/ld+json"]/text()').getall():
            for node in json.loads(block)["@graph"]:
                if node["@type"] == "Product":
                    await context.push_data({"url": context.request.url, "price": node["offers"]["price"]})
        await context.enqueue_links(strategy="same-origin")

    await crawler.run([url])
    with open("products.jsonl", "w") as file:
        async for item in (await crawler.get_dataset()).iterate_items():
            print(json.dumps(item), file=file)


asyncio.run(main(sys.argv[1], int(sys.argv[2])))
