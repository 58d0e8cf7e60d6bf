import pytest

from crawler.extract.document import Document
from crawler.extract.shells import is_shell
from tests.support.site import json_ld, links

BUNDLE = '<script src="/bundle.js"></script>'
WORDS = "<p>Plain words about tea. </p>"
MENU = links(*(f"/{n}" for n in range(80)))


@pytest.mark.parametrize(
    "html",
    [
        f'<div id="root"></div>{BUNDLE}',
        f'<header>{MENU}</header><div id="app">Loading…</div><footer>{WORDS * 200}</footer>{BUNDLE}',
        f'<div class="top">{MENU}</div><main></main>{BUNDLE}',
        '<shop-app></shop-app><noscript>Turn scripts on.</noscript><script type="module" src="/m.js"></script>',
        f'<h1>Tea</h1><span id="price"></span>{BUNDLE}',
        f'<h1>Tea</h1>{WORDS * 3}<p id="cost"></p><script>cost.textContent = 3</script>',
        f'<div id="app"><p hidden>No products found.</p></div>{BUNDLE}',
        f'<div class="drawer">Your cart is empty</div><div id="app"></div>{BUNDLE}',
        f"<h1>{{{{ product.name }}}}</h1>{BUNDLE}",
        '<h1>We have moved</h1><script>location.href = "/new"</script>',
    ],
)
def test_a_page_that_scripts_must_draw_is_a_shell(html):
    assert is_shell(Document("http://shop.test/", html.encode()))


@pytest.mark.parametrize(
    "html",
    [
        '<div id="app"></div>',
        json_ld({"@type": "WebSite"}),
        '<p>Thanks!</p><script src="https://www.googletagmanager.com/gtag/js"></script><script>gtag("js")</script>',
        f"<h1>Contact</h1><p>Call us on weekdays.</p>{BUNDLE}",
        f'<div id="app"><h1>Tea</h1>{WORDS * 5}</div>{BUNDLE}',
        f'{WORDS * 100}<div id="app"></div>{BUNDLE}',
        links("/a", "/b") + BUNDLE,
        f"<main><p>Nothing here yet.</p></main>{BUNDLE}",
        f"<main><p>No products found.</p></main>{BUNDLE}",
        f'<h1>Mugs</h1><p>Keine Produkte gefunden.</p><div id="products"></div>{BUNDLE}',
        f'<div id="alert"></div><h1>Contact</h1>{WORDS * 3}<script>alert.innerHTML = ""</script>',
        f'<header><div id="results"></div></header><h1>Contact</h1>{WORDS * 3}{BUNDLE}',
    ],
)
def test_a_page_that_is_short_or_has_scripts_is_not_for_that_a_shell(html):
    assert not is_shell(Document("http://shop.test/", html.encode()))
