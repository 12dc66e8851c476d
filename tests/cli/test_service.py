"""`recado service`, against stand-ins for the service managers, in a temporary HOME."""

import os
import plistlib
import shlex
import subprocess
from pathlib import Path

import pytest

from recado_cli import service
from recado_cli.service.launchd import Launchd
from recado_cli.service.manager import Launch
from recado_cli.service.systemd import Systemd
from recado_core.errors import SetupError
from recado_core.settings import Settings
from tests.standins.model import API_KEY
from tests.support.installation import COMMAND
from tests.support.service_managers import ServiceManagers
from tests.support.terminal import Terminal
from tests.support.waiting import needs

UNIT = ".config/systemd/user/recado.service"


@pytest.fixture(autouse=True)
def managers(tmp_path, installation, monkeypatch):
    managers = ServiceManagers(tmp_path / "bin")
    installation.variables["PATH"] = managers.first_on()
    (tmp_path / ".env").write_text("RECADO_LOG_LEVEL=info\n")
    monkeypatch.setenv("PATH", managers.first_on())
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.delenv("SUDO_USER", raising=False)
    return managers


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path / "home")


async def test_the_units_own_command_answers(installation, managers, tmp_path, ada):
    lines = (f"{name}={value}" for name, value in installation.env.items() if "RECADO" in name)
    (tmp_path / ".env").write_text("\n".join(lines))
    ran = await installation.command("service", "install")
    assert (ran.status, "at every boot" in ran.out, "your shell" in ran.out) == (0, True, False)
    assert managers.calls[-2:] == [
        f"systemctl --user {v} recado.service" for v in ("enable", "restart")
    ]

    written = (tmp_path / UNIT).read_text()
    assert API_KEY not in written
    unit = dict(line.split("=", 1) for line in written.splitlines() if "=" in line)
    assert unit["WorkingDirectory"] == str(tmp_path)
    program, *arguments = shlex.split(unit["ExecStart"])
    env = dict(pair.split("=", 1) for pair in shlex.split(unit["Environment"]))
    installation.launch(*arguments, program=program, env=env)
    await ada.asks("hi", "You said: hi")


@needs("systemd-analyze")
def test_systemd_takes_a_unit_with_odd_paths(tmp_path):
    (folder := tmp_path / "100% mine $HOME").mkdir()
    (program := folder / "recado").symlink_to(COMMAND)
    Systemd().install(Launch(program, folder, {"RECADO_HOME": str(folder)}))
    ran = subprocess.run(["systemd-analyze", "verify", tmp_path / UNIT], capture_output=True)
    assert (ran.returncode, ran.stderr) == (0, b"")


def test_a_path_cannot_add_a_line_to_the_unit(tmp_path):
    with pytest.raises(SetupError, match="cannot hold"):
        Systemd().install(Launch(Path(COMMAND), tmp_path / "a\nExecStartPre=/bin/true", {}))
    assert not (tmp_path / UNIT).exists()


def test_it_does_not_promise_a_start_at_boot_without_lingering(managers, settings):
    managers.refuse("enable-linger")
    assert "sudo loginctl enable-linger" in service.install(settings)


def test_settings_that_only_the_shell_has_are_named(settings, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-only-here")
    said = service.install(settings)
    assert "OPENAI_API_KEY" in said and "sk-only-here" not in said


@pytest.mark.parametrize(("refused", "reason"), [("show", "not running"), ("restart", "refuses")])
def test_a_failure_leaves_no_service(managers, settings, refused, reason):
    managers.refuse(f" {refused} ")
    with pytest.raises(SetupError, match=reason):
        service.install(settings)
    assert not service.is_installed()


def test_removing_it_stops_it(managers, settings):
    service.install(settings)
    assert "removed" in service.remove()
    assert "systemctl --user disable --now recado.service" in managers.calls
    assert "No service" in service.remove()


def test_a_mac_gets_an_agent(managers, tmp_path):
    managers.refuse("print")
    (launchd := Launchd()).install(Launch(Path(COMMAND), tmp_path / "a <b> & c", {"A": "b"}))
    agent = plistlib.loads((tmp_path / "Library/LaunchAgents/recado.plist").read_bytes())
    assert agent["ProgramArguments"] == [COMMAND, "run"] and agent["KeepAlive"]
    assert agent["WorkingDirectory"] == str(tmp_path / "a <b> & c")
    assert managers.calls == [f"launchctl bootstrap gui/{os.getuid()} {launchd.file}"]


async def test_the_first_run_offers_it_and_starts_no_second_recado(installation, tmp_path):
    installation.values["owner_digest"] = "07:00"
    (tmp_path / "home").mkdir()
    (tmp_path / "home/setup-unfinished").touch()
    terminal = Terminal(installation, {"TERM": "dumb"}, "run", no_systemd=False)
    await terminal.answers(("start it with this machine", ""))
    assert await terminal.status() == 0
    assert (tmp_path / UNIT).exists()
