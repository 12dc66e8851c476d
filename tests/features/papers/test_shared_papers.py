"""A household's papers are found by its people, and by no one else."""

import pytest

from tests.features.papers.test_search import holds
from tests.standins.model import call
from tests.standins.telegram import File
from tests.support import family as people
from tests.support.waiting import until

pytestmark = pytest.mark.settings(**people.SETTINGS)
SEARCH = call("search_files", query="boiler")


async def test_only_the_household_finds_a_shared_paper(family):
    folder = await family.recado.workspace(family.tom)
    (folder / "manual.txt").write_text("To reset the boiler, hold the red knob")
    (folder / "diary.txt").write_text("I broke the boiler")
    await family.uses(family.tom, call("share_file", path="manual.txt"))
    for phone in (family.leo, family.leo.in_group()):
        found = await family.uses(phone, SEARCH)
        assert found.startswith("household/manual.txt, ") and "diary" not in found
    for outsider in (family.sam, family.gus.in_group()):
        assert await family.uses(outsider, SEARCH) == "No matches."


async def test_a_paper_of_the_home_group_is_found_in_private(family):
    await family.tom.in_group().mentions("look", "You said", document=File("a.txt", b"New boiler"))
    assert "home-group/received/a.txt" in await family.uses(family.leo, SEARCH)


async def test_forget_takes_a_shared_paper_out_of_the_households_index(family):
    (await family.recado.workspace(family.tom) / "a.txt").write_text("A boiler")
    await family.uses(family.tom, call("share_file", path="a.txt"))
    assert "household/a.txt" in await family.uses(family.leo, SEARCH)
    await family.tom.forgets("boiler")
    assert await family.uses(family.leo, SEARCH) == "No matches."
    await until(lambda: not holds(family.recado, "boiler"))


async def test_forget_spares_a_shared_paper_that_only_has_the_same_name(family):
    (own := await family.recado.workspace(family.tom) / "a.txt").write_text("A boiler")
    await family.uses(family.tom, call("share_file", path="a.txt"))
    own.unlink(missing_ok=True)
    own.write_text("A quokka")
    await family.uses(family.tom, SEARCH)
    await family.tom.forgets("quokka")
    assert "household/a.txt" in await family.uses(family.leo, SEARCH)
