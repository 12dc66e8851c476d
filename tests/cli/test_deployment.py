"""The deployment files, as far as they can be tried with no Docker engine."""

import json
import os
import re
import shutil
import subprocess
import sys
from asyncio import to_thread
from pathlib import Path

import pytest
import yaml

from recado_core.settings import Settings
from tests.standins.model import call
from tests.support.installation import free_port
from tests.support.waiting import needs, until

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


class AsProcesses:
    """Each service's own command, settings and health check. Only addresses and folders differ."""

    def __init__(self, installation):
        self.installation = installation
        self.ports = {port: str(free_port()) for port in ("6379", "8000", "4111")}

    def _local(self, service, words):
        for volume in service["volumes"]:
            name, path = volume.split(":")
            (folder := self.installation.folder / name).mkdir(exist_ok=True)
            words = [str(folder) if word == path else word for word in words]
        words = [
            re.sub(r"0\.0\.0\.0|host\.docker\.internal|(?<=//)(redis|chroma)", "127.0.0.1", word)
            for word in words
        ]
        return [re.sub(r"\b(6379|8000|4111)\b", lambda m: self.ports[m[0]], w) for w in words]

    def _environment(self, service):
        given = service.get("environment", {})
        own = dict(zip(given, self._local(service, list(given.values())), strict=True))
        path = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
        return self.installation.env | own | path  # the first stands for .env

    def up(self, name):
        service = SERVICES[name]
        program, *arguments = self._local(service, service["command"])
        return self.installation.launch(*arguments, program=program, env=self._environment(service))

    async def is_healthy(self, name):
        service = SERVICES[name]
        check = self._local(service, service["healthcheck"]["test"][1:])
        ran = await to_thread(
            subprocess.run, check, env=self._environment(service), capture_output=True
        )
        return ran.returncode == 0

    async def healthy(self, *names):
        for name in names:
            await until(lambda name=name: self.is_healthy(name), lambda: self.installation.log)


@needs("redis-server")
@needs("curl")
@pytest.mark.slow
async def test_the_compose_files_commands_serve_and_a_standby_takes_over(installation, model, ada):
    compose = AsProcesses(installation)
    compose.up("redis"), compose.up("chroma")
    await compose.healthy("redis", "chroma")
    assert not await compose.is_healthy("worker")
    first_gateway, first_worker = compose.up("gateway"), compose.up("worker")
    model.will(call("remember", text="The boat is called Quokka"))
    await ada.asks("remember my boat", "Noted")
    for name in ("gateway", "worker", "console"):
        compose.up(name)
    await compose.healthy(*SERVICES)

    await until(lambda: "Standing by for telegram" in installation.log)
    first_gateway.kill(), first_worker.terminate()
    assert await to_thread(first_worker.wait) == 0
    await ada.asks("hello", "You said")
    assert "Quokka" in model.last.text("user")
    assert not (installation.folder / "home" / "redis").exists()
    assert not (installation.folder / "home" / "chroma").exists()


def test_only_the_console_is_published_and_only_on_loopback():
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published == {"console": ["127.0.0.1:4111:4111"]}
    assert all("healthcheck" in service and "volumes" in service for service in SERVICES.values())


def test_a_container_reaches_the_examples_ollama_on_the_host(monkeypatch):
    example = dict(
        re.findall(r"(?m)^# (RECADO_MODEL\w*)=(.+)", (ROOT / ".env.example").read_text())
    )
    for name, value in example.items():
        monkeypatch.setenv(name, value)
    assert Settings().model_api_base == "http://127.0.0.1:11434"
    for name, value in SERVICES["worker"]["environment"].items():
        monkeypatch.setenv(name, value)
    found = Settings(searxng_url="http://localhost", embedder_api_base="http://localhost.test/v1")
    assert found.model_api_base == "http://host.docker.internal:11434"
    assert found.searxng_url == "http://host.docker.internal"
    assert found.embedder_api_base == "http://localhost.test/v1"
    assert SERVICES["worker"]["extra_hosts"] == ["host.docker.internal:host-gateway"]


def test_what_the_image_installs_has_the_transcriber():
    recipe = (ROOT / "deploy/Dockerfile").read_text()
    assert 'ARG EXTRAS="voice ocr"' in recipe and 'make install EXTRAS="$EXTRAS"' in recipe
    assert re.search(r"(?m)^faster-whisper==", (ROOT / "requirements/voice.txt").read_text())


def test_the_images_build_context_has_all_that_the_install_needs():
    kept = re.findall(r"(?m)^!(.+)", (ROOT / ".dockerignore").read_text())
    packages = re.findall(r'"(\w+)/recado_\w+"', (ROOT / "pyproject.toml").read_text())
    assert {*packages, "requirements", "Makefile", "README.md", "LICENSE"} <= set(kept)


@pytest.mark.slow
@needs("docker-compose")
def test_compose_takes_the_file(tmp_path):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    shutil.copy(ROOT / ".env.example", tmp_path / ".env")
    config = json.loads(subprocess.check_output(["docker-compose", "config", "--format", "json"]))
    assert config["services"]["worker"]["environment"]["RECADO_MODEL"].startswith("openrouter/")


@pytest.mark.slow
@needs("caddy")
def test_caddy_takes_its_file():
    config = subprocess.check_output(["caddy", "adapt", "--config", ROOT / "deploy/Caddyfile"])
    assert b'"dial":"127.0.0.1:4111"' in config


@pytest.mark.slow
@needs("systemd-analyze")
def test_systemd_takes_the_unit(tmp_path):
    unit = (ROOT / "deploy/recado.service").read_text()
    (tmp_path / "recado.service").write_text(unit.replace("/opt/recado/.venv", sys.prefix))
    ran = subprocess.run(["systemd-analyze", "verify", "./recado.service"], capture_output=True)
    assert (ran.returncode, ran.stderr) == (0, b"")
