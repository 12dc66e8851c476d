"""A clock for schedules that a test moves. Import `clock_fixture` into a conftest."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from recado_core.process import clock
from recado_workers.runtime import scheduler


def at(local, zone="UTC"):
    return datetime.fromisoformat(local).replace(tzinfo=ZoneInfo(zone)).timestamp()


class Clock:
    """It stands still, at first on a Friday."""

    def __init__(self):
        self.now = at("2026-10-23 06:00")

    async def reaches(self, moment, recado):
        """Returns once all that is then due has been done. The extra tick spares a second's wait."""
        self.now = moment
        await scheduler.tick(recado.store, recado.settings)
        await recado.settles()

    async def passes(self, seconds, recado):
        await self.reaches(self.now + seconds, recado)


@pytest.fixture(name="clock")
def clock_fixture(monkeypatch):
    controlled = Clock()
    monkeypatch.setattr(clock, "now", lambda: controlled.now)
    return controlled
