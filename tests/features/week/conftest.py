import pytest

from tests.support.calendar_server import ics
from tests.support.clock import clock_fixture
from tests.support.connections import calendar, radicale
from tests.support.family import family, strangers
from tests.support.web import site

__all__ = ["calendar", "clock_fixture", "family", "radicale", "site", "strangers"]


@pytest.fixture
def more_settings(site, radicale):
    return {
        "timezone": "Europe/Madrid",
        "fetch_allow": f"{site.endpoint},127.0.0.1:{radicale.port}",
    }


@pytest.fixture
def connects(site):
    """Give someone a feed with these events."""

    async def connects(phone, *events):
        await phone.asks(
            f"/connect {site.page(f'/{phone.user}.ics', ics(*events), 'text/calendar')}",
            "is connected",
        )

    return connects
