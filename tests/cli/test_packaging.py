"""Recado installed without its checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
A_FEATURE = "recado_features/*/__init__.py"
INVENTORY = """
import json, recado_core
from recado_core.installed import folders
from recado_core.text.places import find_town
from recado_core.text.catalogue import entries, languages

assert find_town("Bilbao").zone == "Europe/Madrid"
features = sorted(folder.name for folder in folders())
texts = {language: sorted(entries(language)) for language in languages()}
print(json.dumps([recado_core.__path__[0], features, texts]))
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
async def test_an_installed_package_chats(installation, tmp_path, source):
    def run(*command):
        subprocess.run(list(map(str, command)), check=True, cwd=ROOT)

    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist")
        [target] = (tmp_path / "dist").iterdir()
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    run(sys.executable, "-m", "uv", "pip", "install", "-q", "-p", tmp_path / "venv", target)

    installation.program = str(tmp_path / "venv/bin/recado")
    ran = await installation.command("chat", "-m", "hi")
    assert (ran.status, ran.out) == (0, "You said: hi\n")

    ran = await installation.command("update")
    named = target if source == "git" else "NEW.whl"
    assert ran.status == 1 and "pip install" in ran.err and named in ran.err

    # The git URL gives the last commit and the wheel the files on disk, so ask for what both have.
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD"]
    tracked = map(Path, subprocess.check_output(listing, cwd=ROOT, text=True).splitlines())
    packaged = {
        Path(*file.parts[1:])
        for file in tracked
        if file.parent.parts[1:] and file.parts[1].startswith("recado_") and (ROOT / file).exists()
    }
    asking = [tmp_path / "venv/bin/python", "-I", "-c", INVENTORY]
    where, features, texts = json.loads(subprocess.check_output(asking, cwd=tmp_path))
    assert Path(where).is_relative_to(tmp_path)
    assert {*features} >= {file.parts[1] for file in packaged if file.match(A_FEATURE)} > set()
    assert all(texts[language] == texts["en"] for language in ("es", "de", "fr", "pt", "ru"))
    # Templates, styles and skills are not imported, so nothing above would miss them.
    assert Path("recado_features/documents/document.typ") in packaged
    assert [file for file in packaged if not (Path(where).parent / file).is_file()] == []
