"""The headers and the proxy for each origin. Credentials go only where the user pointed them."""

from base64 import b64encode
from functools import lru_cache

from requests.structures import CaseInsensitiveDict
from requests.utils import get_environ_proxies, select_proxy

from crawler import urls
from crawler.config.settings import Settings
from crawler.fetch.credentials import named_sites, on_the_wire

# Any other header that the user adds may be a key of some kind.
_HARMLESS = {"accept", "accept-language", "accept-encoding", "user-agent", "from", "dnt", "cache-control", "pragma"}


class Access:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._named = named_sites(settings)
        self.headers = lru_cache(maxsize=1024)(self._headers)
        self.proxy = lru_cache(maxsize=1024)(self._proxy)

    def is_trusted(self, origin: str) -> bool:
        site = urls.site(origin + "/")
        if site not in self._named and urls.without_port(site) in self._settings.allow_host:
            site = urls.without_port(site)
        return site in self._named and (origin.startswith("https:") or not self._named[site])

    def _headers(self, origin: str) -> dict[str, str]:
        settings, is_trusted = self._settings, self.is_trusted(origin)
        headers = CaseInsensitiveDict(
            {
                "User-Agent": settings.user_agent,
                "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
                "Accept-Encoding": "gzip, deflate",
            }
        )
        if settings.auth and is_trusted:
            headers["Authorization"] = "Basic " + b64encode(settings.auth.encode()).decode()
        for name, _, value in (header.partition(":") for header in settings.header):
            if is_trusted or name.lower() in _HARMLESS:
                headers[name] = value.strip()
        return {name: on_the_wire(value) for name, value in headers.items() if value}

    def _proxy(self, origin: str) -> str | None:
        proxy = self._settings.proxy or select_proxy(origin, get_environ_proxies(origin))
        return f"http://{proxy}" if proxy and "://" not in proxy else proxy
