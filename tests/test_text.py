import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.text import clean, printable, without_password


@given(st.text(st.characters(categories=["Cc", "Cs", "Zs", "Zl", "Ll"])))
def test_no_control_character_survives(text):
    for kept, allowed in (clean(text), ""), (printable(text), "\t\n"):
        assert all(unicodedata.category(each) not in ("Cc", "Cs") or each in allowed for each in kept)


def test_letters_of_any_script_do():
    assert clean(" blå\xa0\n茶 👩‍🍳 \u202eשלום") == "blå 茶 👩‍🍳 שלום"


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("http://me:p@ss/word@host:80/a", "http://me:***@host:80/a"),
        ("postgresql://host/db?password=secret&user=me", "postgresql://host/db?password=***&user=me"),
        ("http://host:8080/a", "http://host:8080/a"),
    ],
)
def test_a_password_is_hidden(address, shown):
    assert without_password(address) == shown
