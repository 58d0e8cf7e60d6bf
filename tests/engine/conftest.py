import pytest

from tests.support.feeds import Shopify, WooCommerce
from tests.support.simulator import SHOP


@pytest.fixture(params=[Shopify, WooCommerce])
def shop(request, web):
    """A simulated shop of each platform that has a feed."""
    made = request.param(SHOP)
    made.routes = web.serve(made.routes)
    return made
