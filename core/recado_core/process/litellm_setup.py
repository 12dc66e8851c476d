"""litellm, imported so that it contacts no one and prints nothing."""

import logging
import os
import pkgutil
import sys
import uuid
import warnings
from collections.abc import Callable, Iterable
from typing import Any

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
os.environ["LITELLM_MODE"] = "PRODUCTION"


import litellm
import openai

log = logging.getLogger(__name__)

litellm.disable_hf_tokenizer_download = True
litellm.disable_token_counter = True  # it would download a vocabulary, on the event loop
litellm.suppress_debug_info = True
litellm.drop_params = True
litellm.REPEATED_STREAMING_CHUNK_LIMIT = sys.maxsize  # a reply that loops is cut at our own limit
warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier|Pydantic serializer warnings")
# Its own handlers would bypass ours, which removes secrets.
for _name in ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy"):
    logging.getLogger(_name).handlers.clear()

unpatched: list[str] = []  # the targets that this version of litellm does not have


def _patch(holder: str, name: str, change: Callable[[Any], Any]) -> None:
    """Replace an attribute with `change(attribute)`. If it has moved, leave litellm as it is."""
    try:
        owner = pkgutil.resolve_name(holder)
        setattr(owner, name, change(getattr(owner, name)))
    except (ImportError, AttributeError):
        unpatched.append(name)
        log.warning("This version of litellm has no %s, so it is used as it is", name)


async def _skip_success_handlers(*_: object, **__: object) -> None:
    """Skip litellm's success callbacks, which we do not use."""


def _leaving_content(parse: Callable[..., Any]) -> Callable[..., Any]:
    """Keep Ollama's text as it came. litellm removes `<think>` tags, but not the thought beside them."""

    def parse_chunk(self: Any, chunk: dict[str, Any]) -> Any:
        content = chunk.get("message", {}).pop("content", None)
        for call in chunk.get("message", {}).get("tool_calls") or []:
            call.setdefault("id", uuid.uuid4().hex)  # or it drops a call that has no arguments
        parsed = parse(self, chunk)
        parsed.choices[0].delta.content = content or None
        return parsed

    return parse_chunk


# We price calls ourselves. litellm would price each three more times and build a log entry for it,
# which is half of what a call costs in CPU, and it has no setting to stop that.
_LOGGING = "litellm.litellm_core_utils.litellm_logging:Logging"
_patch(_LOGGING, "response_cost_calculator", lambda _: lambda *_, **__: None)
_patch(_LOGGING, "dispatch_success_handlers", lambda _: _skip_success_handlers)
_patch(
    "litellm.llms.ollama.chat.transformation:OllamaChatCompletionResponseIterator",
    "chunk_parser",
    _leaving_content,
)


def keep_finish_reasons(reasons: Iterable[str]) -> None:
    """Have litellm pass these on. In a stream, it would report each as an ordinary stop."""
    kept = {reason: reason for reason in reasons}
    _patch(
        "litellm.litellm_core_utils.core_helpers", "_FINISH_REASON_MAP", lambda known: known | kept
    )


def listed(name: str) -> dict[str, Any]:
    """Look a model up in litellm's table. One that it does not know has an empty entry."""
    unprefixed = name.partition("/")[2].removeprefix("responses/")
    entry: dict[str, Any] = litellm.model_cost.get(name) or litellm.model_cost.get(unprefixed, {})
    return entry


__all__ = ["keep_finish_reasons", "listed", "litellm", "openai", "unpatched"]
