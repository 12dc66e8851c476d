"""Holding the MCP connections, and asking each server for its tools in the background."""

import asyncio
import contextlib
import logging

from recado_core.identity import owners
from recado_core.process.background import cancel
from recado_core.storage.lease import Lease
from recado_core.storage.store import Conflict
from recado_core.text.catalogue import text
from recado_tools import hosting
from recado_tools.mcp import listings
from recado_tools.mcp.config import Config, McpServer
from recado_tools.tool import ToolError
from recado_workers.runtime import hooks
from recado_workers.runtime.services import Services

log = logging.getLogger(__name__)

_TOLD_SECONDS = 7 * 86_400
_LISTING_SECONDS = 330  # longer than a server may take to start


@hooks.every(1)
async def hold_mcp_servers(services: Services) -> None:
    def make(_: Lease) -> hosting.Host:
        from recado_tools.mcp.host import McpHost  # late: it imports the SDK

        return McpHost(services)

    if services.get(Config).servers():
        await hosting.stand_by(services, listings.HOST, make)


@hooks.every(1)
async def list_mcp_tools(services: Services) -> None:
    config = services.get(Config)
    told: set[str] = set()
    asking: dict[str, asyncio.Task[None]] = {}
    try:
        while True:
            for key in [key for key, task in asking.items() if task.done()]:
                asking.pop(key).result()
            for server in config.servers():
                if server.key not in asking and await listings.claim(services.store, server):
                    asking[server.key] = asyncio.create_task(_list(services, server))
            for problem in set(config.problems) - told:
                log.warning("MCP: %s", problem)
                await _tell(services, problem, problem)
            told = set(config.problems)
            await asyncio.sleep(1)
    finally:
        await cancel(asking.values())


async def _list(services: Services, server: McpServer) -> None:
    try:
        await hosting.ask(services.store, listings.HOST, {"server": server.key}, _LISTING_SECONDS)
    except (hosting.HostLost, TimeoutError):
        log.info("%s will be asked for its tools again", server.name)
    except ToolError as error:
        await _tell(services, server.key, f"{server.name}: {error}")


async def _tell(services: Services, about: str, problem: str) -> None:
    key, batch = listings.told_key(about), services.store.batch()
    batch.require("EXISTS", key, equals=0)
    batch.add("SET", key, 1, "EX", _TOLD_SECONDS)
    shown = services.redact(problem)
    await owners.tell(
        batch, services.settings, lambda language: text("mcp_problem", language, problem=shown)
    )
    with contextlib.suppress(Conflict):  # they know already
        await batch.commit()
