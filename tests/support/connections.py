"""Fixtures that give the owner a mailbox and a calendar. Import them into a conftest."""

import re

import pytest

from tests.support import calendar_server, mail_servers
from tests.support.waiting import needs


@pytest.fixture(scope="session")
def dovecot():
    if (missing := needs(mail_servers.DOVECOT)).args[0]:
        pytest.skip(missing.kwargs["reason"])
    with mail_servers.dovecot() as server:
        yield server


@pytest.fixture(scope="session")
def radicale():
    with calendar_server.radicale() as server:
        yield server


@pytest.fixture
def mailbox(dovecot):
    return dovecot.mailbox("ada")


@pytest.fixture
async def smtp():
    async with mail_servers.Smtp() as server:
        yield server


@pytest.fixture
def calendar(radicale):
    return radicale.calendar()


def mail_settings(mailbox, smtp):
    return {
        "mail_address": mailbox.address,
        "mail_password": mail_servers.PASSWORD,
        "mail_imap_url": mailbox.url,
        "mail_smtp_url": smtp.url,
    }


def calendar_settings(calendar):
    return {
        "calendar_url": calendar.server.url,
        "calendar_user": calendar.user,
        "calendar_password": calendar_server.PASSWORD,
    }


def ids_in(result):
    return re.findall(r"(?m)^\[([^\]]+)\]", result)


@pytest.fixture
def connected(mailbox, smtp, calendar):
    """The owner's, from the settings."""
    return (
        mail_settings(mailbox, smtp) | calendar_settings(calendar) | {"timezone": "Europe/Madrid"}
    )
