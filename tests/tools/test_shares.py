"""Heavy work is shared out by audience."""

import asyncio
import types

from recado_tools import shares
from recado_tools.parsing.pool import Parsers
from tests.standins.telegram import File
from tests.support.documents import picture


async def test_no_audience_takes_every_place_or_keeps_its_own():
    lane, running, ends = shares.Shares(None, most=3, spare=2), [], {}

    async def work(name):
        with shares.on_behalf_of(types.SimpleNamespace(audience=name[0]), is_waiting=False):
            async with lane.turn():
                running.append(name)
                await ends[name].wait()
                running.remove(name)

    async def settled():
        for _ in range(10):
            await asyncio.sleep(0)
        return sorted(running)

    names = ["a1", "a2", "a3", "b1", "c1", "d1"]
    ends |= {name: asyncio.Event() for name in names}
    tasks = {name: asyncio.create_task(work(name)) for name in names}
    assert await settled() == ["a1", "a2", "b1"]
    tasks["c1"].cancel()
    ends["a1"].set()
    assert await settled() == ["a2", "b1", "d1"]
    ends["b1"].set()
    ends["d1"].set()
    assert await settled() == ["a2", "a3"]
    for end in ends.values():
        end.set()
    assert await settled() == []


async def test_someone_who_must_wait_is_told_once(recado, ada, bea, monkeypatch):
    monkeypatch.setattr(shares, "TOLD_AFTER_SECONDS", 0.05)
    lane = recado.services.get(Parsers)._shares
    monkeypatch.setattr(lane, "_most", 1)
    async with lane.turn():
        bea.says("look", photo=File("p.jpg", picture()))
        await bea.sees("in line")
        await ada.asks("hi", "You said: hi")
    await bea.sees("You said")
    assert sum("in line" in text for text in bea.texts) == 1


def test_a_long_recording_is_cut_in_its_pauses():
    import numpy as np

    from recado_tools.speech.whisper import pieces

    sound = np.full(200 * 16_000, 9000, np.int16)
    sound[85 * 16_000 : 86 * 16_000] = 0
    first, *rest = pieces(sound)
    assert 85 < len(first) / 16_000 < 86 and sum(map(len, rest)) + len(first) == len(sound)
    assert max(map(len, rest)) <= 90 * 16_000
