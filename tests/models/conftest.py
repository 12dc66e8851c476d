import pytest

from tests.standins.providers import Providers
from tests.support.memory import answer_memory_calls


@pytest.fixture
async def providers():
    async with Providers() as server:
        server.asides.append(answer_memory_calls)
        yield server
        assert server.refused == []
