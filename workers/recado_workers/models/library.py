"""litellm, imported so that it contacts no one and prints nothing."""

import logging
import os
import warnings

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
os.environ["LITELLM_MODE"] = "PRODUCTION"

import litellm
import openai
from litellm.litellm_core_utils.litellm_logging import Logging

litellm.disable_hf_tokenizer_download = True
litellm.suppress_debug_info = True
litellm.drop_params = True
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

__all__ = ["litellm", "openai"]
