"""What a release offered stays. Add to interface.json with each release, and never take from it."""

import dataclasses
import inspect
import json
import typing
from operator import attrgetter
from pathlib import Path

import click
import pytest

import crawler
from crawler.cli.group import cli
from crawler.compare import answers
from crawler.hooks import Hooks
from crawler.reports import comparison
from tests.support.project import SimulatedProject
from tests.support.site import Reply, links, product

RELEASED = json.loads(Path(__file__).with_name("interface.json").read_text(encoding="utf-8"))


def lost(released, present):
    return [name for name in released.split() if name not in present]


@pytest.mark.parametrize(("command", "flags"), RELEASED["commands"].items())
def test_a_command_keeps_its_options(command, flags):
    present = cli
    for word in command.split():
        present = present.commands[word]
    options = [each for each in present.params if isinstance(each, click.Option)]
    assert lost(flags, {flag for option in options for flag in option.opts}) == []


@pytest.mark.parametrize(("name", "parameters"), RELEASED["functions"].items())
def test_a_function_keeps_its_parameters(name, parameters):
    present = dict(inspect.signature(attrgetter(name)(crawler)).parameters)
    for keywords in typing.get_args(present["options"].annotation) if "options" in present else ():
        present |= typing.get_type_hints(keywords)
    assert lost(parameters, present) == []


@pytest.mark.parametrize(("name", "members"), RELEASED["classes"].items())
def test_a_class_keeps_its_members(name, members):
    kind = getattr(crawler, name)
    present = [*dir(kind), *kind.__dataclass_fields__] if dataclasses.is_dataclass(kind) else dir(kind())
    assert lost(members, present) == []


def test_the_hooks_stay():
    assert lost(RELEASED["hooks"], Hooks.__dataclass_fields__) == []


def test_a_table_begins_with_the_columns_that_it_had(web):
    routes = web.serve({"/": links("/a", "/gone"), "/a": product("A"), "/gone": Reply("", 404)})
    web.start()
    routes["/a"] = product("A", "12.00")
    web.start()
    for table, columns in RELEASED["tables"].items():
        row = next(crawler.rows(table, state=web.state))
        assert list(row)[: len(columns.split())] == columns.split()


@pytest.mark.parametrize(("name", "present"), [("comparison", comparison.COLUMNS), ("matches", answers.COLUMNS)])
def test_a_comparison_begins_with_the_columns_that_it_had(name, present):
    assert list(present)[: len(RELEASED[name].split())] == RELEASED[name].split()


def test_a_projects_table_begins_with_the_columns_that_it_had(web, tmp_path, monkeypatch):
    project = SimulatedProject(web, tmp_path, monkeypatch)
    project.rival("north", {"kettle": 55})
    project.sell({"kettle": 50})
    project.later(0)
    for table, columns in RELEASED["project tables"].items():
        project.export(table, csv=tmp_path / "table.csv")
        heading = (tmp_path / "table.csv").read_text(encoding="utf-8-sig").splitlines()[0]
        assert heading.split(",")[: len(columns.split())] == columns.split()
