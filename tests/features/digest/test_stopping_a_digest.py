import asyncio

from tests.standins.model import say
from tests.support.news import summarise
from tests.support.waiting import until


async def test_status_and_stop_reach_a_digest(news, recado, model, ada):
    model.asides.insert(0, lambda asked: summarise(asked) and say("", wait=asyncio.Event()))
    await ada.asks("/digest now", "reading the news")
    await until(lambda: model.aside_requests)
    await ada.asks("/status", "Working on: Digest")
    await ada.asks("/stop", "Stopped.")
    await recado.settles()
    await ada.asks("/status", "Nothing is running")
    assert not any("Your digest" in said or "Nothing of yours" in said for said in ada.texts)
