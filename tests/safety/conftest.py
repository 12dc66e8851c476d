import pytest

from tests.support.clock import clock_fixture
from tests.support.connections import calendar, dovecot, mailbox, radicale, smtp
from tests.support.web import searxng, site, web_settings

__all__ = ["calendar", "clock_fixture", "dovecot", "mailbox", "radicale", "searxng", "site", "smtp"]


@pytest.fixture
def more_settings(site, searxng):
    return web_settings(site, searxng)
