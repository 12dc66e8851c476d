"""/start, /help, /stop and /status"""

from recado_bot.commands import Request, handles
from recado_core import activity, approvals, health, inbox
from recado_core.ids import background_conversation
from recado_core.markdown import Markdown
from recado_core.schedules.digests import digest_id
from recado_core.texts import commands, label, text


@handles("command.start")
async def start(request: Request) -> None:
    welcome = text("welcome", request.origin.language, name=request.origin.name)
    request.reply(welcome + _about_the_prefix(request))


@handles("command.help")
async def help_(request: Request) -> None:
    lines = [
        f"/{name} — {text(f'command_{name}', request.origin.language)}"
        for name in commands(owner=request.asker.is_owner, private=not request.in_group)
    ]
    listing = text("help", request.origin.language, commands=Markdown("\n".join(lines)))
    request.reply(listing + _about_the_prefix(request))


def _about_the_prefix(request: Request) -> str:
    on_matrix = request.origin.chat.platform == "matrix"
    return f"\n\n{text('help_matrix', request.origin.language)}" if on_matrix else ""


@handles("command.stop")
async def stop(request: Request) -> None:
    """The worker says "Stopped" once it is true."""
    origin = request.origin
    whose = None if request.asker.is_owner else origin.person
    queued = any(
        isinstance(item, inbox.Said) and whose in (None, item.origin.person)
        for item in await inbox.peek(request.store, origin.conversation)
    )
    digest = any(whose in (None, job.origin.person) for job in await _digests_under_way(request))
    if not (await activity.stop(request.batch, origin.audience, whose) or queued or digest):
        request.say("nothing_to_stop")


async def _digests_under_way(request: Request) -> list[inbox.Job]:
    """A digest is no turn. Its job stays in its inbox until it is sent."""
    audience = request.origin.audience
    items = await inbox.peek(request.store, background_conversation(audience, digest_id(audience)))
    return [item for item in items if isinstance(item, inbox.Job)]


@handles("command.status")
async def status(request: Request) -> None:
    origin, store, language = request.origin, request.store, request.origin.language
    asking = {one.turn: one.summary for one in await approvals.pending(store, origin.audience)}
    lines = [
        text(
            "status_waiting" if turn.waiting_for else "status_running",
            language,
            request=asking.get(turn.id, turn.request),
        )
        for turn in await activity.open_turns(store, origin.audience)
    ]
    if await _digests_under_way(request):
        lines.append(text("status_running", language, request=label("digest_name", language)))
    if queued := await inbox.length(store, origin.conversation):
        lines.append(text("status_queued", language, count=queued))
    lines = lines or [text("status_idle", language)]
    role = label(f"role_{request.asker.role}", language)
    lines.append(text("status_you", language, account=origin.account, role=role))
    if request.asker.is_owner and origin.chat.private:
        found = await health.check(store, request.settings)
        for part, problem in (found.problems | found.warnings).items():
            lines.append(text("status_problem", language, component=part, detail=problem))
    request.reply("\n".join(lines))
