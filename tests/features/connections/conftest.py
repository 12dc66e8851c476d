import pytest

from tests.support.clock import clock_fixture
from tests.support.connections import (
    calendar,
    calendar_settings,
    dovecot,
    mail_settings,
    mailbox,
    radicale,
    smtp,
)
from tests.support.web import site

__all__ = ["calendar", "clock_fixture", "dovecot", "mailbox", "radicale", "site", "smtp"]


@pytest.fixture
def connected(mailbox, smtp, calendar):
    """The owner's, from the settings."""
    return (
        mail_settings(mailbox, smtp) | calendar_settings(calendar) | {"timezone": "Europe/Madrid"}
    )


@pytest.fixture
def more_settings(connected):
    return connected
