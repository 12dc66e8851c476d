"""`recado run`: supervision, health and shutdown."""

import asyncio
import signal
import socket
import stat

import pytest

from recado_core.settings import Settings
from tests.standins.model import API_KEY, say
from tests.standins.telegram import TOKEN, ApiError
from tests.support.waiting import until


@pytest.mark.settings(drain_seconds=60, log_level="debug")
async def test_ctrl_c_drains_and_leaves_nothing_behind(installation, model, ada):
    thinking = asyncio.Event()
    model.will(say("Just in time.", wait=thinking))
    await installation.start()
    run_dir = Settings(home=installation.values["home"]).run_dir
    assert stat.S_IMODE((run_dir / "redis.sock").stat().st_mode) == 0o600
    ada.says("go")
    await until(lambda: model.requests)

    stopping = asyncio.create_task(installation.stop(signal.SIGINT))
    await until(lambda: "Stopping" in installation.log)
    thinking.set()

    assert await stopping == 0
    assert ada.texts == ["Just in time."]
    assert installation.processes() == []
    assert "Traceback" not in installation.log


async def test_the_embedded_redis_syncs_every_write_and_has_no_port(store):
    found = await store.redis.config_get("append*", "port")
    assert (found["appendonly"], found["appendfsync"], found["port"]) == ("yes", "always", "0")


async def test_health_is_truthful_logs_hold_no_secret_and_no_orphan_stays(installation, telegram):
    async def refuse(call):
        raise ApiError(400, f"Bad Request: /bot{TOKEN}/ and {API_KEY}")

    async def names_telegram():
        response = await installation.health()
        return response and "cannot poll" in response.text and response

    telegram.before = refuse
    await installation.start(wait=False)
    response = await until(names_telegram)
    assert response.status_code == 503
    telegram.before = None
    await installation.healthy()
    for secret in (TOKEN.partition(":")[2], API_KEY):
        assert secret not in installation.log + response.text

    await installation.stop(signal.SIGKILL)
    await until(lambda: not installation.processes())


@pytest.mark.slow
async def test_an_outside_redis_is_used_in_place_of_the_embedded(
    installation, store, tmp_path, ada
):
    url = Settings(home=tmp_path / "home").store_url
    installation.values |= {"home": tmp_path / "other", "redis_url": url}
    await installation.start()
    await ada.asks("hi", "You said: hi")
    assert await store.redis.hexists("accounts", ada.account)
    assert not installation.children("redis")


async def test_a_taken_port_gets_one_line(installation):
    with socket.create_server(("127.0.0.1", installation.values["console_port"])):
        ran = await installation.command("run")
    assert ran.status == 1
    [line] = ran.err.splitlines()
    assert "RECADO_CONSOLE_PORT" in line


@pytest.mark.settings(console_port="eighty")
async def test_a_wrong_setting_gets_one_line(installation):
    ran = await installation.command("run")
    assert (ran.status, ran.err) == (1, "RECADO_CONSOLE_PORT: must be a valid integer\n")
