"""Who gets in, and where their event goes: to a command here, to a worker, or nowhere.

A stranger costs no model call, and nothing that they write is stored.
"""

import difflib
from dataclasses import dataclass, replace

from recado_bot import group_policy, link_codes, pairing
from recado_bot.adapters.base import Event
from recado_bot.commands import Request, Typed, every_command, handles, secrets
from recado_bot.flood_control import within_limits
from recado_core.identity import contacts, groups, people
from recado_core.identity.access import Asker
from recado_core.identity.groups import Group
from recado_core.mailbox import downloads, inbox
from recado_core.mailbox.messages import Incoming, Moved, Origin, Press
from recado_core.settings import Settings
from recado_core.storage.store import Batch
from recado_core.text import catalogue
from recado_core.text.catalogue import language_of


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
        return catalogue.label("no_access", language_of(press.sender.language))
    kind, _, rest = press.data.partition(":")
    return await _dispatch(f"button.{kind}", Request(settings, *admitted, rest, batch))


async def _message(batch: Batch, settings: Settings, message: Incoming) -> bool:
    private, command = message.chat.private, Typed.parse(message.text)
    group = None if private else await group_policy.group_to_answer_in(batch, settings, message)
    if not (private or group):
        return False
    if (admitted := await admit(batch, settings, message, group)) is None:
        if private and command and command.name == "link" and command.arguments:
            language = language_of(message.sender.language)
            await link_codes.redeem(
                batch, settings, message.chat, message.sender, language, command.arguments
            )
        elif private:
            await pairing.turn_away(batch, settings, message.chat, message.sender)
        return False
    request = Request(settings, *admitted, message.text, batch, message.quote)
    if message.unreadable:
        await group_policy.hint(
            batch, message, message.unreadable, quiet_seconds=0 if private else 600
        )
        return False
    if message.quote and await secrets.held_one(request, message.quote.text):
        message = message.but(quote=None)
        request = replace(request, quote=None)
    if command is None:
        return not await secrets.takes(request) and await _queue(message, request)
    await _command(command.name, replace(request, text=command.arguments))
    return False


async def _command(name: str, request: Request) -> None:
    if (command := every_command().get(name)) is None:
        near = difflib.get_close_matches(name, every_command(), n=1)
        key = "unknown_command_near" if near else "unknown_command"
        request.say(key, name=name, near="".join(near))
    elif not command.is_for(request.asker.role):
        request.say(f"{command.role}s_only")
    elif command.private_only and request.in_group:
        request.say("private_only")
    else:
        await _dispatch(f"command.{name}", request)


async def _dispatch(name: str, request: Request) -> str | None:
    every_command()  # which loads the handlers
    if name in handles:
        notice: str | None = await handles.run(name, request)
        return notice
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


async def admit(
    batch: Batch, settings: Settings, event: Incoming | Press, group: Group | None
) -> tuple[Origin, Asker] | None:
    """`group` is where the event happened, or None for a private chat."""
    known = await people.by_account(batch.store, event.sender.account)
    person = known or people.newcomer(event.sender)
    role = (people.role_in_groups if group else people.role_of)(person, settings)
    if role is None:
        return None
    person = known or await people.register(batch.store, person)
    person = await people.follow_name(batch.store, person, event.sender, event.chat)
    people.require_unchanged(batch, person)
    origin = Origin(
        account=event.sender.account,
        person=person.id,
        audience=group.id if group else person.audience,
        chat=event.chat,
        name=event.sender.name,
        language=person.language or language_of(event.sender.language),
        message_id=event.message_id,
    )
    contacts.note(batch, origin)
    return origin, Asker(person, role)
