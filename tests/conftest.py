"""Fixtures. `recado` runs in this process and starts at once; `installation` is the command."""

import gc
import os
from pathlib import Path

import platformdirs
import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from recado_cli.stores import running_stores
from recado_core.settings import Settings
from recado_memory import embedder
from tests.standins.model import API_KEY, Model, say
from tests.standins.telegram import TOKEN, Telegram
from tests.support.installation import Installation
from tests.support.memory import answer_memory_calls
from tests.support.phone import Phone

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")

OWNER, MEMBER, STRANGER = 1001, 1002, 1666
MODELS = Path(os.environ.get("RECADO_CACHE_DIR") or platformdirs.user_cache_path("recado-tests"))


@pytest.fixture(autouse=True)
def _short_collections():
    """Keeps the collector off what outlives a test, as Recado's own processes do once loaded.

    A scan of it all stops every thread for seconds: on a slow machine, longer than a lease lasts.
    """
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test sees the machine's settings, keys or `.env`, or leaves any behind."""
    before = dict(os.environ)
    for name in before:
        if name.startswith("RECADO_") or name.endswith(("_API_KEY", "_TOKEN", "_API_BASE")):
            del os.environ[name]
    monkeypatch.chdir(tmp_path)
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
async def telegram():
    async with Telegram() as server:
        yield server


@pytest.fixture
async def model():
    async with Model() as server:
        server.asides.append(answer_memory_calls)
        yield server


@pytest.fixture(scope="session")
async def local_embedder():
    """The settings that turn the real embedder on. It is downloaded once for this machine."""
    await embedder.download(MODELS)
    return {"embedder": "local", "cache_dir": MODELS}


@pytest.fixture
def more_settings():
    """Override this in a test module for settings that depend on other fixtures."""
    return {}


@pytest.fixture
def values(request, tmp_path, telegram, model, more_settings):
    values = {
        "home": tmp_path / "home",
        "cache_dir": tmp_path / "cache",
        "model": "openai/standin",
        "model_api_base": f"{model.url}/v1",
        "model_api_key": API_KEY,
        "model_price": "0.1,0.4",
        "telegram_token": TOKEN,
        "telegram_api_url": telegram.url,
        "owners": f"telegram:{OWNER}",
        "allow": f"telegram:{MEMBER}",
        "embedder": "none",
        "searxng_url": model.url,  # or a search would go to the internet
        "hacker_news_url": model.url,
        "github_api_url": model.url,
        "weather_url": model.url,
        "mail_directory_url": model.url,
        "capture_delay_seconds": 3600,
        "timezone": "UTC",
        "worker_threads": 8,
        "drain_seconds": 0,
        **more_settings,
    }
    for marker in reversed(list(request.node.iter_markers("settings"))):
        values |= marker.kwargs
    return values


@pytest.fixture
async def recado(values):
    from tests.support.declared import undeclared  # late: these import litellm
    from tests.support.running import Recado

    running = Recado(values)
    await running.start()
    yield running
    try:
        if running.is_up:
            assert await undeclared(running.store, running.settings.home) == []
    finally:
        await running.stop()


@pytest.fixture
async def installation(tmp_path, values):
    """Not yet started."""
    installed = Installation(tmp_path, values)
    yield installed
    await installed.kill()


@pytest.fixture
async def store(tmp_path):
    """A Redis with nothing else running."""
    async with running_stores(Settings(home=tmp_path / "home")) as connected:
        yield connected


@pytest.fixture
def ada(telegram):
    """The owner."""
    return Phone(telegram, OWNER)


@pytest.fixture
def bea(telegram):
    """A member."""
    return Phone(telegram, MEMBER)


@pytest.fixture
def eve(telegram):
    """A stranger."""
    return Phone(telegram, STRANGER)


@pytest.fixture
def use(recado, model):
    """Have the model make one call for a person, and return the result that it reads."""

    async def use(phone, call):
        model.will(call, say("Used."))
        await phone.asks("go", "Used.")
        return model.last.results[-1]

    return use
