"""A real server and a real model. It is too small to drive an agent, but it checks the wire."""

import contextlib
import subprocess

import httpx
import pytest

from recado_core.oversight import traces
from tests.support.installation import free_port
from tests.support.waiting import needs, until

pytestmark = [pytest.mark.slow, needs("llama-server"), pytest.mark.timeout(600)]


@pytest.fixture
async def more_settings(tmp_path):
    from tests.support.small_model import write_gguf

    write_gguf(file := tmp_path / "small.gguf")
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = ["llama-server", "-m", file, "--port", str(port), "-c", "8192", "--temp", "0"]

    def is_up():
        assert server.poll() is None
        with contextlib.suppress(httpx.TransportError):  # not listening yet
            return httpx.get(f"{url}/health", trust_env=False).is_success

    with subprocess.Popen([*command, "--jinja", "--offline", "-t", "1"]) as server:
        try:
            await until(is_up)
            yield {"model_api_base": f"{url}/v1", "model_max_output_tokens": 60}
        finally:
            server.kill()


async def test_a_streamed_conversation(recado, telegram, ada):
    ada.says("What is the capital of France?")
    # One thread reads the prompt, which takes a minute on a busy machine.
    await until(lambda: any("Paris" in text for text in ada.texts), lambda: ada.texts, timeout=300)
    await recado.settles()
    await ada.asks("Tell me a long story about that city.")
    await recado.settles()

    assert any(call.method == "editMessageText" for call in telegram.calls)
    second, first = (
        next(step for step in trace.steps if step.kind == "model")
        for trace in await traces.newest(recado.store, limit=2)
    )
    assert second.tokens_in > first.tokens_in + first.tokens_out and second.usd > 0
