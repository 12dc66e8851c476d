"""litellm, imported so that it contacts no one and prints nothing."""

# ruff: noqa: E402 - it reads its surroundings as it is imported

import functools
import json
import logging
import os
import sys
import uuid
import warnings
from collections.abc import Iterable
from typing import Any

from recado_core.process import lean_imports

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
os.environ["LITELLM_MODE"] = "PRODUCTION"


def _keep_one_table(loading: Any) -> None:
    """litellm holds its table of models up to three times over, once for the pricing that is off."""
    table = json.loads(loading.GetModelCostMap.read_local_model_cost_map_bytes())
    loading._set_fallback_rules(table.pop(loading.FALLBACK_GENERALIZATIONS_KEY))
    table |= {name: table[row["alias_of"]] for name, row in table.items() if "alias_of" in row}
    loading.load_model_cost_map_for_import = lambda _: dict(table)

    @functools.cache
    def as_loaded(_revision: str) -> Any:
        fields = frozenset(field for entry in table.values() for field in entry)
        return loading._LoadedSnapshot(table, fields, {name.casefold(): name for name in table})

    loading._loaded_snapshot = as_loaded


lean_imports.reexport_on_demand("openai.types")  # over a thousand modules, of which few are used
with (
    lean_imports.json_left_unread("anthropic_tokenizer.json"),  # 25 MiB, and we count no tokens
    lean_imports.models_built_on_demand(),
    lean_imports.changed_once_loaded(
        "litellm.litellm_core_utils.get_model_cost_map", _keep_one_table
    ),
):
    import litellm

import openai
from litellm.litellm_core_utils import core_helpers
from litellm.litellm_core_utils.litellm_logging import Logging
from litellm.llms.ollama.chat.transformation import OllamaChatCompletionResponseIterator

litellm.disable_hf_tokenizer_download = True
litellm.disable_token_counter = True  # it would download a vocabulary, on the event loop
litellm.suppress_debug_info = True
litellm.drop_params = True
litellm.REPEATED_STREAMING_CHUNK_LIMIT = sys.maxsize  # a reply that loops is cut at our own limit
warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier|Pydantic serializer warnings")
# Its own handlers would bypass ours, which removes secrets.
for _name in ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy"):
    logging.getLogger(_name).handlers.clear()


async def _no_logging(*_: object, **__: object) -> None:
    """Nothing subscribes to it."""


# We price calls ourselves. litellm would price each three more times and build a log entry for it,
# which is half of what a call costs in CPU, and it has no setting to stop that.
Logging.response_cost_calculator = lambda *_, **__: None
Logging.dispatch_success_handlers = _no_logging
# This is for its proxy's files, and would load that proxy at the first call: 8 MiB, half a second.
litellm.main.update_messages_with_model_file_ids = lambda messages, **_: messages

_parse_ollama_chunk = OllamaChatCompletionResponseIterator.chunk_parser


def _parse_leaving_content(self: Any, chunk: dict[str, Any]) -> Any:
    """litellm removes `<think>` tags, and leaves in the answer what shared a chunk with them."""
    content = chunk.get("message", {}).pop("content", None)
    for call in chunk.get("message", {}).get("tool_calls") or []:
        call.setdefault("id", uuid.uuid4().hex)  # or it drops a call that has no arguments
    parsed = _parse_ollama_chunk(self, chunk)
    parsed.choices[0].delta.content = content or None
    return parsed


OllamaChatCompletionResponseIterator.chunk_parser = _parse_leaving_content


def keep_finish_reasons(reasons: Iterable[str]) -> None:
    """In a stream, litellm would report each of these as an ordinary stop."""
    core_helpers._FINISH_REASON_MAP.update({reason: reason for reason in reasons})


def listed(name: str) -> dict[str, Any]:
    """A model's entry in litellm's table, or an empty one."""
    unprefixed = name.partition("/")[2].removeprefix("responses/")
    entry: dict[str, Any] = litellm.model_cost.get(name) or litellm.model_cost.get(unprefixed, {})
    return entry


__all__ = ["keep_finish_reasons", "listed", "litellm", "openai"]
