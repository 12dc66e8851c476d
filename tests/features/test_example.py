"""The features in docs/development.md, installed as they are written there."""

import re
import subprocess
import sys
import tomllib

from tests.standins.model import call, say


def install_example(pytestconfig, site, feature="wishes"):
    page = (pytestconfig.rootpath / "docs/development.md").read_text()
    for name, content in re.findall(rf"(?ms)^`({feature}/\S+)`.*?^```\w+\n(.*?)^```", page):
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(content)
    declared = re.search(r"(?s)\[project\.entry-points.*?(?=```)", page)[0]
    project = tomllib.loads(declared.replace("wishes", feature))
    [(group, points)] = project["project"]["entry-points"].items()
    (info := site / f"{feature}-1.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {feature}\nVersion: 1\n")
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


async def test_a_button_starts_a_schedule(installation, pytestconfig, tmp_path, model, ada):
    install_example(pytestconfig, tmp_path / "site", "plants")
    installation.variables["PYTHONPATH"] = str(tmp_path / "site")
    await installation.start()
    ada.says("/plants")
    ada.presses(await ada.sees("How much water"), "2 cups")
    await ada.sees("each Sunday at 10")
    ada.says("/schedules")
    ada.presses(await ada.sees("Water the plants"), "Run 1 now")
    await ada.sees("Give the plants 2 cups of water.")
    assert not model.requests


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
