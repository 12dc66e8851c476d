"""One person's memory as an MCP server. No tool takes a person, so none can reach another."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from recado_cli.opened_memory import OpenedMemory, look_up, opened
from recado_core.identity.ids import AccountId
from recado_core.process.background import alongside
from recado_core.settings import Settings
from recado_memory import shelves
from recado_memory.extraction import is_same
from recado_memory.memory import LONGEST_NOTE, Memory, MemoryKind, Shelf
from recado_memory.recall import line_of

_INSTRUCTIONS = "What this person's assistant remembers about them. Look here before you ask them."


async def serve(settings: Settings, account: AccountId) -> None:
    async with opened(settings, account) as own, alongside(own.load_embedder()):
        await _server(own).run_stdio_async()


def _server(first: OpenedMemory) -> MCPServer:
    resources = first.memories.resources
    server = MCPServer("recado", instructions=_INSTRUCTIONS, log_level="WARNING")
    reads = ToolAnnotations(read_only_hint=True)

    async def own_memory() -> OpenedMemory:
        return await look_up(resources, first.account)  # they may have unlinked since

    def listed(own: OpenedMemory, memories: list[Memory], query: str = "") -> str:
        zone = own.person.zone(resources.settings)
        return "\n".join(line_of(m, query, zone) for m in memories) or "Nothing was found."

    @server.tool(annotations=reads)
    async def recall(query: str, limit: Annotated[int, Field(ge=1, le=50)] = 10) -> str:
        """Search the notes about this person, and their past conversations."""
        own = await own_memory()
        return listed(own, [hit.memory for hit in await own.memories.search(query, limit)], query)

    @server.tool(annotations=reads)
    async def list_notes() -> str:
        """This person's profile, and all the notes about them."""
        own = await own_memory()
        return listed(own, await own.memories.notes())

    @server.tool(annotations=ToolAnnotations(destructive_hint=False, idempotent_hint=True))
    async def remember(text: Annotated[str, Field(max_length=LONGEST_NOTE)]) -> str:
        """Save a lasting fact about this person, as one sentence."""
        if not (text := text.strip()):
            raise ToolError("The note is empty.")
        own = await own_memory()
        if any(is_same(text, note) for note in await own.memories.notes()):
            return "That is already saved."
        # What the other tool had been reading is not known.
        fields = {"shelf": Shelf(own.account), "account": own.account, "untrusted": True}
        shelves.put(
            batch := resources.store.batch(), [Memory(**fields, kind=MemoryKind.NOTE, text=text)]
        )
        await batch.commit()
        return "Saved."

    return server
