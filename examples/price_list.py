"""python price_list.py https://shop.example"""

import sys

import crawler

done = crawler.start(sys.argv[1], state="shop", rate=5, progress=lambda now: print(now.fetched, file=sys.stderr))
print(f"{done.products} products on {done.fetched} pages")
for row in crawler.rows("products", state="shop"):
    print(row["name"], row["price"], row["currency"])
