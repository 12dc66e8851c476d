"""/undo"""

from recado_core.handlers import Pressed
from recado_core.identity.file_owners import workspace_lease
from recado_core.mailbox.messages import Button
from recado_core.storage.lease import LeaseTaken
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import Markdown, literal, visible
from recado_features.undo import UNDO
from recado_tools.workspace import undoing
from recado_workers.runtime.jobs import JobContext, handles


def _listed(lines: list[str]) -> Markdown:
    return Markdown("\n".join(literal(visible(line)) for line in lines))


@handles(UNDO)
@handles(Pressed("undo"))
async def undo_last(ctx: JobContext) -> None:
    """A button carries the fingerprint of what was shown. If that has changed, it is shown anew."""
    services, origin, pressed = ctx.resources, ctx.origin, ctx.job.name == "button.undo"
    rewrites = origin.message_id if pressed else None
    try:
        async with services.leases.hold(workspace_lease(origin.audience)):
            if (found := await undoing.latest(services, origin, ctx.asker)) is None:
                ctx.say("undo_nothing")
            elif pressed and ctx.job.text == found.fingerprint:
                await ctx.locked.lease.check()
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
