import re
from xml.etree import ElementTree

import pytest


@pytest.mark.slow
async def test_the_demo_plays_to_its_end_and_touches_nothing_of_ours(
    installation, model, telegram, tmp_path
):
    (tmp_path / ".env").write_text("RECADO_APPROVE_WRITES=false\n")
    ran = await installation.command("demo", "--picture", "chat.svg")
    assert ran.status == 0 and "ERROR" not in ran.err, ran.err
    story = [
        "model is a script",
        "Noted",
        "whole household",
        "oranges",
        "In turn",
        "Search the web",
        "21:40",
        "/demo/timetable",
        "Approve",
    ]
    story += ["kill -9", "Saved in trip.md", "written once"]
    assert re.search(".*".join(story), " ".join(ran.out.split())), ran.out
    assert model.requests == telegram.calls == []
    assert sorted(path.name for path in tmp_path.iterdir()) == [".env", "chat.svg"]
    assert "Enjoy the island!" in "".join(
        ElementTree.parse(tmp_path / "chat.svg").getroot().itertext()
    )
    assert installation.processes() == []
