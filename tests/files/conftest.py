from tests.tools.conftest import use  # noqa: F401
