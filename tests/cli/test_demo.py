import re

import pytest


@pytest.mark.slow
async def test_the_demo_plays_to_its_end_and_touches_nothing_of_ours(
    installation, model, telegram, tmp_path
):
    (tmp_path / ".env").write_text("RECADO_APPROVE_WRITES=false\n")
    ran = await installation.command("demo")
    assert ran.status == 0 and "ERROR" not in ran.err, ran.err
    story = ["model is a script", "web_search", "web_fetch", "21:40", "/demo/timetable", "Approve"]
    story += ["write_file", "kill -9", "Saved in trip.md", "written once"]
    assert re.search(".*".join(story), " ".join(ran.out.split())), ran.out
    assert model.requests == telegram.calls == []
    assert [path.name for path in tmp_path.iterdir()] == [".env"]
    assert installation.processes() == []
