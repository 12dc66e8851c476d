"""Group manners: silent until called, deaf to other bots, and only where an owner wants it."""

from recado_bot import edits, threads, together
from recado_bot.commands import TypedCommand, every_command
from recado_bot.commands.approvals import is_under_their_card
from recado_core.identity import groups, people
from recado_core.identity.groups import Group
from recado_core.mailbox import discussion, outbox
from recado_core.mailbox.messages import Incoming, Outgoing
from recado_core.people import Role
from recado_core.settings import Settings
from recado_core.storage.store import Batch, Store
from recado_core.text import catalogue
from recado_core.text.catalogue import language_of


async def group_to_answer_in(batch: Batch, settings: Settings, message: Incoming) -> Group | None:
    """Takes note of a group's message. None if the bot has nothing more to do about it."""
    store, sender = batch.store, message.sender
    command = TypedCommand.parse(message.text)
    # A bare command that is not ours is probably another bot's.
    called = message.addressed or (command is not None and command.name in every_command())
    group = await groups.enabled_group(store, settings, message.chat, message.chat_title)
    if group and not called and command is None:
        called = await _needs_no_mention(store, group, message)
    if not (group or called):
        return None
    known = None if sender.anonymous else await people.by_account(store, sender.account)
    if known and people.is_revoked(known, settings):
        return None
    if group and command is None:
        await discussion.note(batch, group.id, message, to_bot=called and not sender.anonymous)
        (together.note_call if called else together.hold)(batch, message)
    if not called:
        return None
    if sender.anonymous:
        await hint(batch, message, "anonymous_sender", quiet_seconds=600)
    elif group:
        return group
    elif people.role_of(known or people.newcomer(sender), settings) is not Role.OWNER:
        if message.addressed:
            await hint(batch, message, "group_not_enabled", quiet_seconds=86_400)
    elif command and command.name == "enable":
        return await groups.register(store, message.chat, message.chat_title)
    else:
        await hint(batch, message, "group_not_enabled", quiet_seconds=0)
    return None


async def _needs_no_mention(store: Store, group: Group, message: Incoming) -> bool:
    if message.in_side_thread and not message.to_others and await threads.is_joined(store, message):
        return True
    if message.edited:  # of a later part of a thought, say
        return await edits.change_in(store, message) is not edits.EditKind.UNKNOWN
    if await is_under_their_card(store, group.id, message):
        return True
    return await together.follows_a_call(store, message)


async def hint(batch: Batch, message: Incoming, key: str, quiet_seconds: int) -> None:
    if quiet_seconds:
        given = f"hint:{key}:{message.chat.address}"
        if await batch.store.redis.exists(given):
            return
        batch.add("SET", given, 1, "EX", quiet_seconds)
    words = catalogue.text(key, language_of(message.sender.language))
    outbox.send(batch, Outgoing(chat=message.chat, text=words, reply_to=message.message_id))
