"""Starting Chromium, or attaching to one, and making contexts that leave only by the proxy."""

import asyncio
import logging
import os
from typing import Any

from playwright.async_api import Browser, BrowserContext, Error, Playwright, async_playwright

from recado_core.process.resources import Resources
from recado_tools.browser.remote import program
from recado_tools.tool import ToolError
from recado_tools.web.proxy import proxy_url

log = logging.getLogger(__name__)

ACTION_MS = 10_000

_FLAGS = [
    # It can resolve no name itself, so whatever does not go by a context's proxy goes nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    # Autofill would tell Google of every form. An address with no host switches that off.
    "--autofill-server-url=data:,",
]
_PASSED_ON = ("PATH", "HOME", "LANG", "TZ", "TMPDIR")  # and none of our secrets


def reason(error: Error) -> str:
    """Word an error without Playwright's name for the call, and its log."""
    line = error.message.partition("\n")[0]
    return (line.partition(": ")[2] or line).removeprefix("Error: ")[:300]


class Chromium:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._starting = asyncio.Lock()
        self._driver: Playwright | None = None
        self._browser: Browser | None = None

    async def new_context(self, state: Any = None) -> BrowserContext:
        async with self._starting:
            if not (self._browser and self._browser.is_connected()):
                await self.close()
                self._browser = await self._start()
        context = await self._browser.new_context(
            proxy={"server": await proxy_url(self._resources), "bypass": "<-loopback>"},
            storage_state=state,
            viewport={"width": 1280, "height": 900},
            accept_downloads=False,
            service_workers="block",
        )
        context.set_default_timeout(ACTION_MS)
        context.set_default_navigation_timeout(
            self._resources.settings.fetch_timeout_seconds * 1000
        )
        return context

    async def _start(self) -> Browser:
        settings = self._resources.settings
        path, cdp = program(settings), settings.browser_cdp_url
        if not path and not cdp:
            raise ToolError(
                "there is no browser. The owner can install Chromium, or set RECADO_BROWSER_PATH."
            )
        self._driver = await async_playwright().start()
        try:
            if cdp:
                return await self._driver.chromium.connect_over_cdp(cdp.get_secret_value())
            if os.getuid() != 0:  # Chromium refuses to sandbox itself as root
                try:
                    return await self._launch(path, sandbox=True)
                except Error as error:
                    log.warning("Chromium starts without its own sandbox: %s", reason(error))
            return await self._launch(path, sandbox=False)
        except Error as error:
            setting = "RECADO_BROWSER_CDP_URL" if cdp else "RECADO_BROWSER_PATH"
            raise ToolError(
                f"the browser did not start ({reason(error)}). The owner should check {setting}."
            ) from None

    async def _launch(self, path: str | None, *, sandbox: bool) -> Browser:
        assert self._driver is not None
        return await self._driver.chromium.launch(
            executable_path=path,
            args=_FLAGS,
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ},
            chromium_sandbox=sandbox,
            handle_sigint=False,
            handle_sigterm=False,
        )

    async def close(self) -> None:
        """An attached browser is left running."""
        driver, browser, self._driver, self._browser = self._driver, self._browser, None, None
        try:
            if browser and browser.is_connected():
                await browser.close()
        except Error as error:
            log.warning("The browser did not close cleanly: %s", reason(error))
        finally:
            if driver:
                await driver.stop()
