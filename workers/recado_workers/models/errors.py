"""Providers' failures, in words that a person can act on."""

from recado_core.markdown import Markdown, shorten
from recado_core.texts import text
from recado_workers.models.library import litellm


class ModelError(Exception):
    """`kind` names an entry of the catalogue."""

    def __init__(self, kind: str, **values: object) -> None:
        super().__init__(kind)
        self.kind = kind
        self.values = values

    def explain(self, language: str) -> Markdown:
        return text(self.kind, language, **self.values)


def classify(error: Exception, model: str, detail: str) -> ModelError:
    """`detail` is the error's text with secrets removed."""
    status = getattr(error, "status_code", None)
    if isinstance(error, litellm.ContextWindowExceededError):
        return ModelError("model_context_full")
    if isinstance(error, litellm.ContentPolicyViolationError):
        return ModelError("model_declined")
    if status == 402 or "insufficient_quota" in detail:
        return ModelError("model_no_credit")
    if status in (401, 403) or "Missing credentials" in detail:
        return ModelError("model_key_refused")
    if status == 404 or "LLM Provider NOT provided" in detail:
        return ModelError("model_not_found", model=model)
    if status == 429:
        return ModelError("model_rate_limited")
    if status in (400, 413, 422):
        return ModelError(
            "model_rejected", detail=shorten(detail.rpartition("Exception - ")[2], 300)
        )
    return ModelError("model_unreachable")
