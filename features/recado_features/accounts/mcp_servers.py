"""/connect mcp: an owner signs in to an MCP server."""

from urllib.parse import quote

from recado_core.oversight import audit
from recado_core.text.markdown import Markdown
from recado_features.accounts.adding import await_more
from recado_tools.mcp.config import Config
from recado_tools.tool import ToolError
from recado_workers.runtime.jobs import JobContext


async def begin(ctx: JobContext, name: str) -> None:
    if not ctx.asker.is_owner:
        return ctx.say("owners_only")
    servers = {one.name: one for one in ctx.resources.get(Config).servers() if one.may_sign_in}
    if name not in servers:
        return ctx.say("connect_mcp_which", names=", ".join(servers) or "—")
    from recado_tools.mcp import sign_in  # late: it imports the SDK

    try:
        url = await sign_in.begin(ctx.resources, servers[name], ctx.origin.person)
    except ToolError as error:
        return ctx.say("connect_mcp_failed", why=error)
    await_more(ctx, "")
    ctx.say("connect_mcp", name=name, url=Markdown(quote(url, safe="%/:?#@!$&'*+,;=~")))


async def finish(ctx: JobContext, reached: str) -> None:
    if not ctx.asker.is_owner:
        return ctx.say("owners_only")
    from recado_tools.mcp import sign_in

    try:
        names = ", ".join(await sign_in.finish(ctx.resources, reached, ctx.origin.person))
    except ToolError as error:
        return ctx.say("connect_mcp_failed", why=error)
    audit.note(ctx.batch, ctx.origin, "settings", "MCP server signed in to", names)
    ctx.say("connected_mcp", name=names)
