"""Reminders that have been sent, kept for as long as their buttons work."""

from recado_core.identity.ids import AudienceId
from recado_core.schedules.schedule import Schedule
from recado_core.storage.capped import CappedList
from recado_core.storage.declared import Backup, Because, Data, Exporting, Forgetting, Moving, Rows


def unanswered(audience: AudienceId) -> CappedList[Schedule]:
    return CappedList(f"reminders:sent:{audience}", Schedule, 100, 30 * 86_400)


async def _forget(event: Forgetting) -> None:
    def chosen(sent: Schedule) -> bool:
        return event.may_erase(sent.origin.account) and event.matches(sent.text)

    await unanswered(event.audience).drop(event.batch, chosen)


async def _move(move: Moving) -> None:
    going = await unanswered(move.source).drop(
        move.batch, lambda one: one.origin.account in move.accounts
    )
    for sent in reversed(going):
        unanswered(move.target).push(move.batch, sent.but(origin=sent.origin.moved_to(move.target)))


async def _export(event: Exporting) -> Rows:
    return [
        {"at": one.next_at, "text": one.text}
        for one in await unanswered(event.audience).read(event.store)
    ]


DATA = Data(
    name="reminders that were sent",
    keys=("reminders:sent:*",),
    forget=_forget,
    link=_move,
    unlink=_move,
    export=_export,
    retention=Because("The newest 100 are kept, for 30 days."),
    backup=Backup.ALWAYS,
)
