import json

import pytest

from tests.standins.model import call, say


@pytest.fixture
def add(recado):
    def add(name, text, encoding="utf-8"):
        folder = recado.settings.home / "skills" / name
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_bytes(text.encode(encoding))
        return folder

    return add


async def test_a_skill_is_picked_up_on_the_next_message_and_loaded_on_demand(add, model, ada):
    await ada.asks("hi", "You said")
    folder = add(
        "tea",
        "---\r\nname: tea\r\ndescription: Use when: brewing té\r\n---\r\nSteep it.",
        "utf-8-sig",
    )
    (folder / "times.md").write_text("Three minutes.")
    loads = [
        call("load", name="skill:tea", file=file) for file in ("", "times.md", "../../redis/lock")
    ]
    model.will(*loads, say("Done."))
    await ada.asks("tea?", "Done.")

    assert "skill:tea: Use when: brewing té" in model.last.text("system")
    assert "Steep it." not in model.last.text("system")
    body, file, outside = model.last.results
    assert (body.startswith("Steep it."), file) == (True, "Three minutes.")
    assert "not a file of that skill" in outside


async def test_skills_lists_them_and_reports_a_broken_one(add, model, ada):
    add("bare", "---\nname: bare\n---\n# Folding shirts\nFold.")
    add("broken", "---\nname: [oops\n---\nText")
    listing = (await ada.asks("/skills", "research:")).text
    assert "bare: Folding shirts" in listing
    assert "broken is skipped: its front matter is not valid YAML" in listing
    await ada.asks("hi", "You said")
    assert "broken" not in model.last.text("system")


async def test_hi_stays_small_however_many_there_are(add, model, ada):
    for number in range(200):
        add(f"skill-{number}", f"---\ndescription: {'words ' * 150}\n---\nText")
    await ada.asks("hi", "You said")
    tools = json.dumps(model.last.body["tools"], separators=(",", ":"))
    assert len(model.last.text("system")) + len(tools) <= 12_000
