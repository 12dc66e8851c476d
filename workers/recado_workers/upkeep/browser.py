"""Holding the browser when it is needed."""

from recado_core.storage.lease import Lease
from recado_tools import hosting
from recado_tools.browser import remote
from recado_workers.runtime import hooks
from recado_workers.runtime.services import Services


@hooks.every(1)
async def hold_browser(services: Services) -> None:
    def make(lease: Lease) -> hosting.Host:
        from recado_tools.browser.host import BrowserHost  # late: it imports Playwright

        return BrowserHost(services, lease)

    await hosting.stand_by(services, remote.HOST, make)
