import pytest

from tests.standins.model import say


@pytest.fixture
def use(recado, model):
    """Have the model make one call for a person, and return the result that it reads."""

    async def use(phone, call):
        model.will(call, say("Used."))
        await phone.asks("go", "Used.")
        return model.last.results[-1]

    return use
