"""Where an event goes: to a command here, to a worker, or nowhere."""

import difflib
from dataclasses import dataclass, replace

from recado_bot import link_codes, manners, strangers
from recado_bot.adapters.base import Event
from recado_bot.admission import admit, app_language
from recado_bot.commands import Command, Request, load_handlers
from recado_bot.limits import within_limits
from recado_core import downloads, groups, inbox, texts
from recado_core.messages import Incoming, Moved, Press
from recado_core.settings import Settings
from recado_core.store import Batch


@dataclass(frozen=True)
class Outcome:
    notice: str | None = None  # for whoever pressed a button
    queued: bool = False  # for the model


async def route(batch: Batch, settings: Settings, event: Event) -> Outcome:
    """Add to `batch` all that follows from `event`."""
    if isinstance(event, Moved):
        await groups.move(batch.store, settings, event.old_id, event.chat)
        return Outcome()
    if event.sender.is_bot:
        return Outcome()
    if isinstance(event, Press):
        return Outcome(notice=await _press(batch, settings, event))
    return Outcome(queued=await _message(batch, settings, event))


async def _press(batch: Batch, settings: Settings, press: Press) -> str | None:
    chat = press.chat
    group = None if chat.private else await groups.enabled_group(batch.store, settings, chat)
    if not (chat.private or group) or not (admitted := await admit(batch, settings, press, group)):
        return texts.label("no_access", app_language(press.sender))
    kind, _, rest = press.data.partition(":")
    return await _dispatch(f"button.{kind}", Request(settings, *admitted, rest, batch))


async def _message(batch: Batch, settings: Settings, message: Incoming) -> bool:
    private, command = message.chat.private, Command.parse(message.text)
    group = None if private else await manners.group_to_answer_in(batch, settings, message)
    if not (private or group):
        return False
    if (admitted := await admit(batch, settings, message, group)) is None:
        if private and command and command.name == "link" and command.arguments:
            language = app_language(message.sender)
            await link_codes.redeem(
                batch, settings, message.chat, message.sender, language, command.arguments
            )
        elif private:
            await strangers.turn_away(batch, settings, message.chat, message.sender)
        return False
    request = Request(settings, *admitted, message.text, batch, message.quote)
    if message.unreadable:
        await manners.hint(batch, message, message.unreadable, quiet_seconds=0 if private else 600)
        return False
    if command is None:
        return await _queue(message, request)
    await _command(command.name, replace(request, text=command.arguments))
    return False


async def _command(name: str, request: Request) -> None:
    if name not in texts.commands():
        near = difflib.get_close_matches(name, texts.commands(), n=1)
        key = "unknown_command_near" if near else "unknown_command"
        request.say(key, name=name, near="".join(near))
    elif name not in texts.commands(owner=request.asker.is_owner):
        request.say("owners_only")
    elif name not in texts.commands(private=not request.in_group):
        request.say("private_only")
    else:
        await _dispatch(f"command.{name}", request)


async def _dispatch(name: str, request: Request) -> str | None:
    if handler := load_handlers().get(name):
        return await handler(request)
    origin = request.origin
    if await within_limits(request.batch, request.settings, origin, request.text):
        job = inbox.Job(name=name, origin=origin, text=request.text, quote=request.quote)
        inbox.post(request.batch, origin.conversation, job)
    return None


async def _queue(message: Incoming, request: Request) -> bool:
    origin, batch = request.origin, request.batch
    # A bare mention in a group means "see above".
    if not (message.text.strip() or message.quote or message.attachments or request.in_group):
        request.say("unreadable_message")
        return False
    if not await within_limits(batch, request.settings, origin, message.text):
        return False
    for attachment in message.attachments:
        downloads.want(batch, origin, attachment)
    said = inbox.Said(
        origin=origin, text=message.text, quote=message.quote, attachments=message.attachments
    )
    inbox.post(batch, origin.conversation, said)
    return True
