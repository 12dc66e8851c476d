"""One person's memory, opened from the command line."""

import contextlib
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from recado_cli.stores import running_stores
from recado_core.identity import people
from recado_core.identity.ids import AccountId
from recado_core.identity.people import Person
from recado_core.mailbox.messages import Sender
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_memory.embedder import Embedder
from recado_memory.errors import RecallDown
from recado_memory.memories import Memories
from recado_memory.vectors.indexer import Indexer

_LINES_EVERY = 2000  # where there is no terminal to draw a bar on


@dataclass(frozen=True)
class OpenedMemory:
    account: AccountId
    person: Person
    is_known: bool  # if not, what is stored waits for the account's first message
    memories: Memories

    async def load_embedder(self) -> None:
        """Load the embedder and index whatever lacks a vector, so that a search sees everything."""
        resources = self.memories.resources
        try:
            await resources.get(Embedder).load()
            for shelf in {*await resources.get(Indexer).behind()} & {*self.memories.shelves}:
                with progress_bar("Indexing") as progress:
                    await resources.get(Indexer).catch_up(shelf, progress=progress)
        except RecallDown as error:
            print(f"Going on by full text alone: {error}.", file=sys.stderr)


@contextlib.asynccontextmanager
async def opened(settings: Settings, account: AccountId) -> AsyncIterator[OpenedMemory]:
    async with running_stores(settings), Resources(settings) as resources:
        yield await look_up(resources, account)


async def look_up(resources: Resources, account: AccountId) -> OpenedMemory:
    known = await people.by_account(resources.store, account)
    person = known or people.newcomer(Sender(account=account, name="Me"))
    return OpenedMemory(account, person, known is not None, Memories.of_person(resources, person))


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)

        def update(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if not console.is_terminal and done % _LINES_EVERY == 0:
                print(f"{title}: {done:,} of {total:,}", file=sys.stderr)

        yield update
