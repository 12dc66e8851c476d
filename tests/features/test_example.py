"""The feature in docs/development.md, installed as it is written there."""

import re
import subprocess
import sys
import tomllib

from tests.standins.model import call, say


def install_example(pytestconfig, site):
    page = (pytestconfig.rootpath / "docs/development.md").read_text()
    for name, content in re.findall(r"(?ms)^`(wishes/\S+)`.*?^```\w+\n(.*?)^```", page):
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(content)
    project = tomllib.loads(re.search(r"(?s)\[project\.entry-points.*?(?=```)", page)[0])
    [(group, points)] = project["project"]["entry-points"].items()
    (info := site / "wishes-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: wishes\nVersion: 1\n")
    lines = [f"{name} = {module}" for name, module in points.items()]
    (info / "entry_points.txt").write_text("\n".join([f"[{group}]", *lines]))


async def test_it_works_whole(installation, pytestconfig, tmp_path, model, ada, bea):
    install_example(pytestconfig, tmp_path / "site")
    installation.variables["PYTHONPATH"] = str(tmp_path / "site")
    await installation.start()
    model.will(call("add_wish", text="a pony") + call("add_wish", text="a kite"), say("Done."))
    await ada.asks("I wish", "Done.")
    assert model.last.results == ["It is in the jar."] * 2
    await ada.asks("/wishes", "2 wishes")
    await bea.asks("/wishes", "0 wishes")
    assert "Wishes (1)" in await ada.forgets("pony")
    await ada.asks("/wishes", "One wish: a kite")


def test_the_released_imports_work():
    from recado_core.identity import people
    from recado_core.people import Role
    from recado_core.transcript import Mark
    from recado_tools.context import ToolContext
    from recado_tools.tool import Colour, ToolError, tool

    @tool(Colour.RED, marks=[Mark.OUTWARD], role=Role.OWNER, safe_to_repeat=True, family="dice")
    async def roll(ctx: ToolContext, sides: int = 6) -> str:
        raise ToolError("no dice.")

    assert people.Role is Role
    assert roll.schema["function"]["parameters"]["properties"]["sides"]["default"] == 6


def test_the_gateway_loads_every_feature_and_nothing_heavy():
    program = """
import sys
import recado_bot.gateway
from recado_bot.commands import every_command
assert "forget" in every_command()
heavy = ("litellm", "chromadb", "recado_workers", "recado_tools", "recado_memory")
assert not [name for name in sys.modules if name.startswith(heavy)]
"""
    subprocess.run([sys.executable, "-c", program], check=True)
