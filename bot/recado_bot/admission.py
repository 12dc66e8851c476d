"""Who gets in, and where their event goes: to a command here, to a worker, or nowhere.

A stranger costs no model call, and nothing that they write is stored.
"""

import difflib
import time
from dataclasses import dataclass, replace

from recado_bot import edits, group_policy, link_codes, pairing, replays, threads, together
from recado_bot.adapters.base import Event
from recado_bot.commands import (
    Request,
    TypedCommand,
    before_admission,
    every_command,
    handles,
    intercepts,
    secret_quotes,
)
from recado_bot.commands.approvals import decided_in_words
from recado_bot.edits import EditKind
from recado_bot.flood_control import within_limits
from recado_core.identity import contacts, groups, people
from recado_core.identity.access import Asker
from recado_core.identity.groups import Group
from recado_core.identity.ids import AudienceId
from recado_core.mailbox import activity, discussion, downloads, inbox, outbox
from recado_core.mailbox.messages import Incoming, Moved, Origin, Press, Reachable
from recado_core.settings import Settings
from recado_core.storage.store import Batch
from recado_core.text import catalogue
from recado_core.text.catalogue import language_of

_BUSY_SECONDS = 3  # a message that comes sooner after another is simply part of it


@dataclass(frozen=True)
class Admitted:
    notice: str | None = None  # for whoever pressed a button
    queued: bool = False  # for the model


async def route(batch: Batch, settings: Settings, event: Event) -> Admitted:
    """Add to `batch` all that follows from `event`."""
    if isinstance(event, Moved):
        await groups.move(batch.store, settings, event.old_id, event.chat)
        return Admitted()
    if isinstance(event, Reachable):
        await _note_reach(batch, settings, event)
        return Admitted()
    if event.sender.is_bot or await replays.is_replayed(batch, event):
        return Admitted()
    if isinstance(event, Press):
        return Admitted(notice=await _press(batch, settings, event))
    return Admitted(queued=await _message(batch, settings, event))


async def _note_reach(batch: Batch, settings: Settings, event: Reachable) -> None:
    store, chat = batch.store, event.chat
    whose = await (
        people.by_account(store, event.account) if chat.private else groups.by_chat(store, chat)
    )
    if whose and event.reachable:
        contacts.note_open(batch, chat, AudienceId(whose.id))
    elif whose:
        await contacts.note_closed(batch, settings, chat, AudienceId(whose.id))


async def _press(batch: Batch, settings: Settings, press: Press) -> str | None:
    chat, (kind, _, rest) = press.chat, press.data.partition(":")
    if kind == link_codes.LinkTap.kind and chat.private:  # whoever typed the code may be a stranger
        return await link_codes.answer(batch, press, rest)
    group = None if chat.private else await groups.enabled_group(batch.store, settings, chat)
    if not (chat.private or group) or not (admitted := await admit(batch, settings, press, group)):
        return catalogue.label("no_access", language_of(press.sender.language))
    request = Request(settings, *admitted, rest, batch)
    if not isinstance(held := await _dispatch(f"button.{kind}", request), Incoming):
        return held
    origin = request.origin.but(message_id=held.message_id)
    await _act_on(held, replace(request, origin=origin, text=held.text, quote=held.quote), None)
    return None


async def _message(batch: Batch, settings: Settings, message: Incoming) -> bool:
    private, command = message.chat.private, TypedCommand.parse(message.text)
    change = await edits.change_in(batch.store, message) if message.edited else None
    if change in (EditKind.TOO_LATE, EditKind.NOTHING) or (command and change is EditKind.UNKNOWN):
        return False
    every_command()  # which loads the features' own
    if any([await deals(batch, settings, message) for deals in before_admission]):
        return False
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
    request = Request(settings, *admitted, message.text, batch)
    message = await _without_secrets(message, request)
    request = replace(request, quote=message.quote)
    if message.unreadable == "unreadable_message" or (message.unreadable and private):
        request.say(message.unreadable)
    elif message.unreadable:  # every message in the group may have the same fault
        await group_policy.hint(batch, message, message.unreadable, quiet_seconds=600)
    elif not (command and command.name in every_command()) and await _is_intercepted(
        request, message
    ):
        edits.note(batch, message, carried_out=True)
    else:
        return await _act_on(message, request, change)
    return False


async def _act_on(message: Incoming, request: Request, change: EditKind | None) -> bool:
    """Run a message's command, or queue it. True if it was queued for the model."""
    batch = request.batch
    if command := TypedCommand.parse(message.text):
        edits.note(batch, message, carried_out=command.name in every_command())
        if command.name == "stop" and message.in_side_thread:
            threads.leave(batch, message.chat)
        await _command(command.name, replace(request, text=command.arguments))
    elif change is EditKind.LOOKS:
        edits.note(batch, message)
        outbox.react(batch, request.origin, "👌")
    elif not (message.edited or message.attachments) and await decided_in_words(
        request, message.sent_at
    ):
        edits.note(batch, message, carried_out=True)
    else:
        edits.note(batch, message)
        return await _queue(await _completed(batch, message, change), request)
    return False


async def _is_intercepted(request: Request, message: Incoming) -> bool:
    return any([await intercept(request, message) for intercept in intercepts])


async def _without_secrets(message: Incoming, request: Request) -> Incoming:
    async def is_secret(quoted: str) -> bool:
        return any([await says_so(request, quoted) for says_so in secret_quotes])

    if message.quote and await is_secret(message.quote.text):
        message = message.but(quote=None)
    if message.root and await is_secret(message.root.quote.text):
        message = message.but(root=None)
    return message


async def _completed(batch: Batch, message: Incoming, change: EditKind | None) -> Incoming:
    """Give the message with what the model has not yet been given, and without what it has."""
    if change is EditKind.WORDS:
        return message.but(attachments=(), root=None)
    if change is EditKind.UNKNOWN and not message.chat.private:  # it was edited to add the mention
        message = message.but(edited=False)
    if message.root and not await threads.is_new(batch.store, message.chat):
        message = message.but(root=None)
    if message.root:
        message = message.but(attachments=message.root.attachments + message.attachments)
    return message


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


async def _dispatch(name: str, request: Request) -> str | Incoming | None:
    every_command()  # which loads the handlers
    if name in handles:
        notice: str | Incoming | None = await handles.run(name, request, request.text)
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
    if message.in_side_thread:
        threads.join(batch, message.chat)
    if held := await together.take_held(batch, message):
        await discussion.note_as_to_bot(batch, origin.audience, {one.message_id for one in held})
    for earlier in held:
        edits.note(batch, earlier)
        shown = await _without_secrets(earlier.but(root=None), request)
        _post(batch, origin.but(message_id=earlier.message_id), shown, 0)
    _post(batch, origin, message, wait := together.seconds_to_wait(message))
    if not wait and await _is_busy(request):
        outbox.react(batch, origin, "👀")
    return True


def _post(batch: Batch, origin: Origin, message: Incoming, wait: float) -> None:
    for attachment in message.attachments:
        downloads.want(batch, origin, attachment)
    said = inbox.Said(
        origin=origin,
        text=message.text,
        quote=message.quote,
        attachments=message.attachments,
        root=message.root.quote if message.root else None,
        edited=message.edited,
        sent_at=min(message.sent_at, origin.at),
        more_until=time.time() + wait if wait else 0,
    )
    inbox.post(batch, origin.conversation, said)


async def _is_busy(request: Request) -> bool:
    origin = request.origin
    return any(
        turn.conversation == origin.conversation
        and not turn.waiting_for
        and origin.at - turn.origin.at > _BUSY_SECONDS
        for turn in await activity.open_turns(request.store, origin.audience)
    )


async def admit(
    batch: Batch, settings: Settings, event: Incoming | Press, group: Group | None
) -> tuple[Origin, Asker] | None:
    """Decide whether an event is let in, and as whose.

    `group` is where the event happened, or None for a private chat.
    """
    known = await people.by_account(batch.store, event.sender.account)
    person = known or people.newcomer(event.sender)
    role = (people.role_in_groups if group else people.role_of)(person, settings)
    if role is None:
        return None
    person = known or await people.register(batch.store, person)
    person = await people.follow_name(batch.store, person, event.sender, event.chat)
    if isinstance(event, Incoming) and not TypedCommand.parse(event.text):
        person = await people.follow_language(
            batch.store, person, event.sender.language, event.text
        )
    people.require_unchanged(batch, person)
    origin = Origin(
        account=event.sender.account,
        person=person.id,
        audience=group.id if group else person.audience,
        chat=event.chat,
        name=event.sender.name,
        language=person.speaks or language_of(event.sender.language),
        message_id=event.message_id,
    )
    contacts.note(batch, origin)
    return origin, Asker(person, role)
