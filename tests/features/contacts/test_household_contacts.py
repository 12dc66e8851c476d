"""A `.vcf` file that a household shares."""

import pytest

from tests.standins.model import call
from tests.standins.telegram import File
from tests.support.calendar_server import card
from tests.support.family import SETTINGS, family, strangers

__all__ = ["family", "strangers"]


@pytest.fixture
def more_settings():
    return SETTINGS


async def test_a_card_from_the_home_group_is_found_only_by_the_household(family):
    plumber = File("plumber.vcf", card("Pablo", "TEL:5550101").encode())
    await family.tom.in_group().mentions("our plumber", "You said", document=plumber)
    finding = call("find_contact", name="Pablo")
    assert "5550101" in await family.uses(family.leo, finding)
    assert "5550101" not in await family.uses(family.sam, finding)
