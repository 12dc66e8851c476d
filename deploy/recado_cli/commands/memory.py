"""recado memory, and recado mcp"""

import asyncio
import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from recado_cli.commands import account_named, app, prepare
from recado_core.errors import SetupError
from recado_core.text.markdown import visible

memory = typer.Typer(help="Import, search and export a person's memory.", no_args_is_help=True)
app.add_typer(memory, name="memory")

Person = Annotated[
    str | None,
    typer.Option(metavar="ACCOUNT", help="Such as telegram:1001. The default is the first owner."),
]
_BAD_SHOWN = 20


class ExportFormat(StrEnum):
    MARKDOWN = "markdown"
    JSON = "json"


@memory.command("import")
def import_(file: Path, person: Person = None) -> None:
    """Read JSON Lines, a ChatGPT or Telegram export, or a folder of Markdown."""
    from recado_cli.opened_memory import opened
    from recado_memory.importing import importer
    from recado_memory.importing.entries import NotImportable

    settings = prepare("memory", quiet=True)
    account = account_named(settings, person)

    async def run() -> int:
        async with opened(settings, account) as own:
            try:
                entries, bad = importer.read(file, own.person.zone(settings), own.person.name)
            except NotImportable as error:
                raise SetupError(f"Nothing was imported from {file}: {error}.") from None
            for one in bad[:_BAD_SHOWN]:
                print(visible(f"{file}, {one.where}: {one.why}"), file=sys.stderr)
            added = 0
            if entries:
                added = await importer.store(own.memories, account, entries)
                await own.load_embedder()
                await own.memories.save_index()
            skipped = f", {len(bad):,} unreadable" if bad else ""
            print(f"{added:,} added, {len(entries) - added:,} already there{skipped}.")
            if added and not own.is_known:
                print(f"{account} has not written yet. This is theirs when they do.")
            return len(bad)

    if asyncio.run(run()):
        raise SetupError("Fix what was unreadable and import it again: nothing is added twice.")


@memory.command()
def search(
    query: Annotated[str, typer.Argument(help="Or - to read one query a line.")],
    person: Person = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="The most results.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="One line of JSON a query.")] = False,
) -> None:
    """Search with the ranking that turns use, best first."""
    from recado_cli.opened_memory import opened
    from recado_memory.recall import line_of

    settings = prepare("memory", quiet=True)
    account = account_named(settings, person)

    async def run() -> None:
        async with opened(settings, account) as own:
            if not await own.memories.is_empty():
                await own.load_embedder()
            lines = (line.decode("utf-8-sig", "replace") for line in sys.stdin.buffer)
            for one in lines if query == "-" else [query]:
                found = [hit.memory for hit in await own.memories.search(one, limit)]
                if as_json:
                    rows = [
                        {"id": m.imported_id or m.id, "text": m.wording if m.answer else m.text}
                        for m in found
                    ]
                    print(json.dumps(rows), flush=True)
                else:
                    shown = [line_of(m, one, own.person.zone(settings)) for m in found]
                    print(visible("\n".join(shown)) or "Nothing was found.", flush=True)

    asyncio.run(run())


@memory.command("export")
def export_(
    person: Person = None,
    form: Annotated[
        ExportFormat, typer.Option("--format", case_sensitive=False)
    ] = ExportFormat.MARKDOWN,
) -> None:
    """Print everything that is remembered. The JSON can be imported again."""
    from recado_cli.opened_memory import opened
    from recado_memory import export
    from recado_workers.personal_data.exporting import everything_else

    settings = prepare("memory", quiet=True)
    account = account_named(settings, person)

    async def run() -> str:
        async with opened(settings, account) as own:
            kept = await own.memories.all()
            rest = await everything_else(
                own.memories.resources, own.person.audience, own.person.accounts
            )
            if form is ExportFormat.JSON:
                return export.as_json(kept, rest)
            return export.as_markdown(
                kept, rest, own.person.zone(settings), own.person.language or "en"
            )

    sys.stdout.buffer.write(asyncio.run(run()).encode())


@app.command()
def mcp(person: Person = None) -> None:
    """Serve one person's memory to their other AI tools, over MCP on standard input and output."""
    from recado_cli.memory_server import serve

    settings = prepare("mcp", quiet=True)
    asyncio.run(serve(settings, account_named(settings, person)))
