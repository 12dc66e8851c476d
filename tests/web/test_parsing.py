import os
import sys
import time
from pathlib import Path

import psutil
import pytest

from recado_core.errors import Unreadable
from recado_tools.parsing import pool
from tests.support.waiting import until


def behave(data):
    if data == b"slow":
        time.sleep(600)
    if data == b"greedy":
        bytearray(2**31)
    if data == b"crash":
        os._exit(1)
    print("noise")
    return [os.getpid(), list(os.environ)]


@pytest.fixture(autouse=True)
def _importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


async def test_a_parser_is_limited_and_the_next_file_is_read(resources):
    with pytest.raises(Unreadable, match="more than 1 s"):
        await pool.parse(resources, behave, b"slow", seconds=1)
    with pytest.raises(Unreadable, match="crash"):
        await pool.parse(resources, behave, b"crash")
    if sys.platform == "linux":
        with pytest.raises(Unreadable, match="memory"):
            await pool.parse(resources, behave, b"greedy")
    assert await pool.parse(resources, behave, b"")


async def test_a_parser_gets_no_secrets_is_reused_and_ends_when_idle(resources, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hush")
    pid, names = await pool.parse(resources, behave, b"")
    assert "SOME_API_KEY" not in names
    monkeypatch.setattr(pool, "_IDLE_SECONDS", 0)
    assert (await pool.parse(resources, behave, b""))[0] == pid
    await until(lambda: not psutil.pid_exists(pid))
