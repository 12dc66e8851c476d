"""Run a command."""

import asyncio
import shutil
import sys

from recado_core.approvals import Question
from recado_core.people import Role
from recado_core.transcript import Mark
from recado_tools import processes, sandbox
from recado_tools.context import ToolContext
from recado_tools.paths import Reach
from recado_tools.tool import Colour, ToolError, tool

_LARGEST_FILE_BLOCKS = 4 * 2**30 // 512


async def _sandboxed(ctx: ToolContext) -> bool:
    problem = await asyncio.to_thread(sandbox.problem)
    if problem and not ctx.settings.unsandboxed_shell:
        raise ToolError(
            f"the shell is off, because {problem}. Tell the person: install bubblewrap, or set "
            "RECADO_UNSANDBOXED_SHELL=true to run commands with no sandbox."
        )
    return problem is None


async def _plan(ctx: ToolContext, command: str) -> Question:
    if "\0" in command:
        raise ToolError("a command cannot hold a NUL character.")
    title = ctx.label("ask_command" if await _sandboxed(ctx) else "ask_command_unsandboxed")
    return Question(title=title, detail=command, syntax="bash")


@tool(Colour.RED, marks=[Mark.PRIVATE], role=Role.OWNER, changes_files=True, plan=_plan)
async def run_command(ctx: ToolContext, command: str) -> str:
    """Run a shell command in the workspace, in a sandbox with no network."""
    reach, settings = Reach.of(ctx), ctx.settings
    env = sandbox.environment(reach.workspace)
    limits = f"ulimit -c 0 && ulimit -f {_LARGEST_FILE_BLOCKS}"
    if sys.platform == "linux":  # macOS refuses to limit memory
        limits += f" && ulimit -d {settings.command_memory_mb * 1024}"
    shell = shutil.which("bash", path=env["PATH"]) or "/bin/sh"
    arguments = ["/bin/sh", "-c", f'{limits} && exec "$0" -c "$1"', shell, command]
    if await _sandboxed(ctx):
        arguments = [*sandbox.wrap(reach), *arguments]
    finished = await processes.run(
        arguments, cwd=reach.workspace, env=env, seconds=settings.command_timeout_seconds
    )
    if finished.status is None:
        return f"{finished.output}\n[ended because {finished.ended_because}]"
    return f"{finished.output}\n[exit status {finished.status}]".lstrip("\n")
