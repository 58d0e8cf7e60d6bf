"""A browser tab. Opening one costs many times what a page does, so it is wiped and used again."""

import re
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, CDPSession, Error, Page

from crawler import urls
from crawler.fetch.browser.page_load import PageLoad

_MOST_PAGES = 200  # what pages leak must not pile up
_FORGET_THE_LAST_PAGE = 'if (window === top) try { name = ""; sessionStorage.clear() } catch {}'


class Tab:
    def __init__(self, page: Page, session: CDPSession) -> None:
        self.page = page
        self.session = session
        self.load: PageLoad | None = None
        self._pages = 0

    @classmethod
    async def open(cls, browser: Browser, headers: dict[str, str]) -> "Tab":
        """Scripts see the user agent and language of the `headers`."""
        named = {name.lower(): value for name, value in headers.items()}
        language = re.match(r"[a-z]{2,3}(?:-[A-Za-z]{2,4})?\b", named.get("accept-language", ""))
        context = await browser.new_context(
            user_agent=named.get("user-agent"),
            locale=language[0] if language else None,
            service_workers="block",
            accept_downloads=False,
        )
        await context.add_init_script(_FORGET_THE_LAST_PAGE)
        page = await context.new_page()
        tab = cls(page, await context.new_cdp_session(page))
        # Playwright's own routes would not see where a redirect leads.
        tab.session.on("Fetch.requestPaused", tab._on_request)
        await tab.session.send("Fetch.enable")
        return tab

    async def wipe(self, url: str) -> bool:
        """So that what a page shows does not depend on the pages before it. False if the tab is not fit for more."""
        self._pages += 1
        await self.page.goto("about:blank", timeout=0)
        await self.session.send("Network.clearBrowserCookies")
        await self.session.send("Storage.clearDataForOrigin", {"origin": urls.origin(url), "storageTypes": "all"})
        return self._pages < _MOST_PAGES and len(self.page.context.pages) == 1

    async def close(self) -> bool:
        """False if the browser has gone too."""
        context = self.page.context
        await context.close()
        return bool(context.browser and context.browser.is_connected())

    async def _on_request(self, event: dict[str, Any]) -> None:
        response = await self.load.respond(event) if self.load else None
        request = {"requestId": event["requestId"]}
        with suppress(Error):  # the tab is closed, the page has lost interest, or Chromium refuses a header
            if response:
                await self.session.send("Fetch.fulfillRequest", request | response)
                return
        with suppress(Error):
            # An aborted navigation leaves the page in place, where any other failure would replace it.
            await self.session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
