"""What an entry in the table of options holds. The table itself is the class `Settings`."""

import dataclasses
from copy import copy
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from crawler.config.checks import Check, switch


class Trait(Enum):
    """What the rest of the program must know of an option."""

    LOCAL = auto()  # one machine's own, so a machine that joins a run does not take it over
    ONE_RUN = auto()  # the next recrawl does not inherit it
    READS = auto()  # decides the products that a page gives: how it is read, or whom the site takes us for
    STORES = auto()  # decides what else is stored of a page
    JUDGES = auto()  # a change has queued and skipped URLs judged again
    WIDENS = auto()  # the same, and the links of the pages that were read are followed again


@dataclass(frozen=True)
class Option:
    """One option, as the command line, a config file, a caller and the state know it."""

    usage: str  # such as "-H --header TEXT...", where the dots say that it repeats
    help: str  # empty if it is no flag
    check: Check
    traits: tuple[Trait, ...]

    @property
    def names(self) -> list[str]:
        """Its spellings as a keyword. The first is the one that states store, so it must never change."""
        return [word[2:].replace("-", "_") for word in self.usage.split() if word.startswith("--")]


class Group:
    """Options that commands take together, with their heading in help."""

    def __init__(self, heading: str) -> None:
        self.heading = heading
        self.options: list[Option] = []

    def add(self, usage: str, text: str, check: Check, *traits: Trait, default: object = None) -> Any:
        """Adds an option, and returns its field for `Settings`. `default` is written as a user would write it."""
        remarks = [" Repeatable."] * usage.endswith("...") + [f" Default: {default}."] * bool(default)
        option = Option(usage, text and text + "".join(remarks), check, traits)
        self.options.append(option)
        value = None if default is None else check(default)
        return dataclasses.field(default_factory=lambda: copy(value), metadata={"name": option.names[0]})

    def switch(self, usage: str, text: str, *traits: Trait) -> Any:
        """Adds an option that is off unless it is given."""
        return self.add(usage, text, switch, *traits, default=False)


def internal(name: str, default: object) -> Any:
    """Returns the field of a setting that is stored under `name`, and that only the program sets."""
    return dataclasses.field(default=default, metadata={"name": name})
