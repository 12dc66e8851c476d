import pytest

from tests.support.web import searxng, site, web_settings

__all__ = ["searxng", "site"]


@pytest.fixture
def more_settings(site, searxng):
    return web_settings(site, searxng)
