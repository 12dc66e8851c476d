"""The fixtures of every folder whose tests have mail and a calendar connected."""

import pytest

from tests.support.clock import clock_fixture
from tests.support.connections import calendar, connected, dovecot, mailbox, radicale, smtp
from tests.support.web import site

__all__ = [
    "calendar",
    "clock_fixture",
    "connected",
    "dovecot",
    "mailbox",
    "more_settings",
    "radicale",
    "site",
    "smtp",
]


@pytest.fixture
def more_settings(connected):
    return connected
