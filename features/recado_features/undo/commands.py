"""/undo"""

from recado_core.identity.file_owners import workspace_lease
from recado_core.identity.ids import MessageId
from recado_core.mailbox.taps import Tap
from recado_core.oversight.undo import UndoTap
from recado_core.storage.lease import LeaseTaken
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import Markdown, literal, visible
from recado_features.undo import UNDO
from recado_tools.workspace import undoing
from recado_workers.runtime.jobs import JobContext, handles


def _listed(lines: list[str]) -> Markdown:
    return Markdown("\n".join(literal(visible(line)) for line in lines))


@handles(UNDO)
async def offer_the_last(ctx: JobContext) -> None:
    await _undo(ctx, None, "")


class EarlierTap(Tap, kind="undo_earlier"):
    request: str


@handles(UndoTap)
async def press(ctx: JobContext, tap: UndoTap) -> None:
    await _undo(ctx, tap.request or None, tap.fingerprint)


@handles(EarlierTap)
async def offer_an_earlier(ctx: JobContext, tap: EarlierTap) -> None:
    found = await undoing.latest(ctx.resources, ctx.origin, ctx.asker, tap.request)
    _offer(ctx, found, rewrites=ctx.origin.message_id)


async def _undo(ctx: JobContext, request: str | None, fingerprint: str) -> None:
    """Undo what was shown. If that has changed since, show it anew."""
    origin = ctx.origin
    try:
        async with ctx.resources.leases.hold(workspace_lease(origin.audience)):
            found = await undoing.latest(ctx.resources, origin, ctx.asker, request)
            if found and request not in (None, found.request):
                found = None
            if found is None or found.fingerprint != fingerprint:
                return _offer(ctx, found)
            await ctx.locked.lease.check()
            await found.carry_out(ctx.batch)
            lines = _listed(found.lines(warn=False))
            ctx.reply(text("undo_done", origin.language, lines=lines), rewrites=origin.message_id)
    except LeaseTaken:
        ctx.say("undo_busy")
    except OSError as error:
        ctx.say("undo_failed", reason=error)


def _offer(
    ctx: JobContext, found: undoing.Undoing | None, rewrites: MessageId | None = None
) -> None:
    if found is None:
        return ctx.say("undo_nothing")
    language = ctx.origin.language
    name = "undo_button_anyway" if found.files.edited_since else "undo_button"
    row = [
        UndoTap(fingerprint=found.fingerprint, request=found.request).button(label(name, language))
    ]
    if found.earlier:
        row.append(EarlierTap(request=found.earlier).button(label("undo_button_earlier", language)))
    asked = found.changes[0].origin
    key = "undo_preview" if asked.account in ctx.asker.person.accounts else "undo_preview_of"
    preview = text(key, language, name=asked.name, lines=_listed(found.lines()))
    ctx.reply(preview, buttons=[row], rewrites=rewrites)
