"""The free signals, on messages that the classifier has not seen. `pytest -s` prints the figures."""

import tomllib
from pathlib import Path

import pytest

from recado_core.oversight import traces
from recado_core.settings.models import TURN_TIERS
from recado_memory.embedder import Embedder
from recado_workers.llm import routing
from recado_workers.llm.routing.classifier import Classifier
from recado_workers.llm.routing.router import route
from recado_workers.runtime.services import Services
from tests.standins.model import say


@pytest.fixture
def more_settings(local_embedder):
    return local_embedder | {f"model_{tier}": f"openai/{tier}" for tier in TURN_TIERS}


def labelled(file):
    return {text: tier for tier, texts in tomllib.loads(file.read_text()).items() for text in texts}


async def test_nine_in_ten_are_routed_with_no_paid_call(recado, model, ada):
    labels = labelled(Path(__file__).with_name("routing_set.toml"))
    learned = labelled(Path(routing.__file__).with_name("examples.toml"))
    assert len(labels) >= 200 and not labels.keys() & learned.keys()
    await ada.asks("hi", "You said")
    [trace], model.requests = await traces.newest(recado.store, limit=1), []
    origin = trace.origin
    model.script = say("standard")

    async with Services(recado.settings) as services:
        await services.get(Embedder).load()
        await services.get(Classifier).train()
        routes = {text: await route(services, origin, text, text) for text in labels}

    free = {text: found.tier for text, found in routes.items() if not found.paid}
    agreed = sum(tier == labels[text] for text, tier in free.items())
    print(f"{len(free)} of {len(labels)} routed free, and {agreed} of those as labelled")
    assert len(model.requests) == len(labels) - len(free) <= 0.1 * len(labels)
    assert agreed >= 0.85 * len(free)
