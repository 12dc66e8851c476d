"""The time that schedules go by. Call it as `clock.now()`, so that a test can move it."""

import time


def now() -> float:
    return time.time()
