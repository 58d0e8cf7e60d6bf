"""Gives a product whose own pages name no category that of the listing that shows it.

The table `listed_in` has each tile's best listing, and the page that the tile leads to. A row stays from run to run
until its listing is read again.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from crawler import urls
from crawler.catalogue import encoding, markets
from crawler.model.products import CATEGORY_SEPARATOR, describe_sources
from crawler.model.tasks import GONE_STATUSES
from crawler.store import catalogue, observations, runs
from crawler.store.database import Database, Row
from crawler.store.queries import listings
from crawler.store.runs import Run
from crawler.store.scratch import count, empty_table, spill

_MOST_LEVELS = 100
_MOST_STEPS = 8  # of a path or a query
_NOT_FOR_A_COPY = "exclude", "include", "ignore", "hook", "depth", "scope"  # the user's reasons to skip a page
_BATCH = 500


def fill(database: Database, run: Run) -> bool:
    """Fills the empty categories of a run that ends. Returns whether there were any that a listing gave."""
    _choose_listings(database, run)
    if run.tally["with category"] == run.tally["products"] or not count(database, "listed_in WHERE run = ?", run.id):
        return False
    _follow_skipped_tiles(database, run.id)
    _drop_contradicted(database, run.id)
    filled = sum(_fill_groups(database, run.id, groups) for groups in observations.batches(database, run.id))
    if filled:
        catalogue.recount(database, run)
    return bool(filled)


def _choose_listings(database: Database, run: Run) -> None:
    before = runs.ended_before(database, run)
    earlier = before.id if before else 0
    database.query("DELETE FROM listed_in WHERE run = ? OR run < ?", run.id, earlier)
    columns = {"tile": "BIGINT", "listed_on": "BIGINT", "merit": "INTEGER", "path": database.types["sorted_text"]}
    spill(database, "tiles", columns, _tiles(database, run))
    database.query(
        f"""INSERT INTO tiles SELECT url_id, listed_on, merit, category FROM listed_in WHERE run = ? AND NOT EXISTS (
            SELECT 1 FROM pages WHERE pages.run = ? AND pages.url_id = listed_on
            AND (state IN ('ok', 'redirect') OR status IN {GONE_STATUSES} OR cause = 'soft-404'))""",
        *(earlier, run.id),
    )
    database.query(
        """INSERT INTO listed_in SELECT ?, tile, ranked.listed_on, ranked.merit, path,
            coalesce(redirect_to, CASE WHEN state = 'ok' THEN tile END, earlier.leads_to, tile)
        FROM (SELECT *, row_number() OVER (PARTITION BY tile ORDER BY merit DESC, path, listed_on) AS place FROM tiles)
            AS ranked
        LEFT JOIN pages ON pages.run = ? AND pages.url_id = tile
        LEFT JOIN listed_in AS earlier ON earlier.run = ? AND earlier.url_id = tile
        WHERE place = 1""",
        *(run.id, run.id, earlier),
    )


def _follow_skipped_tiles(database: Database, run: int) -> None:
    """Leads each tile that was skipped as a copy to the product's page at a shorter address, if there is one."""
    skipped = f"""SELECT listed_in.url_id, {listings.url_of("listed_in.url_id")} FROM listed_in
        JOIN pages ON pages.run = listed_in.run AND pages.url_id = leads_to
        WHERE listed_in.run = ? AND listed_in.url_id > ? AND state = 'skipped' AND cause NOT IN {_NOT_FOR_A_COPY}
        ORDER BY listed_in.url_id LIMIT {_BATCH}"""
    tiles = database.query(skipped, run, -1)
    if not tiles:
        return
    # A product's own address counts even if only a copy was read.
    empty_table(database, "product_addresses", "url_id BIGINT PRIMARY KEY")
    database.query(
        """INSERT INTO product_addresses SELECT url_id FROM pages WHERE run = ? AND products IS NOT NULL
        UNION SELECT url_id FROM catalogue WHERE run = ?""",
        *(run, run),
    )
    with_products = "SELECT url_id FROM product_addresses WHERE url_id IN (?)"
    while tiles:
        shorter = {tile: list(map(urls.url_id, _shorter_addresses(url))) for tile, url in tiles}
        read = {page for (page,) in database.query(with_products, list(chain(*shorter.values())))}
        found = {tile: page for tile, pages in shorter.items() for page in pages[::-1] if page in read}
        database.update("listed_in", ["run", "url_id"], ["leads_to"], [(found[tile], run, tile) for tile in found])
        tiles = database.query(skipped, run, tiles[-1][0])


def _drop_contradicted(database: Database, run: int) -> None:
    """Drops each listing of which at least half the rows name their own category, and none the listing's.

    Its path is then a selection, such as "Sale", or only the last level of the true one.
    """
    agrees = "substr(products.category, 1, length(listed_in.category)) = listed_in.category"
    database.query(
        f"""DELETE FROM listed_in WHERE run = ? AND listed_on IN (
            SELECT listed_on FROM catalogue
            CROSS JOIN listed_in
            JOIN products ON products.id = product_id
            WHERE catalogue.run = ? AND listed_in.run = catalogue.run AND leads_to = catalogue.url_id
            GROUP BY listed_on
            HAVING 2 * count(products.category) >= count(*) AND count(CASE WHEN {agrees} THEN 1 END) = 0)""",
        *(run, run),
    )


def _shorter_addresses(url: str) -> list[str]:
    """Returns an address less the way that led there, the longest first.

    /bags/red-tote.html gives /red-tote.html, and /item?path=18&id=43 gives /item?id=43, among others.
    """
    path, _, query = urls.split(url)[2].partition("?")
    pairs = query.split("&") if query else []
    queries = [pairs[:place] + pairs[place + 1 :] for place in range(len(pairs[:_MOST_STEPS]))]
    queries += [[pair] for pair in pairs[:_MOST_STEPS]]
    found = [f"{path}?{'&'.join(each)}".removesuffix("?") for each in queries if each != pairs]
    steps = path.split("/")
    found += ["/" + "/".join(steps[first:]) for first in range(2, min(len(steps), _MOST_STEPS)) if steps[first]]
    return [urls.origin(url) + each for each in found]


def _tiles(database: Database, run: Run) -> Iterator[Row]:
    """Yields each tile of a category's page, with that page, its merit and its category.

    The user's market comes first. Then the deepest category wins, as "Men > Tops" does over "Men Sale", and then one
    that counts its products, which a page of teasers does not.
    """
    for url_id, url, listing in listings.of_run(database, run.id):
        home = run.markets_of(url)
        distance = markets.distance(markets.market_of(url, home), None, home)
        if listing.category and distance != markets.FOREIGN:
            depth = listing.category.count(CATEGORY_SEPARATOR) - _MOST_LEVELS * distance
            merit = 2 * depth + bool(listing.stated)
            yield from ((tile, url_id, merit, listing.category) for tile in listing.tiles)


def _fill_groups(database: Database, run: int, groups: list[int]) -> int:
    sql = """SELECT identity, group_id, url_id, seen_on, product_id, category
        FROM catalogue JOIN products ON products.id = product_id WHERE run = ? AND group_id IN (?)"""
    rows = database.query(sql, run, groups)
    addresses = _addresses(database, run, rows)
    empty = [row for row in rows if row[-1] is None]
    best = _best_listings(database, run, {row[2]: addresses[row[2]] for row in empty})
    empty = [row for row in empty if row[2] in best]
    products = observations.products_by_id(database, {row[4] for row in empty})
    values, changes = [], []
    for identity, _, url_id, _, product_id, _ in empty:
        product = products[product_id]
        source = describe_sources(product.sources() | {"category": "listing"})
        values.append(encoding.as_row(replace(product, category=best[url_id], source=source)))
        changes.append((values[-1][0], run, identity))
    observations.add_products(database, values)
    database.update("catalogue", ["run", "identity"], ["product_id"], changes)
    return len(changes)


def _best_listings(database: Database, run: int, addresses: dict[int, set[int]]) -> dict[int, str]:
    """Returns each product's category, and notes which tiles lead to it for the runs that do not follow them."""
    product_at = {copy: product for product, copies in addresses.items() for copy in copies}
    sql = "SELECT url_id, leads_to, category FROM listed_in WHERE run = ? AND leads_to IN (?) ORDER BY merit DESC, 3"
    best: dict[int, str] = {}
    copies = []
    for tile, page, category in database.query(sql, run, list(product_at)):
        best.setdefault(product_at[page], category)
        if page != product_at[page]:
            copies.append((product_at[page], run, tile))
    database.update("listed_in", ["run", "url_id"], ["leads_to"], copies)
    return best


def _addresses(database: Database, run: int, rows: list[Row]) -> dict[int, set[int]]:
    """Returns for each product's address all that a tile may link to. A group of one product has only its copies."""
    addresses: defaultdict[int, set[int]] = defaultdict(set)
    in_group: defaultdict[int, set[int]] = defaultdict(set)
    for _, group, url_id, seen_on, *_ in rows:
        addresses[url_id] |= {url_id, seen_on}
        in_group[group].add(url_id)
    sole = {group: min(products) for group, products in in_group.items() if len(products) == 1}
    sql = "SELECT group_id, url_id FROM observed WHERE run = ? AND group_id IN (?)"
    for group, copy in database.query(sql, run, list(sole)):
        addresses[sole[group]].add(copy)
    return addresses
