"""Projects that releases made must open and go on for ever. Never make one of these files again.

project-1.tar.gz is from version 2.0.0. It has weeks 1 and 2 of `rivals`, a list, an answer and a threshold for alerts.
The message of week 2 could not be delivered.
"""

import shutil
from pathlib import Path

import pytest

from tests.support.project import WEEK, SimulatedProject


def rivals(project, week):
    north = {"kettle": 55 if week == 1 else 45, "cone": 7, "mat": 12}
    south = {"kettle": 60, "mug": 6 if week < 3 else 4}
    return project.open_shop("north", north), project.open_shop("south", south)


@pytest.fixture(params=[1])
def project(request, web, tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name(f"project-{request.param}.tar.gz"), tmp_path / "prices")
    web.time += WEEK
    return SimulatedProject(web, tmp_path, monkeypatch)


def test_a_project_opens_whole(project):
    assert [(shop.name, shop.products, shop.problem) for shop in project.status()] == [
        ("north", 3, None),
        ("south", 2, None),
    ]
    assert project.column("position") == {"kettle": "undercut", "cone": "unmatched", "mug": "cheapest"}
    assert project.column("Shelf") == {"kettle": "A1", "cone": "A2", "mug": "B1"}
    assert [(row["change"], row["old"], row["new"]) for row in project.rows("changes")] == [("price", "55.00", "45.00")]
    history = [row for row in project.rows("history") if row["my_sku"] == "kettle" and row["shop"] == "north"]
    assert [row["price"] for row in history] == ["55.00", "45.00"]
    assert len(project.positions()) == 2
    assert project.alerts().threshold == 2


def test_a_project_goes_on_and_sends_what_it_still_owes(project):
    rivals(project, week=3)
    assert project.later() == [("undercut", "mug", "south")]
    [message] = project.inbox.messages
    assert sorted(line.partition(":")[0] for line in message["Newly undercut"]) == [
        "My kettle [kettle]",
        "My mug [mug]",
    ]
    assert project.column("position") == {"kettle": "undercut", "cone": "unmatched", "mug": "undercut"}
