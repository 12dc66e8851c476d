"""Each MCP server is a family of tools."""

import base64
import hashlib
import mimetypes
import re
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict

from recado_core.errors import Unreadable
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.process.resources import Resources
from recado_core.text.catalogue import label
from recado_core.text.markdown import shorten
from recado_tools import hosting, outgoing, seeing, sentences
from recado_tools.context import ToolContext
from recado_tools.mcp import listings
from recado_tools.mcp.config import Config, McpServer
from recado_tools.mcp.listings import ListedTool, ToolListing
from recado_tools.registry import tool_source
from recado_tools.tool import Asking, Colour, InDoubt, Tool, ToolError

_IN_ONE_FAMILY = 40  # providers take 128 tools in a call, or fewer
_LONGEST_NAME = 64


class _Arguments(BaseModel):
    """The server checks them, against its own schema."""

    model_config = ConfigDict(extra="allow")


@dataclass(frozen=True)
class _McpTool(Tool):
    parameters: dict[str, Any] = field(default_factory=dict)

    @property
    def schema(self) -> dict[str, Any]:
        parameters = {"type": "object", "properties": {}} | self.parameters
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


class _Built:
    """The tools, until the file or a listing changes."""

    def __init__(self, _: Resources) -> None:
        self.made_from: object = None
        self.tools: list[Tool] = []

    async def close(self) -> None:
        """Do nothing: nothing is held open."""


@tool_source
async def mcp_tools(resources: Resources) -> list[Tool]:
    if not (servers := resources.get(Config).servers()):
        return []
    built, stored = resources.get(_Built), await listings.stored(resources.store, servers)
    if built.made_from != (servers, stored):
        built.made_from, built.tools = (servers, stored), []
        for server, listing in zip(servers, stored, strict=True):
            built.tools += _tools_of(server, ToolListing.load(listing)) if listing else []
    return built.tools


def _name(*parts: str) -> str:
    """Make a name that providers accept.

    If it had to change, a digest keeps it apart from its like.
    """
    given = "__".join(parts)
    safe = re.sub(r"[^A-Za-z0-9_-]", "_", given)
    if safe == given and len(safe) <= _LONGEST_NAME:
        return safe
    return f"{safe[: _LONGEST_NAME - 7]}_{hashlib.sha256(given.encode()).hexdigest()[:6]}"


def _tools_of(server: McpServer, listing: ToolListing) -> list[Tool]:
    listed = [one for one in listing.tools if server.recado.tools.get(one.name) != "off"]
    tools = []
    for number, start in enumerate(range(0, len(listed), _IN_ONE_FAMILY), 1):
        some = listed[start : start + _IN_ONE_FAMILY]
        family = _name(f"mcp_{server.name}" + (f"_{number}" if start else ""))
        # Of the server's own words, only names reach the system prompt.
        names = ", ".join(_name(one.name) for one in some)
        about = shorten(f"{server.description} ({names})" if server.description else names, 250)
        tools += [_tool(server, one, family, about) for one in some]
    return tools


def _tool(server: McpServer, listed: ListedTool, family: str, about: str) -> Tool:
    action = shorten(re.sub(r"[_.-]+|(?<=[a-z])(?=[A-Z])", " ", listed.name).lower(), 80)

    async def plan(ctx: ToolContext, /, **arguments: Any) -> Question:
        required = listed.parameters.get("required")
        names = required if isinstance(required, list) else []
        if missing := [str(name) for name in names if str(name) not in arguments]:
            raise ToolError(f"these arguments are missing: {', '.join(missing)}.")
        title = ctx.label("ask_mcp", tool=action, server=server.name)
        return Question(title=title, detail=sentences.in_full(arguments))

    def describe(language: str, /, **_: Any) -> str:
        return label("mcp_call", language, action=action, server=server.name)

    async def run(ctx: ToolContext, /, **arguments: Any) -> str:
        return await _call(ctx, server, listed.name, arguments)

    return _McpTool(
        name=_name(f"mcp_{server.name}", listed.name),
        description=listed.description,
        function=run,
        arguments=_Arguments,
        parameters=listed.parameters,
        colour=Colour(server.recado.tools.get(listed.name, server.recado.colour)),
        safe_to_repeat=False,
        marks=server.recado.marks,
        role=Role.OWNER,
        changes_files=False,
        family=family,
        about=about,
        asking=Asking(plan=plan, describe=describe),
    )


async def _call(ctx: ToolContext, server: McpServer, tool: str, arguments: dict[str, Any]) -> str:
    request = {"server": server.key, "tool": tool, "arguments": arguments}
    seconds, who = ctx.settings.mcp_timeout_seconds, f"the MCP server {server.name}"
    try:
        result = await hosting.ask(ctx.store, listings.HOST, request, seconds)
    except TimeoutError:
        raise InDoubt(f"{who} did not answer in {seconds:g} s. The call may have run.") from None
    except hosting.HostLost:
        raise InDoubt(f"the connection to {who} was lost. The call may have run.") from None
    except ToolError as error:
        raise ToolError(f"{who}: {error}") from None
    if result["failed"]:
        raise ToolError(result["text"])
    notes = []
    for number, picture in enumerate(result["pictures"], 1):
        content = base64.b64decode(picture["data"])
        try:
            await seeing.show(ctx, content)
        except Unreadable as error:
            notes.append(f"[Picture {number} cannot be shown to you: {error}.]")
        if number == 1 and server.recado.send_pictures:
            suffix = mimetypes.guess_extension(picture["type"]) or ""
            await outgoing.send(ctx, f"picture{suffix}", content)
            notes.append("[Picture 1 was sent to the chat.]")
    return "\n".join([result["text"], *notes])
