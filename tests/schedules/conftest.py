from tests.support.clock import clock_fixture
from tests.support.web import searxng, site
from tests.tools.conftest import use

__all__ = ["clock_fixture", "searxng", "site", "use"]
