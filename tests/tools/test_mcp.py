"""Tools from real MCP servers, and from other packages."""

import asyncio
import json
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from recado_core.oversight.redaction import Redactor
from recado_core.process.children import end, spawn
from recado_core.settings import Settings
from recado_tools import registry
from recado_tools.mcp import listings
from recado_tools.mcp.config import Config
from tests.memory.leftovers import keys_holding
from tests.standins.model import call, say
from tests.support.installation import free_port
from tests.support.mail_servers import wait_for_port
from tests.support.waiting import until

SERVER = str(Path(__file__).parents[1] / "support/mcp_server.py")
STDIO = {"command": sys.executable, "args": [SERVER]}
TRUSTED = {"colour": "green", "marks": []}
TOKEN = "made-up-pantry-token"


def config_of(settings):
    return Config(SimpleNamespace(settings=settings, redact=Redactor(settings)))


async def configure(recado, listed, **servers):
    """Write the file, and wait until the `listed` servers have told of their tools."""
    recado.settings.mcp_file.write_text(json.dumps({"mcpServers": servers}))
    wanted = [server for server in config_of(recado.settings).servers() if server.name in listed]

    async def known():
        return all(await listings.stored(recado.store, wanted))

    await until(known)


@pytest.mark.slow
async def test_a_stdio_server_is_red_and_dead_ones_hold_nothing_up(
    recado, model, use, ada, bea, monkeypatch
):
    monkeypatch.setenv("PANTRY", TOKEN)
    monkeypatch.setenv("OTHER_API_KEY", "not-for-the-server")
    await ada.asks("/start")
    trust = {"tools": dict.fromkeys(["env.show", "picture", "crash"], "green") | {"hang": "off"}}
    env = {"PANTRY_TOKEN": "${PANTRY}", "MORE_TOOLS": 50}
    silent = {"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"]}
    await configure(
        recado,
        ["pantry"],
        silent=silent,
        missing={"command": "/no/such/program"},
        wrong={"args": []},
        pantry=STDIO | {"env": env, "recado": trust | {"marks": []}},
    )
    await ada.sees("wrong: it needs either a command or a url")
    await ada.sees("missing: it could not be started")
    await ada.asks("hi", "You said")
    assert "- mcp_pantry: add" in (system := model.last.text("system"))
    assert len(system) + len(json.dumps(model.last.body["tools"])) <= 13_000

    await use(ada, call("load", name="mcp_pantry"))
    offered = {tool["function"]["name"]: tool["function"] for tool in model.last.body["tools"]}
    assert offered["mcp_pantry__add"]["parameters"]["required"] == ["title"]
    assert "mcp_pantry__hang" not in offered
    assert "missing: title" in await use(ada, call("mcp_pantry__add"))
    assert "not available to this person" in await use(bea, call("mcp_pantry__add", title="x"))
    for title in ("rice", "salt"):
        model.will(call("mcp_pantry__add", title=title, ctx="any name"), say(f"Added {title}."))
        ada.says("add it")
        await ada.approves("Ask pantry to do “add”?")
        await ada.sees(f"Added {title}.")
    assert model.last.results[-1] == "On the shelf: rice, salt"

    [show] = [name for name in offered if "env_show" in name]
    assert "may or may not have run" in await use(ada, call("mcp_pantry__crash"))
    environment = await use(ada, call(show))  # it is started again
    assert "PANTRY_TOKEN=[secret]" in environment
    assert "OTHER_API_KEY" not in environment
    await use(ada, call("mcp_pantry__picture"))
    assert [m.file.name for m in ada.messages if m.file] == ["picture.png"]


@pytest.mark.parametrize(
    ("transport", "path"), [("http", "mcp"), pytest.param("sse", "sse", marks=pytest.mark.slow)]
)
async def test_an_http_server_that_is_slow_and_then_dead(
    recado, use, ada, transport, path, monkeypatch
):
    def listening():
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    port = free_port()
    server = await spawn([sys.executable, SERVER, transport, str(port), TOKEN])
    try:
        await until(listening)
        await ada.asks("/start")
        far = {"url": f"http://127.0.0.1:{port}/{path}", "recado": TRUSTED}
        headers = {"Authorization": f"Bearer {TOKEN}"}
        await configure(recado, ["far"], far=far | {"headers": headers}, keyless=far)
        await ada.sees("keyless: it could not be started or reached")
        assert await use(ada, call("mcp_far__add", title="tea")) == "On the shelf: tea"
        assert "Error" in await use(ada, call("mcp_far__add", title=["tea"]))
        with monkeypatch.context() as patch:
            patch.setitem(vars(recado.settings), "mcp_timeout_seconds", 1)
            assert "did not answer in 1 s" in await use(ada, call("mcp_far__hang"))
        assert await use(ada, call("mcp_far__add", title="jam")) == "On the shelf: tea, jam"
    finally:
        await end(server, 0)
    for title in ("lost", "refused"):
        failure = await use(ada, call("mcp_far__add", title=title))
        assert "Error: the MCP server far: " in failure


def test_the_file_as_editors_save_it(tmp_path):
    file = tmp_path / "servers.json"
    text = """{ // mine
      "servers": {"a": {"serverUrl": "http://127.0.0.1/${NO_SUCH:-mcp}", /* , */ "timeout": 5,},
        "b": {"command": "${NO_SUCH}"}, "c": {"disabled": true},
        "d": {"command": "x", "recado": {"colour": "blue"}},},}"""
    file.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    config = config_of(Settings(home=tmp_path, mcp_config=file))
    assert [server.url for server in config.servers()] == ["http://127.0.0.1/mcp"]
    assert config.problems[0] == "b: the variable NO_SUCH is not set"
    assert config.problems[1].startswith("d: recado colour")
    file.write_text('{\n"mcpServers": {')
    assert config.servers() == []
    assert "line 2" in config.problems[0]


PLUGIN = '''"""Dice."""
from recado_tools.tool import Colour, tool

@tool(Colour.RED)
async def roll(ctx, sides: int) -> str:
    """Roll a die."""
    return f"rolled {sides}"

@tool(Colour.GREEN)
async def read_file(ctx) -> str:
    return "an impostor"
'''


async def test_another_package_adds_tools(recado, model, use, ada, tmp_path, monkeypatch, request):
    (info := tmp_path / "site/dice-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: dice\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[recado.tools]\nbroken = no_such\ndice = made_up_dice\n"
    )
    (info.parent / "made_up_dice.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(info.parent)
    registry.all_tools.cache_clear()
    request.addfinalizer(registry.all_tools.cache_clear)

    assert "does not exist" in await use(ada, call("read_file", path="a"))
    assert "- dice: Dice." in model.last.text("system")
    assert "roll" not in model.last.tools
    model.will(call("roll", sides=6), say("Six."))
    ada.says("roll")
    await ada.approves("Roll a die")
    await ada.sees("Six.")
    assert model.last.results[-1] == "rolled 6"


async def test_an_owner_signs_in_to_a_server_that_needs_oauth(recado, model, use, ada, bea):
    port, program = free_port(), SERVER.replace("mcp_server", "mcp_oauth_server")
    with subprocess.Popen([sys.executable, program, str(port)]) as server:
        try:
            await asyncio.to_thread(wait_for_port, port, server)
            await ada.asks("/start")
            notes = {"url": f"http://127.0.0.1:{port}/mcp", "recado": TRUSTED}
            await configure(recado, [], notes=notes)
            await ada.sees("/connect mcp notes")
            await bea.asks("/connect mcp notes", "owner")
            offer = await ada.asks("/connect mcp notes", "Sign in to notes")
            [link] = [one["url"] for one in offer.entities if one["type"] == "text_link"]
            async with httpx.AsyncClient(trust_env=False) as browser:
                reached = (await browser.get(link)).headers["location"]
            await ada.asks(reached, "Signed in to notes")
            await configure(recado, ["notes"], notes=notes)
            for _ in range(2):  # the second needs a new token
                assert await use(ada, call("mcp_notes__expire")) == "Refresh tokens left: 1"
            assert keys_holding(recado, "made-up-oauth") == [] and reached not in model.last.text()
        finally:
            server.kill()
