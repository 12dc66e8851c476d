"""Following the folders as they change."""

import asyncio

from recado_workers.runtime import hooks
from recado_workers.runtime.services import Services

from .index.librarian import Librarian


@hooks.every(3, at_start=False)
async def follow_folders(services: Services) -> None:
    librarian = services.get(Librarian)
    for _ in range(await librarian.look_around()):
        if not librarian.has_news_of_an_erasure():
            await asyncio.sleep(1)
