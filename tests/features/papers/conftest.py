from tests.support.family import family, strangers

__all__ = ["family", "strangers"]
