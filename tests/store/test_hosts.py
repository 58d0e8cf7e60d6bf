from crawler.store.hosts import Hosts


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
