import asyncio
import inspect
import os
import shutil

import pytest

PATIENCE = float(os.environ.get("TEST_PATIENCE", 60))  # only a failing test waits this long


async def until(condition, what=None, timeout=PATIENCE):
    """Wait for `condition`, which may be async, to give something truthy, and return it."""
    deadline = asyncio.get_running_loop().time() + timeout
    while True:
        found = condition()
        if found := await found if inspect.isawaitable(found) else found:
            return found
        if asyncio.get_running_loop().time() > deadline:
            raise AssertionError(
                f"Gave up waiting: {what() if callable(what) else what or condition}"
            )
        await asyncio.sleep(0.02)


def needs(program):
    """Skip for a missing system program, except in CI."""
    missing = shutil.which(program) is None and not os.environ.get("CI")
    return pytest.mark.skipif(missing, reason=f"{program} is not installed")
