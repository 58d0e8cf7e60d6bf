import pytest

from crawler.policy.market import Market
from crawler.policy.pace import Pace
from crawler.policy.retry import Health
from crawler.policy.switches import Switches
from crawler.store.hosts import HEALTH_NAMES, MARKET_NAMES, PACE_NAMES, SWITCHES_NAMES, Hosts


def add(database, **dues):
    hosts = Hosts(database)
    for name, due in dues.items():
        hosts[name].ready, hosts[name].pace.due = True, due
    hosts.flush()
    hosts.forget()
    return hosts


def test_turns_go_to_the_longest_waiting_counting_changes_that_are_not_yet_written(database):
    hosts = add(database, a=1.0, b=2.0, c=3.0, d=4.0, e=5.0, later=99.0)
    hosts["a"].ready = False
    hosts["b"].pace.due = 4.5
    hosts["new"].ready = True
    assert [host.name for host in hosts.due(10.0, 4)] == ["new", "c", "d", "b"]
    assert hosts.next_due(10.0) == 99.0


def test_a_change_inside_a_list_is_stored(database):
    hosts = add(database, a=1.0)
    for url_id in 7, 8:
        hosts["a"].health.failing.append(url_id)
        hosts.flush()
    assert Hosts(database)["a"].health.failing == [7, 8]


@pytest.mark.parametrize(
    ("kind", "names"),
    [(Pace, PACE_NAMES), (Health, HEALTH_NAMES), (Market, MARKET_NAMES), (Switches, SWITCHES_NAMES)],
)
def test_every_field_has_a_stored_name(kind, names):
    assert vars(kind()).keys() == names.keys()


def test_a_host_of_format_1_is_read(database):
    row = "a", 1, 5.0, '{"due": 5.0, "gap": 2.0}', '{"struck": [7], "struck_at": 3.0, "acquittals": 2, "failures": 1}'
    database.insert("hosts", ["name", "ready", "due", "pace", "health"], [row])
    host = Hosts(database)["a"]
    assert host.pace == Pace(due=5.0, gap=2.0)
    assert host.health == Health(failing=[7], failing_since=3.0, false_alarms=2, failed_probes=1)
