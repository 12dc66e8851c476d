"""Schedules as stored data: bound to an audience, forgotten, moved and exported."""

from collections import defaultdict

from recado_core.identity import people
from recado_core.identity.ids import PersonId
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Chat
from recado_core.process import clock
from recado_core.schedules import kinds, stored, wording
from recado_core.schedules.schedule import Pause, Schedule
from recado_core.storage.declared import (
    Backup,
    Because,
    Data,
    Exporting,
    Forgetting,
    Moving,
    Restoring,
    Rows,
)
from recado_core.text.catalogue import text


async def _forget(event: Forgetting) -> None:
    touched = []
    for one in await stored.of(event.store, event.audience):
        if not event.may_erase(one.origin.account):
            continue
        if without := kinds.named(one.kind).without:
            if (left := without(one, event.names)) != one:
                touched.append(stored.save(event.batch, left))
                gone = {*kinds.details_of(one).words} - {*kinds.details_of(left).words}
                title = wording.title(one, event.origin.language)
                event.show("schedules", f"{title}: {', '.join(sorted(gone))}")
        elif event.names("\n".join([one.text, one.for_name, *kinds.details_of(one).words])):
            stored.remove(event.batch, one)
            touched.append(one)
            event.show("schedules", one.text)
        elif (kept := await stored.state(event.store, one.id)) and event.matches(kept):
            stored.drop_state(event.batch, one.id)
    # Someone is counting on a schedule, so it does not go without a word.
    for origin in {one.origin.chat: one.origin for one in touched}.values():
        count = sum(one.origin.chat == origin.chat for one in touched)
        notice = text("schedules_forgotten", origin.language, count=count)
        outbox.reply(event.batch, origin.but(message_id=None), notice)


async def _move(move: Moving) -> None:
    # The two as they still are. After an unlink the target is new, and keeps the source's zone.
    both = [await people.get(move.store, PersonId(one)) for one in (move.target, move.source)]
    zone = next((p.timezone for p in both if p and p.timezone), move.settings.timezone)
    there = await stored.of(move.store, move.target)
    changed = {one.id: one for one in there if one.zone != zone}
    for one in await stored.of(move.store, move.source):
        if one.origin.account not in move.accounts:
            continue
        moved = one.but(origin=one.origin.moved_to(move.target))
        if joined := kinds.named(one.kind).joined:
            stored.remove(move.batch, one)
            moved = joined(moved, next((own for own in there if own.kind == one.kind), None))
        else:
            stored.unlist(move.batch, one)
        changed[moved.id] = moved
    for one in changed.values():
        stored.save(move.batch, one.in_zone(zone))


async def _after_a_restore(event: Restoring) -> None:
    """What fell due since the backup may have run, so it does not run again by itself."""
    paused: dict[Chat, list[Schedule]] = defaultdict(list)
    for one in await stored.everything(event.store):
        if one.paused or one.woken or one.next_at > clock.now():
            continue
        if (later := one.from_now()) != one:
            stored.save(event.batch, later)
        else:
            paused[one.origin.chat].append(stored.save(event.batch, one.but(paused=Pause.RESTORED)))
            event.held_back["reminders and tasks that fell due since"] += 1
    for theirs in paused.values():
        origin = theirs[0].origin.but(message_id=None)
        outbox.reply(
            event.batch, origin, text("restored_schedules", origin.language, count=len(theirs))
        )


async def _export(event: Exporting) -> Rows:
    shown = {
        "kind",
        "text",
        "details",
        "for_name",
        "quiet",
        "cron",
        "pace",
        "zone",
    }
    return [
        one.model_dump(mode="json", include=shown, exclude_defaults=True)
        | {"when": wording.when(one, one.origin.language)}
        for one in await stored.of(event.store, event.audience)
    ]


DATA = Data(
    name="schedules",
    keys=("schedules", "schedules:*"),
    forget=_forget,
    link=_move,
    unlink=_move,
    export=_export,
    retention=Because("Each is kept until it has run for the last time, or is deleted."),
    backup=Backup.ALWAYS,
    restore=_after_a_restore,
)
