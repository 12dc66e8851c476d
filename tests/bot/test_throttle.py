import time

from recado_bot.delivery.throttle import Window


async def test_a_window_never_lets_more_through_than_its_count():
    window, start = Window(4, 0.1), time.monotonic()
    for taken in range(12):
        await window.take()
        assert time.monotonic() - start >= taken // 4 * 0.1


def test_previews_leave_half_of_the_window_to_final_answers():
    window, previews = Window(20, 60), 0
    while window.has_spare():
        window.note()
        previews += 1
    assert previews == 10
