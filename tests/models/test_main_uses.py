"""The four main uses, through the real command, on each provider's own protocol."""

import pytest

from tests.standins.model import call, echo, say
from tests.standins.providers import PROVIDERS
from tests.support.researchers import Researchers
from tests.support.web import searxng, site, web_settings

__all__ = ["searxng", "site"]
pytestmark = pytest.mark.slow


@pytest.fixture(params=PROVIDERS)
def more_settings(request, providers, site, searxng):
    return providers.settings(request.param) | web_settings(site, searxng)


def digest(request):
    if request.text("system").startswith("You write a news digest"):
        return say("1 | Three laptops | One of them is cheap.")


async def test_the_main_uses(installation, providers, site, searxng, ada):
    await installation.start()

    providers.will(
        call("edit_list", name="shopping", add=["milk"]),
        call("set_reminder", text="Buy milk", in_seconds=3600),
        say("It keeps for a week."),
    )
    answer = await ada.asks("add milk, remind me to buy it, and how long does it keep?", "a week")
    assert "Added: milk" in answer.text and "Reminder: Buy milk" in answer.text

    first, second = (call("write_file", path=f"{name}.txt", content="Dear Sir") for name in "ab")
    providers.will(first + second, call("write_file", path="b.txt", content="Hiya"), say(""))
    ada.says("write two notes")
    await ada.sees_card("Dear Sir")
    ada.says("make the second less formal")
    await ada.approves("Hiya")
    await ada.sees("✓ Done: Write b.txt")
    written = {file.name: file.read_text() for file in installation.folder.rglob("[ab].txt")}
    assert written == {"a.txt": "Dear Sir", "b.txt": "Hiya"}
    providers.script = echo
    await ada.asks("thanks", "You said: thanks")

    Researchers(providers, site, searxng)
    providers.asides.append(digest)
    await ada.asks("/digest topics laptops", "laptops")
    await ada.asks("/digest now", "One of them is cheap.")

    await ada.in_group().asks("/enable", "I am now on")
    await ada.in_group().asks("/research which laptop?", "Buy the Alpha")
