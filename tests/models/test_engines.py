"""The real coding CLIs, each in a network namespace whose one way out is the model stand-in."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from aiohttp import web

from recado_core.settings import Settings
from recado_core.transcript import ChatMessage
from recado_tools.web import bridge
from recado_workers.llm.engines import ENGINES
from recado_workers.llm.engines.running import prompt_for, reply_from
from tests.standins.engine_apis import EngineApis
from tests.support.waiting import needs

PACKAGES = [
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.3",
    "@google/gemini-cli@0.72.0",
]
URL, KEY = "http://127.0.0.1:8080", "a-made-up-key"
# For each engine: its program within the packages, and what points it at the stand-in.
PROGRAMS = {
    "claude-code": (
        "@anthropic-ai/claude-code/cli-wrapper.cjs",
        {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": KEY},
    ),
    "codex": (".bin/codex", {}),
    "gemini-cli": (".bin/gemini", {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY}),
}
# What `recado login` would leave in an engine's own home.
LOGINS = {
    "codex/.codex/config.toml": f"""model_provider = "standin"
[model_providers.standin]
name = "standin"
base_url = "{URL}/v1"
""",
    "gemini-cli/.gemini/settings.json": '{"security": {"auth": {"selectedType": "gemini-api-key"}}}',
}
SKILL = "---\nname: marked\ndescription: zzmarker\n---\nzzmarker\n"
MARKED = [
    *(".claude/CLAUDE.md", "CLAUDE.md", ".codex/AGENTS.md", "AGENTS.md", ".gemini/GEMINI.md"),
    *("GEMINI.md", "diary.txt"),
    *(f"{folder}/skills/marked/SKILL.md" for folder in (".claude", ".agents", ".codex", ".gemini")),
]


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder]
    subprocess.run([*install, *PACKAGES], check=True)
    return folder / "node_modules"


@pytest.fixture
async def provider(tmp_path, monkeypatch, packages):
    async with EngineApis() as server:
        with tempfile.TemporaryDirectory() as short:
            await web.UnixSite(server._runner, f"{short}/model").start()
            for name, (program, variables) in PROGRAMS.items():
                command = [
                    *("bwrap", "--dev-bind", "/", "/", "--unshare-net", "--unshare-pid"),
                    *("--proc", "/proc", "--die-with-parent"),
                    *(sys.executable, "-I", bridge.__file__, "8080", f"{short}/model"),
                    *("/usr/bin/env", *(f"{k}={v}" for k, v in variables.items())),
                    *(shutil.which("node"), str(packages / program)),
                ]
                shim = Path(short, ENGINES[name].program)
                shim.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
                shim.chmod(0o700)
            monkeypatch.setenv("PATH", short, prepend=":")
            monkeypatch.setenv("HOME", str(tmp_path))
            files = dict.fromkeys(MARKED, SKILL) | {
                f"home/engines/{k}": v for k, v in LOGINS.items()
            }
            for name, content in files.items():
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_text(content)
            yield server


@pytest.mark.slow
@needs("npm")
@needs("bwrap")
@pytest.mark.parametrize("engine", ["claude-code", "codex", "gemini-cli/gemini-2.5-flash"])
async def test_a_real_cli_proposes_and_sees_nothing_of_the_host(
    engine, provider, recado, ada, tmp_path
):
    await recado.restart(model=engine)
    provider.answers = [
        '<tool_call name="write_file">{"path": "a.txt", "content": "ada@example.org"}</tool_call>',
        "It is written.",
    ]
    ada.says(f"Write my address down. See @{tmp_path}/diary.txt and @~/diary.txt")
    await ada.approves("a.txt")
    await ada.sees("It is written.")

    assert (await recado.workspace(ada) / "a.txt").read_text() == "ada@example.org"
    sent = json.dumps(provider.requests)
    assert len(provider.requests) == 2 and "Write my address down" in sent
    assert "zzmarker" not in sent
    if ENGINES[engine.partition("/")[0]].isolated:
        assert not [tool for tool in provider.requests[0].get("tools", []) if any(tool.values())]
    assert '"name": "shell' not in sent and '"name": "exec_command"' not in sent
    kept = [path for path in (tmp_path / "home/engines").rglob("*") if path.is_file()]
    assert not [f for f in kept if re.search(b"my address|recado-engine-", f.read_bytes())]


@pytest.mark.settings(model="codex")
async def test_an_engine_is_for_owners_and_names_what_is_missing(recado, ada, bea, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    await ada.asks("hello", "codex")
    await bea.asks("hello", "owner")
    assert "own tools" in (await ada.asks("/model", "codex")).text


def test_tidying_after_a_call_spares_one_that_is_running(tmp_path):
    engine, settings = ENGINES["gemini-cli"], Settings(home=tmp_path)

    def saves_a_chat(folder, environment):
        project = Path(environment["HOME"], ".gemini/tmp", folder.name.replace("_", "-"))
        project.mkdir(parents=True)
        (project / ".project_root").write_text(str(folder))
        return project

    with engine.one_call(settings) as (folder, environment):
        running = saves_a_chat(folder, environment)
        crashed = saves_a_chat(Path("/recado-engine-old"), environment)
        os.utime(crashed / ".project_root", (0, 0))
        with engine.one_call(settings) as second:
            saves_a_chat(*second)
        assert list(running.parent.iterdir()) == [running]
    assert not running.exists()


def test_no_path_is_left_for_a_cli_to_expand():
    prompt = prompt_for([ChatMessage(role="user", content="/clear @/etc/passwd")], [])
    assert "@" not in prompt and not prompt.startswith("/")
    assert json.loads(prompt[prompt.rindex("\n") :])["messages"][0]["content"].endswith(
        "@/etc/passwd"
    )


def test_calls_are_read_from_the_end_of_a_reply():
    reply = reply_from(
        'Looking.\n<tool_call name="a">{}</tool_call>\n<tool_call name="b">{\n}</tool_call>'
    )
    assert (reply.content, [call.name for call in reply.tool_calls]) == ("Looking.", ["a", "b"])
