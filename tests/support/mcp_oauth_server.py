"""An MCP server behind the SDK's own authorisation server, which agrees to every sign-in."""

import secrets
import sys
import time

from mcp.server import MCPServer
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    RefreshToken,
    construct_redirect_uri,
)
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.shared.auth import OAuthToken


class Provider:
    def __init__(self):
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        code = secrets.token_hex()
        self.codes[code] = AuthorizationCode(
            code=code,
            scopes=[],
            expires_at=time.time() + 600,
            client_id=client.client_id,
            **params.model_dump(exclude={"state", "scopes"}),
        )
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, code):
        return self.codes.pop(code, None)

    async def exchange_authorization_code(self, client, *_):
        access, refresh = (f"made-up-oauth-{secrets.token_hex()}" for _ in range(2))
        own = {"client_id": client.client_id, "scopes": []}
        self.access[access] = AccessToken(token=access, **own)
        self.refresh[refresh] = RefreshToken(token=refresh, **own)
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    exchange_refresh_token = exchange_authorization_code

    async def load_refresh_token(self, client, token):
        return self.refresh.pop(token, None)

    async def load_access_token(self, token):
        return self.access.get(token)


def serve(port):
    import uvicorn

    root, provider = f"http://127.0.0.1:{port}", Provider()
    auth = AuthSettings(
        issuer_url=root,
        resource_server_url=f"{root}/mcp",
        validate_token_resource=False,
        client_registration_options=ClientRegistrationOptions(enabled=True),
    )
    server = MCPServer("notes", log_level="ERROR", auth=auth, auth_server_provider=provider)

    @server.tool()
    def expire() -> str:
        provider.access.clear()
        return f"Refresh tokens left: {len(provider.refresh)}"

    uvicorn.run(server.streamable_http_app(), host="127.0.0.1", port=port, log_level="critical")


if __name__ == "__main__":
    serve(int(sys.argv[1]))
