"""recado undo"""

import asyncio
import sys
from typing import Annotated

import typer

from recado_cli.commands import account_named, app, prepare
from recado_cli.stores import running_stores
from recado_core.errors import SetupError
from recado_core.identity import people
from recado_core.identity.access import Asker
from recado_core.identity.ids import AccountId
from recado_core.mailbox.messages import Chat, Origin
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.text.markdown import visible


@app.command()
def undo(
    person: Annotated[
        str | None, typer.Option(help="An account. The default is the first owner.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="With --yes, overwrite later edits too.")
    ] = False,
) -> None:
    """Show what the last request changed, and take it back."""
    settings = prepare("undo", quiet=True)
    account = account_named(settings, person)
    asyncio.run(_undo(settings, account, yes, force))


async def _undo(settings: Settings, account: AccountId, yes: bool, force: bool) -> None:
    from recado_core.identity.file_owners import workspace_lease
    from recado_tools.workspace import undoing
    from recado_tools.workspace.snapshots.guarding import KIND

    async with running_stores(settings) as store, Resources(settings) as resources:
        if (person := await people.by_account(store, account)) is None:
            raise SetupError(f"{account} has never written to Recado, so there is nothing to undo.")
        origin = Origin(
            account=account,
            person=person.id,
            audience=person.audience,
            chat=Chat(platform="terminal", id="owner"),
            name=person.name,
            language=person.language or "en",
        )
        asker = Asker(person, people.Role.OWNER)
        if (shown := await undoing.latest(resources, origin, asker)) is None:
            return print("There is nothing to undo.")
        print(visible("\n".join(shown.lines())))
        if yes and shown.files.edited_since and not force:
            raise SetupError("Nothing was undone. Add --force to overwrite the later edits.")
        if not yes and not sys.stdin.isatty():
            raise SetupError("Nothing was undone. Add --yes to undo this.")
        if not yes and not await asyncio.to_thread(typer.confirm, "Undo this?"):
            return
        async with resources.leases.hold(workspace_lease(origin.audience), wait=True) as lease:
            found = await undoing.latest(resources, origin, asker)
            if found is None or found.fingerprint != shown.fingerprint:
                raise SetupError(
                    "Something changed meanwhile, so nothing was undone. Run it again."
                )
            batch = lease.batch()
            try:
                await found.carry_out(batch)
            except OSError as error:
                raise SetupError(f"Could not undo all of it: {error}") from None
            await batch.commit()
        queued = any(change.kind != KIND for change in found.changes)
        print(
            "Undone. What is not a file follows as soon as a worker runs." if queued else "Undone."
        )
