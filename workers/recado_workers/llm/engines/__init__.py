"""Coding CLIs as models, on their owner's subscription. They only propose; our loop acts.

Each runs in an empty folder with a home of its own, so none of the host's memory, instruction
files or skills reach the prompt. Recado never reads the login that is kept in that home.
"""

import contextlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recado_core.settings import Settings
from recado_core.storage.declared import (
    Backup,
    wordless,
)

# What a program needs to run and to reach its service. No key is among them.
_PASSED_ON = (
    "PATH",
    "LANG",
    "TERM",
    "HTTPS_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
)
_CODEX_OFF = (
    *("shell_tool", "unified_exec", "view_image", "image_generation", "browser_use"),
    *("computer_use", "apps", "plugins"),  # its apps are the account's mail, drive and so on
)
_ABANDONED_SECONDS = 3600  # far longer than a call


class EngineFailed(Exception):
    """An engine failed, for the reason that its CLI gave."""


@dataclass(frozen=True)
class Engine:
    name: str
    program: str
    arguments: tuple[str, ...]
    login: tuple[str, ...]
    read: Callable[[str], str]  # from its output to the model's text
    variables: dict[str, str] = field(default_factory=dict)  # "{home}" is filled in
    settings_file: tuple[str, dict[str, Any]] | None = None
    isolated: bool = True  # false if some of its own tools cannot be switched off
    caveat: str = ""  # for `recado doctor`
    tidy: Callable[[Path, Path], None] | None = (
        None  # given its home, and the folder that it ran in
    )

    @contextlib.contextmanager
    def one_call(self, settings: Settings) -> Iterator[tuple[Path, dict[str, str]]]:
        """An empty folder and an environment. What it writes of the prompt goes with them."""
        environment = self.prepare(settings)
        with (
            tempfile.TemporaryDirectory(prefix="recado-engine-") as empty,
            tempfile.TemporaryDirectory(prefix="recado-engine-") as scratch,  # for crash reports
        ):
            folder = Path(empty).resolve()
            try:
                yield folder, environment | {"TMPDIR": scratch}
            finally:
                if self.tidy:
                    self.tidy(Path(environment["HOME"]), folder)

    def prepare(self, settings: Settings) -> dict[str, str]:
        """Make its home, and return its whole environment."""
        home = settings.home / "engines" / self.name
        for folder in (home, home / ".codex") if self.name == "codex" else (home,):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        if self.settings_file:
            _merge_into(home / self.settings_file[0], self.settings_file[1])
        passed = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        own = {name: value.format(home=home) for name, value in self.variables.items()}
        return {**passed, "HOME": str(home), **own}


def _merge_into(file: Path, ours: dict[str, Any]) -> None:
    """The CLI keeps its choice of login in the same file."""
    theirs = json.loads(file.read_text()) if file.exists() else {}
    if theirs | ours != theirs:
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(theirs | ours))


def _read_claude(output: str) -> str:
    result = json.loads(output)
    if result.get("is_error"):
        raise EngineFailed(result.get("result", "no reason given"))
    return str(result["result"])


def _events(output: str) -> Iterator[dict[str, Any]]:
    return (json.loads(line) for line in output.splitlines() if line.startswith("{"))


def _read_codex(output: str) -> str:
    said = []
    for event in _events(output):
        if event["type"] == "turn.failed":
            raise EngineFailed(event.get("error", {}).get("message", "no reason given"))
        if event["type"] == "item.completed" and event["item"]["type"] == "agent_message":
            said.append(str(event["item"]["text"]))
    return said[-1]


def _read_gemini(output: str) -> str:
    result = json.loads(output)
    if error := result.get("error"):
        raise EngineFailed(error.get("message", "no reason given"))
    return str(result["response"])


def _tidy_gemini(home: Path, folder: Path) -> None:
    """Remove the chat that Gemini's CLI saved.

    It saves every chat, under a project for each folder, and has no switch to stop that.
    """
    (home / ".gemini" / "projects.json").unlink(missing_ok=True)
    for marker in list(home.glob(".gemini/*/recado-engine-*/.project_root")):
        with contextlib.suppress(FileNotFoundError):  # another call has tidied it
            abandoned = time.time() - marker.stat().st_mtime > _ABANDONED_SECONDS
            if abandoned or Path(marker.read_text()).name.lower() == folder.name:
                shutil.rmtree(marker.parent)


_ALL = (
    Engine(
        name="claude-code",
        program="claude",
        arguments=(
            *("-p", "--output-format", "json", "--tools", "", "--strict-mcp-config"),
            *("--safe-mode", "--no-session-persistence"),
        ),
        login=("auth", "login"),
        read=_read_claude,
        variables={
            "CLAUDE_CONFIG_DIR": "{home}/.claude",
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
    ),
    Engine(
        name="codex",
        program="codex",
        arguments=(
            *("exec", "--json", "--skip-git-repo-check", "--ephemeral", "-s", "read-only"),
            *(word for feature in _CODEX_OFF for word in ("--disable", feature)),
            *("--ignore-rules", "-c", 'web_search="disabled"', "-c", "project_doc_max_bytes=0"),
        ),
        login=("login", "--device-auth"),
        read=_read_codex,
        variables={"CODEX_HOME": "{home}/.codex"},
        isolated=False,
    ),
    Engine(
        name="gemini-cli",
        caveat="Gemini CLI stopped serving personal subscriptions on 2026-06-18.",
        program="gemini",
        arguments=("-p", "Reply as instructed above.", "-o", "json", "--skip-trust", "-e", "none"),
        login=(),
        read=_read_gemini,
        tidy=_tidy_gemini,
        variables={"GEMINI_CLI_HOME": "{home}"},
        settings_file=(
            ".gemini/settings.json",
            {"tools": {"core": []}, "privacy": {"usageStatisticsEnabled": False}},
        ),
    ),
)
ENGINES = {engine.name: engine for engine in _ALL}


DATA = wordless(
    "engines' logins", folders=("engines",), lasts="until it is removed", backup=Backup.WITH_SECRETS
)
