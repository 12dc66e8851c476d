"""Run a command."""

import asyncio
import contextlib
import shutil
import sys

from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.transcript import Mark, Provenance
from recado_tools.context import ToolContext
from recado_tools.outcomes import Failed
from recado_tools.shell import processes, sandbox
from recado_tools.shell.ruinous import ruinous
from recado_tools.tool import Asking, Colour, ToolError, Traffic, tool
from recado_tools.web.proxy import Proxy, proxy_url
from recado_tools.workspace.paths import Reach

_LARGEST_FILE_BLOCKS = 4 * 2**30 // 512


async def _sandboxed(ctx: ToolContext) -> bool:
    problem = await asyncio.to_thread(sandbox.problem)
    if problem and not ctx.settings.unsandboxed_shell:
        raise ToolError(
            f"the shell is off, because {problem}. Tell the person: install bubblewrap, or set "
            "RECADO_UNSANDBOXED_SHELL=true to run commands with no sandbox."
        )
    return problem is None


async def _plan(ctx: ToolContext, command: str, network: bool = False) -> Question:
    if "\0" in command:
        raise ToolError("a command cannot hold a NUL character.")
    if reason := ruinous(command):
        raise ToolError(f"that command is never run, because it {reason}.")
    ask = "ask_command_network" if network else "ask_command"
    title = ctx.label(ask if (sandboxed := await _sandboxed(ctx)) else "ask_command_unsandboxed")
    offline = sandboxed and not network
    return Question(
        title=title, detail=command, syntax="bash", can_allow=offline, allows="commands"
    )


def _has_network(command: str, network: bool = False) -> bool:
    return network or sandbox.problem() is not None  # only the sandbox can take it away


@tool(
    Colour.RED,
    marks=[Mark.PRIVATE],
    role=Role.OWNER,
    changes_files=True,
    traffic=Traffic(outward_if=_has_network),
    asking=Asking(plan=_plan, when_red=lambda settings: settings.approve_commands),
)
async def run_command(ctx: ToolContext, command: str, network: bool = False) -> str | Failed:
    """Run a shell command in the workspace, in a sandbox. `network` gives it HTTP(S)."""
    reach, settings = Reach.of(ctx), ctx.settings
    env = sandbox.environment(reach.workspace)
    limits = f"ulimit -c 0 && ulimit -f {_LARGEST_FILE_BLOCKS}"
    if sys.platform == "linux":  # macOS refuses to limit memory
        limits += f" && ulimit -d {settings.command_memory_mb * 1024}"
    shell = shutil.which("bash", path=env["PATH"]) or "/bin/sh"
    arguments = ["/bin/sh", "-c", f'{limits} && exec "$0" -c "$1"', shell, command]
    sandboxed = await _sandboxed(ctx)
    if _has_network(command, network) or reach.holds_foreign() or ctx.foreign_files:
        ctx.learned |= Provenance(marks=frozenset({Mark.UNTRUSTED}))
    async with contextlib.AsyncExitStack() as stack:
        socket = None
        if network and sandboxed:
            socket = await stack.enter_async_context(ctx.resources.get(Proxy).unix_socket())
            env |= sandbox.proxy_environment(sandbox.BRIDGE_URL)
        elif network:
            env |= sandbox.proxy_environment(await proxy_url(ctx.resources))
        if sandboxed:
            arguments = [*await asyncio.to_thread(sandbox.wrap, reach, socket), *arguments]
        links = await asyncio.to_thread(reach.protected_links)
        try:
            finished = await processes.run(
                arguments,
                cwd=reach.workspace,
                env=env,
                seconds=settings.command_timeout_seconds,
                redact=ctx.resources.redact,
            )
        finally:
            put_back = sandbox.restore_links(links)
    if put_back:
        raise ToolError(
            f"the command changed {', '.join(put_back)}, which is protected, and is back as it was."
        )
    if finished.status is None:
        return Failed(f"{finished.output}\n[ended because {finished.ended_because}]")
    result = f"{finished.output}\n[exit status {finished.status}]".lstrip("\n")
    return Failed(result) if finished.status else result
