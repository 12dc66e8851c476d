import pytest

from tests.support.clock import clock_fixture
from tests.support.family import family, strangers
from tests.support.news import github, hacker_news, news, sources
from tests.support.web import searxng, site

__all__ = [
    "clock_fixture",
    "family",
    "github",
    "hacker_news",
    "news",
    "searxng",
    "site",
    "sources",
    "strangers",
]


@pytest.fixture
def more_settings(sources):
    return sources
