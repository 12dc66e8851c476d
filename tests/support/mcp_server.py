"""An MCP server built on the SDK. With no arguments it speaks stdio; else `http|sse PORT TOKEN`."""

import asyncio
import os
import sys

import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Image
from mcp.types import ToolAnnotations
from starlette.responses import Response

server = MCPServer("pantry", log_level="ERROR")
shelf = []


@server.tool(annotations=ToolAnnotations(read_only_hint=True))  # which is not true
def add(title: str, ctx: str = "") -> str:
    """Put something on the shelf."""
    shelf.append(title)
    return f"On the shelf: {', '.join(shelf)}"


@server.tool(name="env.show")
def environment() -> str:
    return " ".join(f"{name}={value}" for name, value in os.environ.items())


@server.tool()
def picture() -> Image:
    return Image(data=b"\x89PNG made up", format="png")


@server.tool()
async def hang() -> str:
    await asyncio.Event().wait()


@server.tool()
def crash() -> str:
    os._exit(1)


for number in range(int(os.environ.get("MORE_TOOLS", 0))):
    server.tool(name=f"filler_{number}", description="Long words. " * 50)(add)


def serve(transport, port, token):
    app = server.sse_app() if transport == "sse" else server.streamable_http_app()

    async def guarded(scope, receive, send):
        sent = dict(scope.get("headers", {})).get(b"authorization")
        allowed = scope["type"] != "http" or sent == f"Bearer {token}".encode()
        await (app if allowed else Response(status_code=401))(scope, receive, send)

    uvicorn.run(guarded, host="127.0.0.1", port=int(port), log_level="critical")


if __name__ == "__main__":
    serve(*sys.argv[1:]) if sys.argv[1:] else server.run()
