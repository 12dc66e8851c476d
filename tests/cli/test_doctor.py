import os

import pytest

from recado_core.settings import Settings
from tests.support.installation import free_port
from tests.support.waiting import needs


def line_about(ran, words):
    """With the fix that follows it."""
    lines = [*ran.out.splitlines(), ""]
    at = next((n for n, line in enumerate(lines) if words in line), None)
    assert at is not None, ran
    return f"{lines[at]}\n{lines[at + 1]}"


@needs("bwrap")
@needs("chromium")
@pytest.mark.slow
async def test_a_sound_installation_passes(installation, model, telegram):
    installation.values["searxng_url"] = None
    ran = await installation.command("doctor")
    assert (ran.status, ran.err) == (0, ""), ran
    for subject in ("Disk", "Sandbox", "Browser", "Telegram", "Redis", "Chroma", "openai/standin"):
        assert line_about(ran, f" {subject}: ").startswith("ok")
    assert len(model.requests) == 1
    assert "doctor" in (await installation.command("usage")).out


@pytest.mark.slow
async def test_each_fault_is_named_with_its_fix(installation, store, telegram, tmp_path):
    await store.redis.config_set("appendfsync", "everysec")
    telegram.privacy_mode = True
    installation.values |= {
        "redis_url": Settings(home=tmp_path / "home").store_url,
        "chroma_url": f"http://127.0.0.1:{free_port()}",
        "model_api_key": "a-key-that-is-wrong",
        "model_code": "codex",
        "browser_path": "/bin/false",
        "min_free_mb": 10**9,
        "embedder": "local",
        "time_zone": "UTC",
    }
    ran = await installation.command("doctor")
    assert ran.status == 1 and "a-key-that-is-wrong" not in ran.out + ran.err
    for words, fix in {
        "FAULT    Redis": "appendfsync always",
        "FAULT    Chroma": "RECADO_CHROMA_URL",
        "refused the key": "recado init",
        "FAULT    codex": "recado login codex",
        "FAULT    Browser": "RECADO_BROWSER_PATH",
        "FAULT    Disk": "Free some space",
        "FAULT    Search": "RECADO_SEARXNG_URL",
        "warning  Embedder": "recado prefetch",
        "warning  Telegram": "again",
        "RECADO_TIME_ZONE": "RECADO_TIMEZONE",
    }.items():
        assert fix in line_about(ran, words)


@pytest.mark.parametrize("wrong", [{"timezone": "Mars/Olympus"}, {"redis_url": "unix:///nowhere"}])
async def test_what_stops_other_commands_is_a_finding(installation, wrong):
    installation.values |= wrong | {"browser_path": "/bin/false"}
    ran = await installation.command("doctor")
    assert ran.status == 1 and not ran.err
    assert line_about(ran, f"RECADO_{next(iter(wrong)).upper()}").startswith("FAULT")


async def test_a_retired_model_and_an_ended_subscription_are_warned_of(installation):
    installation.values |= {"model": "openai/claude-sonnet-4-5", "browser_path": "/bin/false"}
    installation.values |= {"model_code": "gemini-cli"}
    (program := installation.folder / "gemini").touch(0o755)
    program.write_text("#!/bin/sh\necho Please sign in >&2")
    installation.variables = {"PATH": f"{installation.folder}:{os.defpath}"}
    ran = await installation.command("doctor")
    assert "claude-sonnet-5-5" in line_about(ran, "2026-11-30")
    assert "API key" in line_about(ran, "2026-06-18")
