"""Looking up, for the console, what only a worker has loaded: memory's indexes and the tools."""

import time

from recado_memory.memories import Memories
from recado_memory.memory import Memory
from recado_tools import hosting
from recado_tools.hosting import Json
from recado_tools.registry import toolbox
from recado_workers.runtime import hooks
from recado_workers.runtime.services import Services

_IDLE_SECONDS = 60


class _Lookups:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._asked_at = time.monotonic()

    async def answer(self, request: Json) -> Json:
        self._asked_at = time.monotonic()
        if request["for"] == "tools":
            return await self._tools()
        found = await self._memories(request)
        page = found[request["skip"] :][: request["limit"]]
        return {"count": len(found), "memories": [one.dump() for one in page]}

    async def _tools(self) -> Json:
        """List the tools, with those that are always offered first."""
        tools = (await toolbox(self._services)).values()
        return {
            tool.name: {"description": tool.description, "colour": tool.colour}
            for tool in sorted(tools, key=lambda tool: (tool.family or "", tool.name))
            if not tool.offer.internal
        }

    async def _memories(self, request: Json) -> list[Memory]:
        memories = await Memories.of_audience(self._services, request["audience"])
        if await memories.is_empty():
            return []
        match request["for"]:
            case "memory":
                return await memories.get(request["text"])
            case "search":
                hits = await memories.search(request["text"], request["limit"])
                return [hit.memory for hit in hits if hit.related]
            case "episodes":
                return [one for one in reversed(await memories.all()) if one.is_episode]
            case _:
                return await memories.notes()

    async def tidy(self) -> bool:
        return time.monotonic() - self._asked_at < _IDLE_SECONDS

    async def close(self) -> None:
        """Do nothing: it holds nothing of its own."""


@hooks.every(1)
async def answer_the_console(services: Services) -> None:
    await hosting.stand_by(services, "console", lambda _: _Lookups(services))
