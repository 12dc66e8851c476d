"""Holding the browser when it is needed, and what goes with it."""

import asyncio

from recado_core.lease import Lease
from recado_tools import hosting, outgoing
from recado_tools.browser import logins, remote
from recado_workers import hooks
from recado_workers.services import Services


@hooks.standing_task
async def hold_browser(services: Services) -> None:
    def make(lease: Lease) -> hosting.Host:
        from recado_tools.browser.host import BrowserHost  # late: it imports Playwright

        return BrowserHost(services, lease)

    await hosting.stand_by(services, remote.HOST, make)


@hooks.accounts_moved
async def move_logins(move: hooks.AccountsMoved) -> None:
    await logins.move(move.batch, move.accounts, move.source, move.target)


@hooks.forgetting
async def forget_logins(forgetting: hooks.Forgetting) -> None:
    if forgetting.matches(""):  # only "everything" does: forgetting a topic signs no one out
        logins.replace(forgetting.batch, forgetting.audience, logins.Logins())


@hooks.standing_task
async def prune_copies(services: Services) -> None:
    await asyncio.to_thread(outgoing.prune, services.settings.files_dir)
    await asyncio.sleep(3600)
