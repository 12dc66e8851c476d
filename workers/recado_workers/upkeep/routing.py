"""Training the router's classifier, once the embedder is there."""

from recado_workers.llm.routing.classifier import Classifier
from recado_workers.runtime import hooks
from recado_workers.runtime.services import Services


@hooks.every(2)
async def train_classifier(services: Services) -> None:
    settings = await services.models.refresh()
    if settings.routes and not (classifier := services.get(Classifier)).trained:
        await classifier.train()
