import pytest

from crawler.config.options import resolve
from crawler.config.settings import Settings
from crawler.policy.scope import Scope, is_login

SHOP = "https://shop.example"


def scope(**options):
    return Scope(Settings(**resolve({"url": SHOP, **options})))


@pytest.mark.parametrize(
    ("options", "inside", "outside"),
    [
        ({}, "http://www.shop.example/", "https://m.shop.example/"),
        ({}, "https://shop.example/any/path", "https://shop.example:8443/"),
        ({"subdomains": True}, "https://a.b.shop.example/", "https://myshop.example/"),
        ({"subdomains": True}, "https://m.shop.example/", "https://shop.example.other.example/"),
        ({"url": "www.shop.example", "subdomains": True}, "https://m.shop.example/", "https://example/"),
        ({"allow_host": "https://WWW.cdn.example/a"}, "http://cdn.example:81/", "https://a.cdn.example/"),
        ({"allow_host": "cdn.example:81"}, "http://cdn.example:81/", "http://cdn.example/"),
        ({"url": [SHOP, "b.example"]}, "https://b.example/", "https://c.example/"),
    ],
)
def test_what_the_site_holds(options, inside, outside):
    assert scope(**options).holds(inside) and not scope(**options).holds(outside)


@pytest.mark.parametrize(
    "path",
    ["/?add-to-cart=7", "/tea?x=1&add_to_wishlist=7", "/cart/add?id=7", "/checkout/cart/add/product/7/", "/cart?add=1",
     "/wishlist/index/add/", "/addToBasket.aspx?id=7", "/cart?remove_item=a1", "/index.php?route=checkout/cart/add",
     "/logout", "/account/Sign-Out/", "/my-account/customer-logout/?_wpnonce=1", "/wp-login.php?action=logout",
     "/currency/usd", "/directory/currency/switch/currency/EUR/", "/set-language/de", "/cerrar-sesion",
     "/d%C3%A9connexion", "/%D0%B2%D1%8B%D0%B9%D1%82%D0%B8", "/index.php?main_page=logoff",
     "/index.php?id=7&action=notify"],
)  # fmt: skip
def test_a_link_that_acts_is_followed_only_on_request(path):
    assert scope().objection(SHOP + path, 1).cause == "action"
    assert scope(follow=path[:4].replace("?", ".")).objection(SHOP + path, 1) is None


@pytest.mark.parametrize(
    "path",
    ["/products/add-to-cart-poster", "/cart", "/bags/change-purse", "/blog/how-to-logout", "/cartridges/add-ons",
     "/search?q=logout", "/?action=view", "/currency/converter", "/address"],
)  # fmt: skip
def test_a_page_that_only_sounds_like_an_action_is_visited(path):
    assert scope().objection(SHOP + path, 1) is None


def test_a_login_page_is_told_by_its_address():
    logins = ["shop.test/login", "shop.test/account/sign-in?next=/a", "shop.test/wp-login.php", "login.shop.test/"]
    others = ["shop.test/", "shop.test/products/login-mug", "shop.test/?next=login", "logins.test/a"]
    assert [is_login(f"https://{address}") for address in logins + others] == [True] * 4 + [False] * 4
