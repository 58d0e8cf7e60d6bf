"""Has --catalogue read the listings that it spared for a sitemap's sake, where the shop states more products."""

from crawler.engine.admission import Admission
from crawler.engine.plan import making, sparing
from crawler.store.queries import site_tallies
from crawler.store.unit_of_work import UnitOfWork


def search_listings(work: UnitOfWork, admission: Admission) -> bool:
    """Ends the trust in each sitemap that one listing's stated count exceeds. Returns whether there was any.

    It is for a run that has nothing else left to fetch. Each page that failed may be one of those products, and so
    may each that a tile led to in vain, such as that of a product without a price.
    """
    run = work.run
    is_narrowed = not work.policy.follows_every_link or run.settings.exclude or run.settings.collect
    if not work.policy.seeks_only_products or is_narrowed:
        return False
    searched = [name for name in run.sites.names if not (sparing.planned_from(run, name) or making.is_fed(run, name))]
    sites = [admission.membership.site_named(name) for name in searched if run.longest_listing(name)]
    short = [site for site in sites if site.is_mapped and site.new_products < run.longest_listing(site.site)]
    if not short:
        return False
    tallies = site_tallies.by_site(work.database, run)
    reopened = []
    for site in short:
        tally = tallies[site.site]
        in_vain = site_tallies.count_tiles_without_product(work.database, run, sorted(tally.hosts))
        if site.new_products + tally.failed + in_vain < run.longest_listing(site.site):
            site.mapped_products = 0
            reopened += work.families.ids_at(site.site)
    for entries in work.frontier.stopped_in(reopened) if reopened else ():
        admission.judge_again(entries)
    return bool(reopened)
