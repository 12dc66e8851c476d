"""Bringing stored data up to the current format."""

import logging

from recado_core.feature import features
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.storage import formats
from recado_core.storage.store import Store

log = logging.getLogger(__name__)


async def bring_up_to_date(
    store: Store, settings: Settings, restored_from: int | None = None
) -> None:
    """Run the migrations that are due. Call it before any other use of the stores.

    A restore names its backup's version, and sets the current one itself once it has finished.
    Raises `SetupError`.
    """
    if (restored_from or await formats.version_of(store)) == formats.CURRENT:
        return
    from recado_cli import inventory  # late: it loads much of what a worker does

    async with Resources(settings) as own, own.leases.hold("migration", wait=True) as lease:
        for version in range(restored_from or await formats.version_of(store), formats.CURRENT):
            log.warning("Migrating the stored data from format %d to %d", version, version + 1)
            batch = lease.batch()
            declared = [data.migrations for data in inventory.everything()]
            for migrations in (*declared, *(feature.migrations for feature in features())):
                if migrate := migrations.get(version):
                    await migrate(own, batch)
            if not restored_from:
                batch.add("SET", formats.KEY, version + 1)
            await batch.commit()
