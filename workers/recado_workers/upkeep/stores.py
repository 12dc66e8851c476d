"""Looking for damage and a full disk, and telling the owners."""

from functools import partial

from recado_core.oversight import damage
from recado_core.storage import disk, repairs
from recado_core.text.catalogue import text
from recado_memory import witness
from recado_workers.runtime import hooks
from recado_workers.runtime.services import Services

CHECK_SECONDS = 5


@hooks.every(CHECK_SECONDS)
async def look_for_a_loss(services: Services) -> None:
    store, settings = services.store, services.settings
    if await witness.check(store, settings):
        await damage.tell_owners(
            store, settings, damage.RECORDS, partial(damage.in_words, settings)
        )


@hooks.every(2)
async def watch_the_disk(services: Services) -> None:
    store, settings = services.store, services.settings
    free, least = disk.free_mb(settings), settings.min_free_mb
    if free < least:
        notice = partial(text, "disk_low", free=free, least=least)
        await damage.tell_owners(store, settings, "disk", notice)
    elif free >= 1.2 * least:  # or hovering at the limit would send message after message
        await damage.tell_it_is_over(store, settings, "disk", "disk_has_room")


@hooks.every(CHECK_SECONDS)
async def tell_of_repairs(services: Services) -> None:
    if repair := repairs.untold(services.settings):
        notice = partial(text, "damage_repaired", size=repair.size, copy=repair.kept)
        await damage.tell_owners(services.store, services.settings, repair.kept, notice)
        repairs.note_told(services.settings)
