"""The sandbox, probed with files and servers that the test sets up."""

import os

import pytest

from recado_tools.shell import sandbox
from tests.standins.model import call
from tests.support.waiting import needs

pytestmark = [needs("bwrap"), pytest.mark.settings(approve_commands=False)]


@pytest.fixture
def more_settings(tmp_path):
    return {"allowed_directories": str(tmp_path), "home": tmp_path / "data/recado"}


@pytest.fixture
def run(use, ada):
    return lambda command: use(ada, call("run_command", command=command))


async def test_it_runs_in_the_workspace_and_reports_the_status(recado, run, ada, tmp_path):
    output = await run(f"pwd; touch {tmp_path}/made; echo oops >&2; exit 3")
    assert output == f"{await recado.workspace(ada)}\noops\n\n[exit status 3]"
    assert (tmp_path / "made").exists()


async def test_it_has_no_network(run, model):
    port = model.url.rpartition(":")[2]
    assert "Connection refused" in await run(f"echo > /dev/tcp/127.0.0.1/{port}")


async def test_it_sees_no_secrets(recado, run, bea, tmp_path, tmp_path_factory):
    os.environ["SOME_SETTING"] = "hush"
    outside = tmp_path_factory.mktemp("outside") / "file"
    files = [outside, tmp_path / ".env", await recado.workspace(bea) / "diary"]
    for file in files:
        file.write_text("# hush")
    output = await run(f"env; cat /proc/*/environ {' '.join(map(str, files))}")
    assert "hush" not in output
    assert "PATH=" in output


async def test_it_cannot_move_recados_data_or_plant_settings(run, tmp_path):
    await run(f"cd {tmp_path}; mv data moved; echo RECADO_ALLOW=* > .env; mv .env x")
    assert (tmp_path / "data/recado/redis").is_dir()
    assert (tmp_path / ".env").read_text() == ""


@pytest.mark.settings(command_timeout_seconds=1)
async def test_time_is_limited(run):
    assert "ran for more than 1 s" in await run("sleep 600")


@pytest.mark.settings(command_memory_mb=100)
async def test_memory_and_output_are_limited(run):
    assert "MemoryError" in await run("python3 -c 'bytearray(300 * 2**20)'")
    output = await run("yes")
    assert len(output) < 21_000
    assert "printed more than" in output


async def test_with_no_sandbox_the_shell_is_off_until_allowed(recado, run, monkeypatch):
    monkeypatch.setattr(sandbox, "problem", lambda: "bubblewrap is not installed")
    assert "RECADO_UNSANDBOXED_SHELL" in await run("echo hi")
    await recado.restart(unsandboxed_shell=True)
    assert await run("echo hi") == "hi\n\n[exit status 0]"
