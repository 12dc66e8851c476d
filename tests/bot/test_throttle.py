import asyncio
import time

from recado_bot.delivery.throttle import Window
from tests.support.waiting import until


async def test_a_window_never_lets_more_through_than_its_count():
    window, start = Window(4, 0.1), time.monotonic()
    for taken in range(12):
        await window.take(lambda: asyncio.sleep(0))
        assert time.monotonic() - start >= taken // 4 * 0.1


def test_previews_leave_half_of_the_window_to_final_answers():
    window, previews = Window(20, 60), 0
    while window.has_spare():
        window.note()
        previews += 1
    assert previews == 10


async def test_those_in_line_are_checked_when_their_turn_comes_not_when_they_join():
    window, redis_is_up, sent = Window(1, 0.01), asyncio.Event(), []

    async def send(number):
        await window.take(redis_is_up.wait)
        sent.append(number)
        redis_is_up.clear()

    redis_is_up.set()
    sending = asyncio.gather(*map(send, range(3)))
    for expected in ([0], [0, 1], [0, 1, 2]):
        await until(lambda expected=expected: len(sent) >= len(expected))
        await asyncio.sleep(0.05)
        assert sent == expected
        redis_is_up.set()
    await sending
