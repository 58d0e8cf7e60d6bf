from hypothesis import given
from hypothesis import strategies as st

from crawler.engine.routes import NEEDS_NO_ROUTE, RouteMemory, route
from crawler.store.entry import CLICK, UNREACHED

ids = st.integers(1 << 40, (1 << 63) - 1)
routes = st.builds(route, st.integers(0, 600 * CLICK) | st.sampled_from([CLICK, CLICK + 1, UNREACHED]), ids)


@given(ids, routes, routes)
def test_a_route_at_least_as_good_as_the_remembered_one_is_news(mark, one, other):
    memory = RouteMemory()
    memory.remember(mark, max(one, other))
    assert memory.news([mark], min(one, other)) == [0]


@given(ids, st.integers(19, 62))
def test_a_link_that_shares_a_slot_with_a_known_one_is_news(mark, bit):
    memory = RouteMemory()
    memory.remember(mark, NEEDS_NO_ROUTE)
    assert memory.news([mark, mark ^ 1 << bit], route(CLICK, 5)) == [1]


def test_a_menu_link_is_no_news_from_a_deeper_page():
    memory, menu, unseen = RouteMemory(), 7 << 50, 9 << 50 | 1
    memory.remember(menu, route(CLICK, 1 << 62))
    assert memory.news([menu, unseen], route(2 * CLICK, 1)) == [1]
