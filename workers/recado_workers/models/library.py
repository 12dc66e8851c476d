"""litellm, imported so that it contacts no one and prints nothing."""

import logging
import os
import warnings

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
os.environ["LITELLM_MODE"] = "PRODUCTION"

import litellm
import openai

litellm.disable_hf_tokenizer_download = True
litellm.suppress_debug_info = True
litellm.drop_params = True
warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier|Pydantic serializer warnings")
# Its own handlers would bypass ours, which removes secrets.
for _name in ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy"):
    logging.getLogger(_name).handlers.clear()

__all__ = ["litellm", "openai"]
