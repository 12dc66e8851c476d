"""The connections to MCP servers, held by one worker and opened when they are needed."""

import asyncio
import contextlib
import json
import logging
import sys
import time
from collections.abc import AsyncIterator
from typing import Any

import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from recado_core.process.background import cancel
from recado_core.process.resources import Resources
from recado_core.text.markdown import shorten
from recado_tools.hosting import Json
from recado_tools.mcp import listings, sign_in
from recado_tools.mcp.config import Config, McpServer
from recado_tools.mcp.listings import ListedTool, ToolListing
from recado_tools.tool import ToolError

log = logging.getLogger(__name__)

_IDLE_SECONDS = 1800  # after a call, since a server may keep state between calls
_STARTING_SECONDS = 300  # a first start may download the server
_MOST_TOOLS = 400
_LONGEST_SCHEMA = 20_000
_LONGEST_RESULT = 100_000
_MOST_PICTURES = 4
_LARGEST_PICTURE = 14_000_000  # in base64


@contextlib.asynccontextmanager
async def _connected(resources: Resources, server: McpServer) -> AsyncIterator[Client]:
    auth = sign_in.auth(resources, server) if server.may_sign_in else None
    async with contextlib.AsyncExitStack() as stack:
        transport: Any
        if server.command:
            program = StdioServerParameters(
                command=server.command, args=server.args, env=server.env, cwd=server.cwd
            )
            transport = stdio_client(program, sys.__stderr__ or sys.stderr)
        elif server.type == "sse" or (not server.type and str(server.url).endswith("/sse")):
            transport = sse_client(
                str(server.url), server.headers, sse_read_timeout=_IDLE_SECONDS, auth=auth
            )
        else:
            patience = httpx2.Timeout(10, read=None)  # each call has its own limit
            http = httpx2.AsyncClient(
                headers=server.headers, timeout=patience, auth=auth, trust_env=False
            )
            await stack.enter_async_context(http)
            transport = streamable_http_client(str(server.url), http_client=http)
        yield await stack.enter_async_context(Client(transport, validate_tool_results=False))


def _cause(error: BaseException, server: McpServer) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, AuthorizationRequiredError):
        return f"an owner must sign in to it, with /connect mcp {server.name}"
    return shorten(str(error) or type(error).__name__, 300)


class _Connection:
    """The SDK must be entered and left in one task, so each connection has one."""

    def __init__(self, resources: Resources, server: McpServer) -> None:
        self._resources = resources
        self._server = server
        self._client: Client | None = None
        self._settled = asyncio.Event()
        self._problem = "it was closed"
        self.needed_until = 0.0
        self.users = 0
        self.broken = False
        self.task = asyncio.create_task(self._hold())

    async def _hold(self) -> None:
        try:
            async with (
                asyncio.timeout(_STARTING_SECONDS) as start,
                _connected(self._resources, self._server) as client,
            ):
                await self.list_tools(client)
                start.reschedule(None)
                self._client = client
                self._settled.set()
                await asyncio.Event().wait()
        except Exception as error:  # noqa: BLE001 - each transport fails in its own way
            self._problem = self._resources.redact(_cause(error, self._server))
            log.warning("The MCP server %s failed: %s", self._server.name, self._problem)
        finally:
            self._client, self.broken = None, True
            self._settled.set()

    @property
    def starting(self) -> bool:
        return not self._settled.is_set()

    async def client(self) -> Client:
        await self._settled.wait()
        if self._client is None:
            raise ToolError(f"it could not be started or reached ({self._problem}).")
        return self._client

    async def list_tools(self, client: Client) -> None:
        tools: list[types.Tool] = []
        cursor = None
        while len(tools) < _MOST_TOOLS:
            page = await client.list_tools(cursor=cursor)
            tools += page.tools
            if not (page.tools and (cursor := page.next_cursor)):
                break
        usable = [t for t in tools if len(json.dumps(t.input_schema)) <= _LONGEST_SCHEMA]
        if left_out := len(tools) - len(usable[:_MOST_TOOLS]):
            log.warning("%d tools of %s are too many or too large", left_out, self._server.name)
        listed = tuple(
            ListedTool(
                name=t.name, description=(t.description or "")[:1000], parameters=t.input_schema
            )
            for t in usable[:_MOST_TOOLS]
        )
        await listings.save(self._resources.store, self._server, ToolListing(tools=listed))


class McpHost:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._connections: dict[str, _Connection] = {}
        self._closing: set[asyncio.Task[None]] = set()

    def _servers(self) -> dict[str, McpServer]:
        return {server.key: server for server in self._resources.get(Config).servers()}

    async def answer(self, request: Json) -> Json:
        if not (server := self._servers().get(key := request["server"])):
            raise ToolError("it is not configured on the worker that holds the connections.")
        if key in self._connections and self._connections[key].broken:
            self._drop(key)
        if fresh := key not in self._connections:
            self._connections[key] = _Connection(self._resources, server)
        connection = self._connections[key]
        connection.users += 1
        try:
            client = await connection.client()
            if "tool" in request:
                connection.needed_until = time.monotonic() + _IDLE_SECONDS
                return _plain(await client.call_tool(request["tool"], request["arguments"]))
            if not fresh:
                await connection.list_tools(client)
            return {}
        except OAuthError as error:
            raise ToolError(_cause(error, server)) from None
        except MCPError as error:
            if error.code != types.CONNECTION_CLOSED and "session" not in str(error).lower():
                raise ToolError(f"it refused: {_cause(error, server)}") from None
            connection.broken = True
            raise ToolError(
                "the connection was lost, so the call may or may not have run."
            ) from None
        except asyncio.CancelledError:
            # It may be stuck for good. Unless it is serving others, the next call starts afresh.
            connection.broken |= connection.users == 1 and not connection.starting
            raise
        finally:
            connection.users -= 1

    def _drop(self, key: str) -> None:
        """A server can be slow to exit, and no one waits for that."""
        task = self._connections.pop(key).task
        task.cancel()
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)

    async def tidy(self) -> bool:
        configured = self._servers()
        for key, one in list(self._connections.items()):
            idle = not one.starting and time.monotonic() > one.needed_until
            if not one.users and (idle or one.broken or key not in configured):
                self._drop(key)
        return bool(self._connections or self._closing)

    async def close(self) -> None:
        await cancel([connection.task for connection in self._connections.values()])
        await asyncio.gather(*self._closing, return_exceptions=True)


def _plain(result: types.CallToolResult) -> Json:
    parts: list[str] = []
    pictures: list[Json] = []
    for part in result.content:
        match part:
            case types.TextContent(text=text):
                parts.append(text)
            case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
                parts.append(text)
            case types.ResourceLink():
                parts.append(f"{part.name}: {part.uri}")
            case (
                types.ImageContent(data=data, mime_type=kind)
                | types.EmbeddedResource(
                    resource=types.BlobResourceContents(blob=data, mime_type=str(kind))
                )
            ) if (
                kind.startswith("image/")
                and len(data) < _LARGEST_PICTURE
                and len(pictures) < _MOST_PICTURES
            ):
                pictures.append({"data": data, "type": kind})
                parts.append(f"[Picture {len(pictures)}]")
            case _:
                parts.append(f"[A part that cannot be shown: {part.type}.]")
    if not parts and result.structured_content is not None:
        parts.append(json.dumps(result.structured_content, ensure_ascii=False))
    text = "\n".join(parts)[:_LONGEST_RESULT] or "(nothing)"
    return {"text": text, "failed": bool(result.is_error), "pictures": pictures}
