import pytest

from tests.standins.model import call, say
from tests.support.apps.fixtures import apps_fixture, on, settings_for  # noqa: F401
from tests.support.apps.seat import OWNER
from tests.support.clock import at

# In the order that 07:30 reaches them.
ZONES = {"telegram": "Europe/Madrid", "discord": "America/New_York", "matrix": "Pacific/Honolulu"}


@pytest.fixture
def more_settings(apps, sources):
    return settings_for(apps) | sources


@on(*ZONES)
async def test_the_digest_arrives_at_each_persons_local_time(clock, news, apps, recado, model):
    clock.now = at("2026-10-25 00:00")  # Madrid's clocks go back tonight
    seats = {name: await apps[name].private(OWNER) for name in ZONES}
    for name, seat in seats.items():
        await seat.asks("/digest on", "is on")
        await seat.asks(f"/timezone {ZONES[name]}", "moved with it: 1")

    def counts():
        return [sum("Your digest" in text for text in seat.texts) for seat in seats.values()]

    for served, (name, seat) in enumerate(seats.items()):
        await clock.reaches(at("2026-10-25 07:29:59", ZONES[name]), recado)
        assert counts() == [1] * served + [0] * (3 - served)
        await clock.passes(1, recado)
        digest = await seat.sees("Your digest, Sun 2026-10-25")
        assert "It fits in 4 KB" in digest.text
    assert counts() == [1, 1, 1] and digest.encrypted

    for seat in seats.values():
        model.will(call("set_reminder", text="tea", in_seconds=60), say("Noted."))
        await seat.asks("remind me", "Noted.")
        await clock.passes(60, recado)
        await seat.presses(await seat.sees_card("⏰ tea"), "Done")
        await seat.sees("✅ tea")
        await seat.presses(await seat.asks("/schedules", "Digest"), "Pause 1")
        await seat.sees("07:30 · paused")
