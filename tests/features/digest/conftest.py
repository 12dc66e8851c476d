import pytest

from tests.support.clock import clock_fixture
from tests.support.connections import calendar, connected, dovecot, mailbox, radicale, smtp
from tests.support.news import github, hacker_news, news, sources
from tests.support.web import searxng, site

__all__ = [
    "calendar",
    "clock_fixture",
    "connected",
    "dovecot",
    "github",
    "hacker_news",
    "mailbox",
    "news",
    "radicale",
    "searxng",
    "site",
    "smtp",
    "sources",
]


@pytest.fixture
def more_settings(sources):
    return sources
