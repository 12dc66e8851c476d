"""Groups. Each is an audience with an id of our own, so it outlives a change of chat id."""

from dataclasses import replace

from recado_core.identity.ids import AudienceId, new_id
from recado_core.mailbox import activity, discussion
from recado_core.mailbox.messages import Chat, Origin
from recado_core.oversight import audit
from recado_core.settings import Settings
from recado_core.storage.declared import Hashes, Permissions, wordless
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Conflict, Store

_GROUPS = "groups"  # group id -> Group
_CHATS = "groups:chats"  # a chat's address -> group id


class Group(Record):
    id: AudienceId
    addresses: tuple[str, ...]  # every chat that it has been, the present one last
    title: Text = ""
    enabled: bool | None = None  # as an owner left it; None leaves it to RECADO_ALLOW
    within: tuple[str, ...] = ()  # for a private thread: its channel's addresses

    @property
    def chat(self) -> Chat:
        platform, _, chat = self.addresses[-1].partition(":")
        return Chat(platform=platform, id=chat, private=False)

    def is_enabled(self, settings: Settings) -> bool:
        if self.enabled is not None:
            return self.enabled
        return bool({"*", *self.addresses, *self.within} & {*settings.allow})


async def get(store: Store, group: AudienceId) -> Group | None:
    stored = await store.redis.hget(_GROUPS, group)
    return Group.load(stored) if stored else None


async def by_chat(store: Store, chat: Chat) -> Group | None:
    group = await store.redis.hget(_CHATS, chat.address)
    return await get(store, group) if group else None


async def every_group(store: Store) -> list[Group]:
    found = [Group.load(stored) for stored in await store.redis.hvals(_GROUPS)]
    return sorted(found, key=lambda group: (group.title.casefold(), group.id))


async def register(store: Store, chat: Chat, title: str = "") -> Group:
    """The chat's group, which is made if it has none."""
    group = Group(id=AudienceId(new_id("g")), addresses=(chat.address,), title=title)
    if chat.within and (channel := await by_chat(store, chat.but(id=chat.within))):
        group = group.but(within=channel.addresses, enabled=channel.enabled)
    batch = store.batch()
    batch.require("HGET", _CHATS, chat.address, equals=None)
    _save(batch, group)
    try:
        await batch.commit()
    except Conflict:
        return await by_chat(store, chat) or await register(store, chat, title)
    return group


async def enabled_group(
    store: Store, settings: Settings, chat: Chat, title: str = ""
) -> Group | None:
    """Give a chat's group, if it is enabled.

    Nothing is stored about a group that was never allowed.
    """
    group = await by_chat(store, chat)
    channel = chat.but(id=chat.within, within=None) if chat.within else None
    if group is None and (
        (channel and await enabled_group(store, settings, channel))
        or {"*", chat.address} & {*settings.allow}
    ):
        group = await register(store, chat, title)
    return group if group and group.is_enabled(settings) else None


async def set_enabled(batch: Batch, group: Group, enabled: bool, by: Origin | None = None) -> None:
    """Disabling stops the group's work, and keeps its history and files."""
    _save(batch, group.but(enabled=enabled))
    for thread in await every_group(batch.store):
        if group.chat.address in thread.within:
            await set_enabled(batch, thread, enabled, by)
    action = "group enabled" if enabled else "group disabled"
    audit.note(batch, by, "people", action, group.chat.address)
    if not enabled:
        await activity.stop(batch, group.id, None)
        await discussion.erase(batch, group.id, lambda _: True)


async def move(store: Store, settings: Settings, old_id: str, chat: Chat) -> None:
    """Safe to repeat."""
    old = chat.but(id=old_id)
    group = await by_chat(store, old) or await enabled_group(store, settings, old)
    if group and chat.address not in group.addresses:
        batch = store.batch()
        _save(batch, group.but(addresses=(*group.addresses, chat.address)))
        await batch.commit()


async def current_chat(store: Store, chat: Chat) -> Chat:
    group = await by_chat(store, chat)
    return chat.but(id=group.chat.id) if group else chat


def _save(batch: Batch, group: Group) -> None:
    batch.add("HSET", _GROUPS, group.id, group.dump())
    for address in group.addresses:
        batch.add("HSET", _CHATS, address, group.id)


async def _narrow(store: Store, _: Settings, replaced: Hashes) -> None:
    """A group that was disabled after a backup stays so."""
    batch = store.batch()
    for group in await every_group(store):
        present = replaced.get(_GROUPS, {}).get(group.id)
        if present and Group.load(present).enabled is False and group.enabled is not False:
            await set_enabled(batch, group, False)
    await batch.commit()


DATA = replace(
    wordless("groups", _GROUPS, _CHATS, lasts="for ever"),
    permissions=Permissions((_GROUPS,), _narrow),
)
