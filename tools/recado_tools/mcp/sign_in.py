"""Signing in to an MCP server with OAuth, by the SDK's flow. Its tokens are stored sealed.

The owner's browser is seldom on our machine. So it is sent to a loopback address where nothing
listens, and the owner pastes that address, with its code, into the chat.
"""

import httpx2
from mcp.client.oauth import (
    OAuthApp,
    OAuthError,
    RegisteredClient,
    ServerSettings,
    StoreKey,
    UserAuth,
)

from recado_core.process.resources import Resources
from recado_core.storage import sealing
from recado_core.storage.store import Conflict
from recado_core.text.markdown import shorten
from recado_tools.mcp import listings
from recado_tools.mcp.config import CALLBACK, Config, McpServer
from recado_tools.tool import ToolError

_USER = "owners"  # a server is the installation's, like the file that names it


class _Tokens:
    """The SDK's `OAuthStore`."""

    def __init__(self, resources: Resources) -> None:
        self._settings = resources.settings
        self._store = resources.store

    async def get(self, key: StoreKey, /) -> str | None:
        return self._opened(await self._store.redis.get(f"mcp:oauth:{key}"))

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        name, batch = f"mcp:oauth:{key}", self._store.batch()
        if self._opened(sealed := await self._store.redis.get(name)) != expected:
            return False
        batch.require("GET", name, equals=sealed)
        if value is None:
            batch.add("DEL", name)
        else:
            batch.add(
                "SET", name, sealing.seal(self._settings, value), *(("EX", ttl) if ttl else ())
            )
        try:
            await batch.commit()
        except Conflict:
            return False
        return True

    def _opened(self, sealed: str | None) -> str | None:
        try:
            return sealing.unseal(self._settings, sealed) if sealed else None
        except sealing.KeyLost:
            return None  # so the owner is asked to sign in again


def _app(resources: Resources) -> OAuthApp:
    servers = resources.get(Config).servers()
    return OAuthApp(
        "Recado",
        store=_Tokens(resources),
        redirect_uri=f"{CALLBACK}/{{issuer_hash}}",
        server_settings={one.url: _settings(one) for one in servers if one.url},
        http_client_factory=lambda: httpx2.AsyncClient(trust_env=False),
    )


def _settings(server: McpServer) -> ServerSettings:
    own = server.recado.oauth
    client = RegisteredClient(**own.model_dump()) if own else None
    return ServerSettings(client=client, scopes=server.recado.scopes)


def auth(resources: Resources, server: McpServer) -> UserAuth:
    """Give a server's authentication. Until someone has signed in, it sends no token."""
    return _app(resources).auth(str(server.url), user_id=_USER)


async def begin(resources: Resources, server: McpServer, person: str) -> str:
    """The address to open. Only that person can finish. Raises `ToolError`."""
    try:
        return (await auth(resources, server).start_authorization(session_id=person)).url
    except OAuthError as error:
        raise ToolError(shorten(resources.redact(str(error)), 300)) from None


async def finish(resources: Resources, reached: str, person: str) -> list[str]:
    """Finish a sign-in.

    Returns the names of the servers that are now signed in to. Raises `ToolError`.
    """
    try:
        done = await _app(resources).finish_authorization(reached, user_id=_USER, session_id=person)
    except OAuthError as error:
        raise ToolError(shorten(resources.redact(str(error)), 300)) from None
    servers = [one for one in resources.get(Config).servers() if one.url == done.server_url]
    for server in servers:
        await listings.ask_again(resources.store, server)
    return [server.name for server in servers]
