"""Asking a worker for what would be costly to load here: memory's indexes, and the tools."""

from typing import Any

from starlette.exceptions import HTTPException

from recado_core.oversight import health
from recado_core.storage.store import Store
from recado_memory.memory import Memory
from recado_tools import hosting
from recado_tools.tool import ToolError

PAGE = 30
_PATIENCE_SECONDS = 30


class LookupFailed(HTTPException):
    def __init__(self, why: str) -> None:
        super().__init__(503, why)


async def _ask(store: Store, request: dict[str, Any]) -> dict[str, Any]:
    if not any(name.startswith("worker:") for name in await health.live_parts(store)):
        raise LookupFailed("No worker is running, and this needs one.")
    try:
        return await hosting.ask(store, "console", request, _PATIENCE_SECONDS)
    except (TimeoutError, hosting.HostLost):
        raise LookupFailed("No worker answered in time. Try again.") from None
    except ToolError as error:
        raise LookupFailed(str(error)) from None


async def tools(store: Store) -> dict[str, dict[str, Any]]:
    """Give each tool's built-in description and colour, by its name."""
    return await _ask(store, {"for": "tools"})


async def memories(
    store: Store, audience: str, view: str, text: str = "", skip: int = 0
) -> tuple[list[Memory], int]:
    """A page, and how many there are. `view` is notes, episodes, search, or memory (by id)."""
    request = {"for": view, "audience": audience, "text": text, "skip": skip, "limit": PAGE}
    found = await _ask(store, request)
    return [Memory.load(one) for one in found["memories"]], found["count"]
