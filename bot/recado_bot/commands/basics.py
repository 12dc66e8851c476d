"""/start, /help, /stop and /status"""

import itertools
from datetime import datetime

from recado_bot.commands import Request, every_command, handles, status_lines
from recado_core.feature import features
from recado_core.handlers import Command
from recado_core.identity.ids import audience_of
from recado_core.mailbox import activity, inbox
from recado_core.oversight import approvals, damage, health
from recado_core.people import Role
from recado_core.storage import backups
from recado_core.text.catalogue import dated, label, text
from recado_core.text.markdown import Markdown

# The headings of /help, each for the commands whose order is below its number.
_GROUPS = {"chat": 100, "daily": 600, "settings": 800, "household": 900}


@handles(Command("start", Role.GUEST, order=990))
async def start(request: Request) -> None:
    welcome = text("welcome", request.origin.language, name=request.origin.name)
    request.reply(welcome + _about_the_prefix(request))


@handles(Command("help", Role.GUEST, order=900))
async def help_(request: Request) -> None:
    """Short by default. `/help all` describes every command."""
    language = request.origin.language
    theirs = [
        command
        for command in every_command().values()
        if command.is_for(request.asker.role) and not (command.private_only and request.in_group)
    ]
    if request.text.strip():
        lines = [f"/{one.name} — {text(f'command_{one.name}', language)}" for one in theirs]
        return request.reply("\n".join(lines) + _about_the_prefix(request))
    lines = [
        f"**{text(f'help_{group}', language)}** " + " ".join(f"/{one.name}" for one in members)
        for group, members in itertools.groupby(theirs, _group_of)
        if group
    ]
    listing = text("help", language, commands=Markdown("\n".join(lines)))
    request.reply(listing + _about_the_prefix(request))


def _group_of(command: Command) -> str | None:
    return next((name for name, below in _GROUPS.items() if command.order < below), None)


def _about_the_prefix(request: Request) -> str:
    on_matrix = request.origin.chat.platform == "matrix"
    return f"\n\n{text('help_matrix', request.origin.language)}" if on_matrix else ""


@handles(Command("stop", Role.GUEST, order=20))
async def stop(request: Request) -> None:
    """The worker says "Stopped" once it is true."""
    origin = request.origin
    whose = None if request.asker.is_owner else origin.person
    queued = any(
        isinstance(item, inbox.Said) and whose in (None, item.origin.person)
        for item in await inbox.peek(request.store, origin.conversation)
    )
    working = any(whose in (None, job.origin.person) for job, _ in await _long_jobs(request))
    if not (await activity.stop(request.batch, origin.audience, whose) or queued or working):
        request.say("nothing_to_stop")


async def _long_jobs(request: Request) -> list[tuple[inbox.Job, str]]:
    """Work that is no turn, with the text that names it. Its job stays in its inbox until it ends."""
    shown = {job.name: job.shown_as for feature in features() for job in feature.jobs}
    return [
        (item, shown_as)
        for conversation in await inbox.with_work(request.store)
        if audience_of(conversation) == request.origin.audience
        for item in await inbox.peek(request.store, conversation)
        if isinstance(item, inbox.Job) and (shown_as := shown.get(item.name))
    ]


@handles(Command("status", Role.GUEST, order=30))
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
    for _, shown_as in await _long_jobs(request):
        lines.append(text("status_running", language, request=label(shown_as, language)))
    if queued := await inbox.length(store, origin.conversation):
        lines.append(text("status_queued", language, count=queued))
    lines = lines or [text("status_idle", language)]
    role = label(f"role_{request.asker.role}", language)
    lines.append(text("status_you", language, account=origin.account, role=role))
    if origin.chat.private:
        lines += [line for more in status_lines for line in await more(request)]
    if request.asker.is_owner and origin.chat.private:
        lines += await _about_the_server(request)
    request.reply("\n".join(lines))


async def _about_the_server(request: Request) -> list[Markdown]:
    settings, language = request.settings, request.origin.language
    found, damaged = await health.check(request.store, settings), await damage.noted(request.store)
    lines = [Markdown(f"⚠️ {damage.in_words(settings, language)}")] if damaged else []
    for part, problem in (found.problems | found.warnings).items():
        if part != damage.RECORDS:
            lines.append(text("status_problem", language, component=part, detail=problem))
    for latest in backups.listed(settings)[:1]:
        moment = datetime.fromtimestamp(latest.at, request.asker.person.zone(settings))
        lines.append(text("status_backup", language, day=dated("pattern_moment", language, moment)))
    return lines
