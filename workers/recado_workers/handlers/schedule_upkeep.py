"""Schedules follow their account through a link or an unlink, and are erased on request."""

from recado_core import outbox, people
from recado_core.ids import PersonId
from recado_core.schedules import digests, stored
from recado_core.schedules.schedule import Kind, Schedule
from recado_core.texts import text
from recado_workers import hooks
from recado_workers.scheduling import reminders


@hooks.accounts_moved
async def move_schedules(move: hooks.AccountsMoved) -> None:
    store, batch = move.services.store, move.batch
    # The two as they still are. After an unlink the target is new, and keeps the source's zone.
    both = [await people.get(store, PersonId(one)) for one in (move.target, move.source)]
    zone = next((p.timezone for p in both if p and p.timezone), move.services.settings.timezone)
    there = {one.id: one for one in await stored.of(store, move.target)}
    changed = {one.id: one for one in there.values() if one.zone != zone}
    for one in await stored.of(store, move.source):
        if one.origin.account not in move.accounts:
            continue
        moved = one.but(origin=one.origin.moved_to(move.target))
        if one.kind is Kind.DIGEST:
            stored.remove(batch, one)
            moved = _joined(moved, there.get(digests.digest_id(move.target)))
            digests.move_sent(batch, move.source, move.target)
        else:
            stored.unlist(batch, one)
        changed[moved.id] = moved
    for one in changed.values():
        stored.save(batch, one.in_zone(zone))
    for key, sent in (await reminders.unanswered(store, move.source)).items():
        if sent.origin.account in move.accounts:
            reminders.drop(batch, move.source, key)
            reminders.keep(batch, sent.but(origin=sent.origin.moved_to(move.target)))


def _joined(arriving: Schedule, present: Schedule | None) -> Schedule:
    """A person has one digest. Of two, the one that is on stays, and gains the other's sources."""
    renamed = arriving.but(id=digests.digest_id(arriving.origin.audience), revision=None)
    if present is None:
        return renamed
    kept = renamed.but(revision=present.revision) if present.paused else present
    return kept.but(
        topics=tuple(dict.fromkeys(present.topics + arriving.topics))[: digests.MOST_TOPICS],
        feeds=tuple(dict.fromkeys(present.feeds + arriving.feeds))[: digests.MOST_FEEDS],
        provenance=present.provenance | arriving.provenance,
    )


@hooks.forgetting
async def forget_schedules(event: hooks.Forgetting) -> None:
    store, batch = event.services.store, event.batch
    touched = []
    for one in await stored.of(store, event.audience):
        if not event.may_erase(one.origin.account):
            continue
        if one.kind is Kind.DIGEST:
            topics = tuple(
                t for t in one.topics if t in digests.DEFAULT_TOPICS or not event.matches(t)
            )
            feeds = tuple(url for url in one.feeds if not event.matches(url))
            if (topics, feeds) != (one.topics, one.feeds):
                topics = topics if topics or feeds else digests.DEFAULT_TOPICS
                touched.append(stored.save(batch, one.but(topics=topics, feeds=feeds)))
        elif event.matches(one.text):
            stored.remove(batch, one)
            touched.append(one)
    for key, sent in (await reminders.unanswered(store, event.audience)).items():
        if event.may_erase(sent.origin.account) and event.matches(sent.text):
            reminders.drop(batch, event.audience, key)
    # Someone is counting on a reminder, so it does not go without a word.
    for origin in {one.origin.chat: one.origin for one in touched}.values():
        count = sum(one.origin.chat == origin.chat for one in touched)
        notice = text("schedules_forgotten", origin.language, count=count)
        outbox.reply(batch, origin.but(message_id=None), notice)
