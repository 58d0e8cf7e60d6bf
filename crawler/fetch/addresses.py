"""Where a connection may go: through which proxy, and never from a public site into the crawler's own network."""

import ipaddress
import socket
from functools import cached_property, lru_cache

from requests.utils import get_environ_proxies, select_proxy

from crawler import urls
from crawler.config.settings import Settings

_WRAPPED_IPV4 = ipaddress.ip_network("::ffff:0:0/96"), ipaddress.ip_network("64:ff9b::/96")


class PrivateAddressError(Exception):
    """Says that a host which had to be public is not."""


def public_addresses(host: str) -> list[str]:
    """The host's addresses, if all of them are on the internet."""
    found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    for text in addresses:
        address = ipaddress.ip_address(text)
        if any(address in network for network in _WRAPPED_IPV4):
            address = ipaddress.IPv4Address(address.packed[-4:])
        if not address.is_global or address.is_multicast:
            raise PrivateAddressError(f"{text} is a private address, and the site is public")
    return addresses


class Addresses:
    """Decides for each URL which proxy carries it, and whether its host must be on the internet."""

    def __init__(self, settings: Settings) -> None:
        self._given_proxy = settings.proxy
        self.proxy = lru_cache(maxsize=1024)(self._proxy)
        self._starts = {urls.host_name(url) for url in settings.url}
        self._named = {*map(urls.site, settings.url), *settings.allow_host}

    def must_be_public(self, url: str) -> bool:
        site = urls.site(url)
        return site not in self._named and urls.without_port(site) not in self._named and self._site_is_public

    def _proxy(self, origin: str) -> str | None:
        proxy = self._given_proxy or select_proxy(origin, get_environ_proxies(origin))
        return f"http://{proxy}" if proxy and "://" not in proxy else proxy

    @cached_property
    def _site_is_public(self) -> bool:
        for host in self._starts:
            try:
                public_addresses(host)
            except PrivateAddressError:
                continue
            except OSError:
                pass  # only the proxy may know it
            return True
        return False
