import pytest

from tests.support.clock import clock_fixture
from tests.support.news import github, hacker_news, news, sources
from tests.support.web import searxng, site

__all__ = ["clock_fixture", "github", "hacker_news", "news", "searxng", "site", "sources"]


@pytest.fixture
def more_settings(sources):
    return sources
