"""Recado installed without its checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.mark.parametrize("source", ["wheel", "git"])
async def test_an_installed_package_chats(installation, tmp_path, source):
    def run(*command):
        subprocess.run(list(map(str, command)), check=True, cwd=ROOT)

    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist")
        [target] = (tmp_path / "dist").iterdir()
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "-q", target)

    installation.program = str(tmp_path / "venv/bin/recado")
    ran = await installation.command("chat", "-m", "hi")
    assert (ran.status, ran.out) == (0, "You said: hi\n")
