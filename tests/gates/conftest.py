import pytest

from tests.support.web import searxng, site, web_settings

__all__ = ["searxng", "site"]


@pytest.fixture
def more_settings(site, searxng, tmp_path):
    (tmp_path / "extra").mkdir()
    return {**web_settings(site, searxng), "allowed_directories": str(tmp_path / "extra")}
