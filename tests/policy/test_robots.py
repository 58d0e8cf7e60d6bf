"""robots.txt by RFC 9309."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.policy.robots import Robots

ORIGIN = "https://shop.example"


def robots(text, agent="crawl/1.0 python-requests/2"):
    return Robots(text, ORIGIN, agent)


@pytest.mark.parametrize(
    ("rules", "allowed", "disallowed"),
    [
        ("Disallow: /a", "/b/a", "/ab"),
        ("Disallow: /a", "/A", "/a?x=1"),
        ("Disallow: /\nAllow: /a", "/a/b", "/b"),
        ("Allow: /a\nDisallow: /a/b", "/a/c", "/a/b"),
        ("Disallow: /a\nAllow: /a\nDisallow: /b", "/a", "/b"),
        ("Disallow:\nDisallow: /b", "/a", "/b"),
        ("Disallow: /*.php$", "/a.php?x", "/b/a.php"),
        ("Disallow: /*?", "/what%3F", "/what?x"),
        ("Disallow: /*+", "/c%2B", "/c+d"),
        ("Disallow: /*%2b", "/c+d", "/c%2Bd"),
        ("Disallow: /blå", "/bla", "/bl%C3%A5"),
        ("Disallow: /%7Ea", "/a", "/~a"),
        ("Disallow: /\nAllow: /index.html", "/index.html", "/"),
        ("  DISALLOW :\t/a # not /b", "/b", "/a"),
        ("Disallow: /members/\nAllow: /*?page=", "/a?page=2", "/members/a?page=2"),
        ("Disallow: /*.pdf$\nAllow: /files/", "/files/a.pdf", "/a.pdf"),
        ("Disallow: /\nAllow: /$", "/", "/a"),
        ("Disallow: /a*ab$", "/ab", "/aabab"),
        ("Disallow: /", "/robots.txt", "/robots.txt.old"),
        ("Disallow: /a%2Ab%24", "/acb", "/a*b$"),
        ("Disallow: /*f[c]", "/?f=c", "/?f%5bc%5D=1"),
        ("Disallow: /100% wool", "/100", "/100%%20wool"),
        ("Disallow: /" + "*a" * 40 + "b", "/" + "a" * 2000, "/" + "a" * 40 + "b"),
        ("Disallow /a", "/b", "/a"),
        ("Noindex: /b\n\nSitemap: /s.xml\nDisallow: /a", "/b", "/a"),
    ],
)
def test_the_longest_rule_decides(rules, allowed, disallowed):
    found = robots(f"User-agent: *\n{rules}")
    assert found.allows(ORIGIN + allowed) and not found.allows(ORIGIN + disallowed)


@pytest.mark.parametrize(
    ("named", "agent", "applies"),
    [
        ("Crawl", "crawl/1.0", True), ("crawl/1.0", "crawl/1.0", True), ("c", "crawl/1.0", False),
        ("crawler", "crawl/1.0", False), ("python", "crawl/1.0 python-requests/2", False), ("", "crawl/1.0", False),
        ("*OtherBot*", "crawl/1.0", False), ("*PriceBot*", "PriceBot/2", True),
        ("PriceBot", "PriceBot/2", True), ("crawl", "PriceBot/2", True),
        ("PriceBot", "Mozilla/5.0 (compatible; PriceBot/2)", True),
    ],
)  # fmt: skip
def test_a_group_applies_by_the_whole_product_token(named, agent, applies):
    found = robots(f"User-agent: *\nDisallow: /all\n\nUser-agent: {named}\nDisallow: /own", agent)
    assert (found.allows(f"{ORIGIN}/all"), found.allows(f"{ORIGIN}/own")) == (applies, not applies)


@pytest.mark.parametrize(
    ("value", "seconds"), [("2", 2), (".5", 0.5), ("1,5", 1.5), ("10s", 10), ("inf", 0), ("-1", 0)]
)
def test_crawl_delay(value, seconds):
    assert robots(f"User-agent: other\nCrawl-delay: 99\nUser-agent: *\nCrawl-delay: {value}").crawl_delay == seconds


def test_sitemaps_are_made_absolute_wherever_they_stand():
    text = "Sitemap: /a.xml\nUser-agent: other\nsitemap:https://cdn.example/b.xml\nSitemap: http://[oops\nSitemap:"
    assert robots(text).sitemaps == [f"{ORIGIN}/a.xml", "https://cdn.example/b.xml"]


paths = st.text("ab/", max_size=3).map("/".__add__)
groups = st.lists(
    st.tuples(
        st.lists(st.sampled_from(["*", "crawl", "crawler"]), min_size=1, max_size=2),
        st.lists(st.tuples(paths, st.booleans()), min_size=1, max_size=3),
    ),
    max_size=4,
)


@given(groups, paths, st.sampled_from(["\n", "\r\n", "\r", " # note\n\n", "\nCrawl-delay: 1\n"]))
def test_groups_combine_as_the_rfc_says(groups, path, line_end):
    lines = []
    for agents, rules in groups:
        lines += [f"User-agent: {agent}" for agent in agents]
        lines += [f"{'Allow' if allows else 'Disallow'}: {prefix}" for prefix, allows in rules]
    token = "crawl" if any("crawl" in agents for agents, _ in groups) else "*"
    ours = [rule for agents, rules in groups if token in agents for rule in rules]
    _, expected = max(((len(prefix), allows) for prefix, allows in ours if path.startswith(prefix)), default=(0, True))
    assert robots(line_end.join(lines)).allows(ORIGIN + path) == expected


@given(st.lists(st.text(max_size=5) | st.sampled_from(["\nUser-agent: *", "\nDisallow: ", "\nSitemap: ", "$", "%"])))
def test_rubbish_does_not_hide_the_rules_after_it(pieces):
    assert not robots("".join(pieces) + "\nUser-agent: crawl\nDisallow: /private").allows(f"{ORIGIN}/private")
