"""A small local classifier: ridge regression on the embedder's vectors for a few examples."""

import tomllib
from importlib import resources as files
from typing import Any

from recado_core.process.resources import Resources
from recado_core.settings.models import TURN_TIERS, Tier

_SMOOTHING = 0.5
_SURE_MARGIN = 0.05  # between the best two scores; closer than this, it abstains


class Classifier:
    def __init__(self, resources: Resources) -> None:
        from recado_memory.embedder import Embedder

        self._embedder = resources.get(Embedder)
        self._weights: Any = None

    async def close(self) -> None:
        """Do nothing: it holds nothing but memory."""

    @property
    def trained(self) -> bool:
        return self._weights is not None

    async def train(self) -> None:
        """Does nothing until the embedder is ready. A hosted one would not be a free signal."""
        if self.trained or not (self._embedder.ready and self._embedder.local):
            return
        import numpy

        source = files.files(__package__).joinpath("examples.toml").read_text(encoding="utf-8")
        examples = [(text, tier) for tier, texts in tomllib.loads(source).items() for text in texts]
        vectors = await self._embedder.embed([text for text, _ in examples])
        wanted = numpy.array([[tier == t for t in TURN_TIERS] for _, tier in examples]) - 0.25
        gram = vectors @ vectors.T + _SMOOTHING * numpy.eye(len(examples))
        self._weights = vectors.T @ numpy.linalg.solve(gram, wanted)

    async def tier_of(self, said: str) -> Tier | None:
        if not self.trained or not said.strip():
            return None
        scores = (await self._embedder.embed([said[:500]]))[0] @ self._weights
        *_, second, best = scores.argsort()
        return TURN_TIERS[int(best)] if scores[best] - scores[second] >= _SURE_MARGIN else None
