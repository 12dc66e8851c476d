"""Reply time, bursts, memory and recovery.

python -m tests.bench.speed
"""

import asyncio
import json
import time
from statistics import median, quantiles

from tests.bench.staging import staged
from tests.standins.model import echo, say
from tests.support.waiting import until


async def replies(stage):
    body = stage.model.last.body
    size = len(stage.model.last.text("system")) + len(json.dumps(body["tools"]))
    print(f'System prompt and tools for "hi": {size:,} characters')
    times = []
    for number in range(50):
        times.append(1000 * await stage.exchange(1, f"Message number {number}, about the garden"))
        await asyncio.sleep(0.2)
    print(f"Reply: p50 {median(times):.0f} ms, p95 {quantiles(times, n=20)[-1]:.0f} ms")
    await asyncio.sleep(10)
    before = stage.cpu_seconds()
    await asyncio.sleep(20)
    print(f"Idle: {stage.pss_mib():.0f} MiB, {5 * (stage.cpu_seconds() - before):.1f}% of a core")


async def burst(stage, people):
    def after_a_second(request):
        asyncio.get_running_loop().call_later(1, (ready := asyncio.Event()).set)
        return say(echo(request).text, wait=ready)

    stage.model.script, users = after_a_second, range(100 * people, 101 * people)
    before, started = stage.cpu_seconds(), time.monotonic()
    for user in users:
        stage.telegram.say(user, "hello")
    for user in users:
        await until(lambda user=user: stage.telegram.replies(user), timeout=600)
    seconds, stage.model.script = time.monotonic() - started, echo
    await asyncio.sleep(5 + people / 100)  # storing the memories counts too
    cpu = stage.cpu_seconds() - before
    print(f"{people:,} people at once: {seconds:.1f} s, {cpu:.1f} s of CPU")


async def restart(stage):
    await stage.installation.kill()
    await stage.installation.start(wait=False)
    print(f"Restart to first reply: {await stage.exchange(1, 'back?'):.1f} s")


async def takeover(stage):
    """With one worker, so this includes the start of its successor."""
    stage.model.will(say("never", wait=asyncio.Event()))
    asked = len(stage.model.requests)
    stage.telegram.say(1, "hold on")
    await until(lambda: len(stage.model.requests) > asked)
    stage.installation.child("worker").kill()
    killed = time.monotonic()
    await until(lambda: len(stage.model.requests) > asked + 1)
    print(f"A dead worker's turn resumes after {stage.model.last.at - killed:.1f} s")
    # Or the next message would join this one, and the two would get one answer.
    await until(lambda: stage.telegram.replies(1)[-1].text == "You said: hold on")


async def main():
    async with staged() as stage:
        await stage.warm()
        await replies(stage)
        await restart(stage)
        await takeover(stage)
        await stage.warm()
        await burst(stage, 200)
        await burst(stage, 2000)


if __name__ == "__main__":
    asyncio.run(main())
