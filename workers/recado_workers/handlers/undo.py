"""/undo, and pruning what it no longer needs."""

import asyncio
import contextlib

from recado_core import undo
from recado_core.ids import AudienceId
from recado_core.lease import LeaseTaken
from recado_core.markdown import Markdown, literal, visible
from recado_core.messages import Button
from recado_core.texts import label, text
from recado_tools import undoing
from recado_tools.snapshots.guarding import KIND, workspace_lease
from recado_tools.snapshots.shelf import Shelf
from recado_workers import hooks
from recado_workers.jobs import JobContext, handles
from recado_workers.services import Services


def _listed(lines: list[str]) -> Markdown:
    return Markdown("\n".join(literal(visible(line)) for line in lines))


@handles("command.undo")
@handles("button.undo")
async def undo_last(ctx: JobContext) -> None:
    """A button carries the fingerprint of what was shown. If that has changed, it is shown anew."""
    services, origin, pressed = ctx.desk.services, ctx.origin, ctx.job.name == "button.undo"
    rewrites = origin.message_id if pressed else None
    try:
        async with services.leases.hold(workspace_lease(origin.audience)):
            if (found := await undoing.latest(services, origin, ctx.asker)) is None:
                ctx.say("undo_nothing")
            elif pressed and ctx.job.text == found.fingerprint:
                await ctx.desk.lease.check()
                await found.carry_out(ctx.batch)
                lines = _listed(found.lines(warn=False))
                ctx.reply(text("undo_done", origin.language, lines=lines), rewrites=rewrites)
            else:
                name = "undo_button_anyway" if found.files.edited_since else "undo_button"
                button = Button(
                    label=label(name, origin.language), data=f"undo:{found.fingerprint}"
                )
                ctx.reply(
                    text("undo_preview", origin.language, lines=_listed(found.lines())),
                    buttons=[[button]],
                )
    except LeaseTaken:
        ctx.say("undo_busy")
    except OSError as error:
        ctx.say("undo_failed", reason=error.strerror)


@hooks.accounts_moved
async def drop_changes(move: hooks.AccountsMoved) -> None:
    """They name places that the account has left, where its /forget would no longer reach them."""
    for change in await undo.changes(move.services.store, move.source):
        if change.origin.account in move.accounts:
            undo.remove(move.batch, change)


@hooks.standing_task
async def prune_snapshots(services: Services) -> None:
    await asyncio.sleep(600)
    await prune(services)


async def prune(services: Services) -> None:
    for folder in list((services.settings.files_dir / "snapshots").glob("*")):
        audience = AudienceId(folder.name)
        with contextlib.suppress(LeaseTaken):  # next time, then
            async with services.leases.hold(workspace_lease(audience)):
                live = {
                    c.id for c in await undo.changes(services.store, audience) if c.kind == KIND
                }
                await asyncio.to_thread(Shelf(services.settings, audience).prune, live)
