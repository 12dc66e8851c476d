"""The daily backups. None can be downloaded here: each holds what the privacy setting hides."""

import asyncio
import functools
from concurrent.futures import Future, ThreadPoolExecutor

from starlette.responses import Response

from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.oversight import damage, health
from recado_core.storage import backups

_PATIENCE_SECONDS = 3
_reader = ThreadPoolExecutor(1)


@functools.lru_cache(100)
def _check(archive: backups.Archive) -> Future[bool]:
    """Read an archive through, once. A large one is still being read when the page is shown."""
    return _reader.submit(archive.is_whole)


async def show(visit: Visit) -> Response:
    await Viewer.of(visit)  # for their time zone
    settings = visit.settings
    archives = await asyncio.to_thread(backups.every_file, settings)
    checks = {one: asyncio.wrap_future(_check(one)) for one in archives}
    if checks:
        await asyncio.wait(checks.values(), timeout=_PATIENCE_SECONDS)
    return visit.page(
        "backups",
        archives=archives,
        is_whole={one: check.result() for one, check in checks.items() if check.done()},
        damaged=[damage.in_words(settings)] if await damage.noted(visit.store) else [],
        failing=backups.DATA.name in (await health.check(visit.store, settings)).warnings,
    )
