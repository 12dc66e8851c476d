from tests.standins.model import call, say
from tests.standins.telegram import File


async def fill(life):
    """They allow the workspace, have a file written unseen, and withdraw nothing."""
    life.model.will(call("write_file", path="one.txt", content="one"), say("Allowed."))
    life.phone.says("write one")
    life.phone.presses(await life.phone.sees_card("one.txt"), "Always")
    await life.phone.sees("Allowed.")
    life.model.will(call("write_file", path="two.txt", content="from the page"), say("Copied."))
    await life.phone.asks("copy it", "Copied.", document=File("page.txt", b"from the page"))
