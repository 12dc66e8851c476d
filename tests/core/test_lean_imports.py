import subprocess
import sys

from recado_bot.predecessor import is_the_only_gateway
from recado_core.settings import Settings

CHECK = """
import sys, recado_cli, recado_core.process.litellm_setup as setup, openai.types.beta
assert not setup.litellm.utils.json_data
assert "openai.types.beta.beta_response" not in sys.modules
assert openai.types.beta.BetaResponse.__module__ == "openai.types.beta.beta_response"
assert not hasattr(openai.types.beta, "Nothing")
"""


def test_litellm_comes_without_what_we_never_use():
    assert subprocess.run([sys.executable, "-c", CHECK], capture_output=True).stderr == b""


def test_a_gateway_knows_whether_another_is_alive(tmp_path):
    settings = Settings(home=tmp_path)
    settings.run_dir.mkdir(parents=True, exist_ok=True)
    with is_the_only_gateway(settings) as first, is_the_only_gateway(settings) as second:
        assert (first, second) == (True, False)
    with is_the_only_gateway(settings) as later:
        assert later
    with is_the_only_gateway(Settings(home=tmp_path, redis_url="redis://127.0.0.1:1")) as far:
        assert not far
