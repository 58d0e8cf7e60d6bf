import re
from importlib.resources import files

import pytest

from crawler.products import words

TOPICS = sorted(file.name.removesuffix(".toml") for file in files(words).iterdir() if file.name.endswith(".toml"))


@pytest.mark.parametrize("topic", TOPICS)
def test_every_entry_is_found_in_its_example(topic):
    entries = [entry for languages in words.lists(topic).values() for each in languages.values() for entry in each]
    assert entries
    assert [entry for entry in entries if not re.search(*entry, re.IGNORECASE | re.MULTILINE)] == []
