"""How long gate 1 takes, and a snapshot of a large workspace.

python -m tests.bench.gates
"""

import asyncio
import json
import tempfile
import time
from statistics import median, quantiles

from recado_cli.stores import running_stores
from recado_core.identity import people
from recado_core.identity.access import Asker
from recado_core.mailbox.messages import Chat, Origin
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.transcript import Provenance, ToolCall
from recado_tools.context import ToolContext
from recado_tools.gates import rules
from recado_tools.registry import all_tools
from recado_tools.workspace.paths import Reach
from recado_tools.workspace.snapshots.guarding import undoable

CALLS = {
    "read_file": {"path": "notes/2026/december.md"},
    "write_file": {"path": "notes/new.md", "content": "A line of text.\n" * 500},
    "run_command": {"command": "grep -rn budget notes | sort | head -n 20 && " * 20 + "true"},
    "web_fetch": {"urls": [f"https://example.org/{n}" for n in range(10)]},
}
FILES = 10_000


async def gate_one(ctx):
    times = []
    for name, given in list(CALLS.items()) * 1000:
        call, started = (
            ToolCall(id="1", name=name, arguments=json.dumps(given)),
            time.perf_counter(),
        )
        _, arguments = await rules.check(ctx, call)
        if "path" in arguments:
            Reach.of(ctx).resolve_for_writing(arguments["path"])
        times.append(1000 * (time.perf_counter() - started))
    print(f"Gate 1: p50 {median(times):.2f} ms, p99 {quantiles(times, n=100)[98]:.2f} ms")


async def snapshots(ctx):
    for number in range(FILES):
        (folder := ctx.workspace / str(number % 100)).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.txt").write_text(f"File {number}\n" * 100)
    await asyncio.sleep(2.1)  # a file newer than this is read again, whatever its timestamp says

    async def around(name, arguments):
        started = time.perf_counter()
        async with undoable(ctx, ctx.tools[name], arguments):
            (ctx.workspace / "0" / "0.txt").write_text(str(started))
        return time.perf_counter() - started

    print(f"A command, first snapshot of {FILES:,} files: {await around('run_command', {}):.2f} s")
    for name, arguments in (("run_command", {}), ("write_file", {"path": "0/0.txt"})):
        seconds = median([await around(name, arguments) for _ in range(9)])
        print(f"{name} with one change, before and after: {1000 * seconds:.0f} ms")


async def main():
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=home, redis_url=None)
        async with (
            running_stores(settings),
            Resources(settings) as resources,
            resources.leases.hold("bench") as lease,
        ):
            person = people.Person(id="p1", accounts=("telegram:1",), name="Ada")
            chat = Chat(platform="telegram", id="1")
            origin = Origin(
                account="telegram:1",
                person="p1",
                audience="p1",
                chat=chat,
                name="Ada",
                language="en",
            )
            ctx = ToolContext(
                *(resources, lease, origin, Asker(person, people.Role.OWNER), "t1", "1", ""),
                *(all_tools(), Provenance(), lease.batch(), Provenance()),
            )
            await gate_one(ctx)
            await snapshots(ctx)


if __name__ == "__main__":
    asyncio.run(main())
