from tests.support.clock import clock_fixture
from tests.support.family import family, strangers

__all__ = ["clock_fixture", "family", "strangers"]
