"""Recado installed without its checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
INVENTORY = """
import json, recado_core
from recado_core.feature import folders
from recado_core.text.catalogue import entries, languages
from recado_tools.registry import all_tools

features = sorted(folder.name for folder in folders())
texts = {language: sorted(entries(language)) for language in languages()}
print(json.dumps([recado_core.__path__[0], features, texts, sorted(all_tools())]))
"""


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

    def inventory(python):
        command = [python, "-I", "-c", INVENTORY]
        return json.loads(subprocess.check_output(command, cwd=tmp_path))

    where, *installed = inventory(tmp_path / "venv/bin/python")
    assert Path(where).is_relative_to(tmp_path)
    assert installed == inventory(sys.executable)[1:]
    assert set(installed[1]) >= {"en", "es", "de", "fr", "pt", "ru"}

    # Templates, styles and skills are not imported, so nothing above would miss them.
    tracked = subprocess.check_output(["git", "ls-files", "*/recado_*/*"], cwd=ROOT, text=True)
    packaged = [name.split("/", 1)[1] for name in tracked.splitlines()]
    assert "recado_tools/writing/document.typ" in packaged
    assert [name for name in packaged if not (Path(where).parent / name).is_file()] == []
