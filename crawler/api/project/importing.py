"""`crawl project import`: a state's sites become shops, with their options and history. The state keeps its runs."""

import shutil
from contextlib import closing
from functools import partial
from pathlib import Path

from crawler import urls
from crawler.api.project import own_list, upkeep
from crawler.api.state import State, reading
from crawler.config.secrets import shared_secrets
from crawler.config.settings import ONE_RUN, Options
from crawler.errors import UsageError
from crawler.log import warn
from crawler.notices import Action
from crawler.project import listed_pages, publishing, shops
from crawler.project.database import ProjectDatabase
from crawler.project.folder import Folder
from crawler.project.shops import Shop
from crawler.store import copying, runs
from crawler.store.database import Database
from crawler.store.runs import Run
from crawler.store.schema import open_database

MOST_SITES = 100  # each takes a pass over the state

_NOT_A_SHOPS = ONE_RUN | {"csv", "xlsx", "url_list"}


def import_state(folder: Folder, database: ProjectDatabase, state: State, matches: Path | None) -> list[Shop]:
    """Returns the shops that were made."""
    answers = own_list.read_answer_file(database, matches) if matches else None
    with folder.lock("import"), reading(state) as source:
        last = _last_crawl(source)
        _refuse_unfit(database, last)
        if secrets := shared_secrets(last.settings):
            warn("project.secrets_left_out", options=secrets)
        made = _import_sites(folder, database, source, last)
    upkeep.catch_up(folder, database)
    if answers:
        own_list.take_answers(database, answers)
    return made


def _last_crawl(source: Database) -> Run:
    crawls = [run for run in runs.every(source) if run.got_a_page and not run.settings.check]
    if not crawls:
        raise UsageError("project.nothing_to_import", state=source.name)
    return crawls[-1]


def _refuse_unfit(database: ProjectDatabase, last: Run) -> None:
    if len(last.sites.names) > MOST_SITES:
        raise UsageError("project.too_many_sites", sites=len(last.sites.names), most=MOST_SITES)
    for site in last.sites.names:
        if (shop := shops.find(database, site)) and shop.role != "listed":
            raise UsageError(
                "project.shop_exists", shop=shop.name, then=Action("project remove", shop.name, delete=True)
            )


def _import_sites(folder: Folder, database: ProjectDatabase, source: Database, last: Run) -> list[Shop]:
    """Makes all shops or none, so that an import that was stopped can be given again."""
    copies = folder.path / "importing"
    shutil.rmtree(copies, ignore_errors=True)
    try:
        paths = {site: copies / str(number) for number, site in enumerate(last.sites.names)}
        for site, path in paths.items():
            _copy_site(source, last, site, path)
        with database.transaction():
            made = {site: _make_shop(database, last, site, path) for site, path in paths.items()}
            for site, shop in made.items():
                state = folder.state(shop.folder)
                state.parent.mkdir(0o700, exist_ok=True)
                paths[site].rename(state)
    finally:
        shutil.rmtree(copies, ignore_errors=True)
    return list(made.values())


def _copy_site(source: Database, last: Run, site: str, path: Path) -> None:
    with closing(open_database(str(path), create=True)) as target, target.transaction():
        copying.copy_site(source, target, site, partial(_options_of, site))
        if shared_secrets(last.settings):
            target.query("DELETE FROM cookies")


def _make_shop(database: ProjectDatabase, last: Run, site: str, path: Path) -> Shop:
    if listed := shops.find(database, site):
        listed_pages.give_up_name(database, listed)
    options = {name: value for name, value in _options_of(site, last).items() if name not in _NOT_A_SHOPS}
    shop = shops.create(database, site, "rival", options, shops.DEFAULT_EVERY)
    with closing(open_database(str(path))) as state:
        publishing.publish(database, shop, state)
    database.query("UPDATE changes SET update_id = 0 WHERE shop = ?", shop.id)  # they are no update's news
    if not last.has_ended:
        shops.change(database, shop, progress={})
    elif shop.run == last.id:
        shops.change(database, shop, due_at=(shop.checked_at or 0) + shop.every)
    return shop


def _options_of(site: str, run: Run) -> Options:
    """Returns a run's options as they concern one site. A secret that went to several is none's."""
    if not run.sites.are_several:
        return run.options
    dropped = {*shared_secrets(run.settings), "url_list", "hosts"}
    options = {name: value for name, value in run.options.items() if name not in dropped}
    options["url"] = [url for url in run.settings.url if urls.site(url) == site]
    own = (site, urls.without_port(site))
    if hosts := {
        host: table for host, table in run.settings.hosts.items() if host in own or run.sites.of_host(host) == site
    }:
        options["hosts"] = hosts
    return options
