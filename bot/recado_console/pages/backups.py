"""The daily backups. None can be downloaded here: each holds what the privacy setting hides."""

import asyncio

from starlette.responses import Response

from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.oversight import damage, health
from recado_core.storage import backups


async def show(visit: Visit) -> Response:
    await Viewer.of(visit)  # for their time zone
    settings = visit.settings
    return visit.page(
        "backups",
        archives=await asyncio.to_thread(backups.listed, settings),
        damaged=[damage.in_words(settings)] if await damage.noted(visit.store) else [],
        failing=backups.DATA.name in (await health.check(visit.store, settings)).warnings,
    )
