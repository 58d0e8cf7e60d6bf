"""A cookie, as the jar holds it."""

from typing import NamedTuple


class Cookie(NamedTuple):
    domain: str  # with a leading dot if subdomains get it too
    path: str
    name: str
    value: str
    secure: bool = False
    expires: int | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        """A cookie replaces the one with the same key."""
        return self.domain, self.path, self.name


def cookie_domains(host: str) -> list[str]:
    """Those of the cookies that a host gets."""
    labels = host.split(".")
    return [host, *("." + ".".join(labels[start:]) for start in range(len(labels)))]
