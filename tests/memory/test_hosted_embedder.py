"""What a hosted embedder is charged."""

import asyncio

import pytest
from aiohttp import web

from recado_core.process.background import cancel
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.spending import ledger
from recado_memory.embedders import hosted
from recado_memory.errors import RecallDown
from tests.standins.server import LoopbackServer


async def test_a_call_that_is_cut_off_is_counted_and_a_refused_one_is_not(store, tmp_path):
    reached, over = asyncio.Event(), asyncio.Event()

    async def answer(http):
        if (await http.json())["input"] == ["slow"]:
            reached.set()
            await over.wait()
        return web.json_response({"error": {"message": "Refused."}}, status=400)

    server = LoopbackServer()
    server.app.router.add_post("/embeddings", answer)
    async with server:
        settings = Settings(
            home=tmp_path / "home",
            embedder="openai/text-embedding-3-small",
            embedder_api_base=server.url,
            embedder_api_key="key",
        )
        month = ledger.Period.MONTH, ledger.today(settings)
        async with Resources(settings) as resources:
            with pytest.raises(RecallDown, match="Refused"):
                await hosted.embed(resources, ["bad"], "p1")
            assert await ledger.spent(store, *month) == 0
            slow = asyncio.create_task(hosted.embed(resources, ["slow"], "p1"))
            await reached.wait()
            await cancel([slow])
            over.set()
    assert await ledger.spent(store, *month) > 0
