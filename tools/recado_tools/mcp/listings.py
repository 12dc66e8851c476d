"""What each server last said it has. Turns read this, so none waits for a server to start."""

import hashlib
from collections.abc import Sequence
from typing import Any

from recado_core.storage.declared import wordless
from recado_core.storage.records import Record, Text, Value
from recado_core.storage.store import Store
from recado_tools.mcp.config import McpServer

HOST = "mcp"

_KEPT_SECONDS = 30 * 86_400
_FRESH_SECONDS = 86_400
_RETRY_SECONDS = 60


class ListedTool(Value):
    name: Text
    description: Text
    parameters: dict[str, Any]


class ToolListing(Record):
    tools: tuple[ListedTool, ...]


async def stored(store: Store, servers: Sequence[McpServer]) -> list[str | None]:
    return list(await store.redis.mget([f"mcp:listing:{server.key}" for server in servers]))


async def save(store: Store, server: McpServer, listing: ToolListing) -> None:
    batch = store.batch()
    batch.add("SET", f"mcp:listing:{server.key}", listing.dump(), "EX", _KEPT_SECONDS)
    batch.add("SET", f"mcp:asked:{server.key}", 1, "EX", _FRESH_SECONDS)
    await batch.commit()


async def claim(store: Store, server: McpServer) -> bool:
    """Claim the work of listing a server's tools.

    True for one worker, when it is time to ask the server again.
    """
    return bool(await store.redis.set(f"mcp:asked:{server.key}", 1, nx=True, ex=_RETRY_SECONDS))


async def ask_again(store: Store, server: McpServer) -> None:
    """Have a server listed again, after a sign-in.

    If that stops working, the owners are told anew.
    """
    await store.redis.delete(f"mcp:asked:{server.key}", told_key(server.key))


def told_key(about: str) -> str:
    return f"mcp:told:{hashlib.sha256(about.encode()).hexdigest()[:16]}"


DATA = wordless("MCP servers", "mcp:*", lasts="30 days, and a sign-in as long as its server says")
