from tests.standins.model import call
from tests.stored.life import WORD
from tests.support.phone import Phone


async def fill(life):
    """A message that waits, one that was received, and a list that was shared with them."""
    life.phone.telegram.names[1004] = "Dee"
    dee = Phone(life.phone.telegram, 1004)
    await life.owner.asks(f"/people {dee.account} member")
    await dee.asks("/start", "Recado")
    await life.phone.asks(f"/tell Dee the {WORD} is out", "I have asked")
    await life.owner.asks("/tell User1002 hello", "I have asked")
    life.phone.presses(await life.phone.sees_card("wants to send"), "Accept")
    await life.phone.sees("From User1001")
    life.model.will(call("edit_list", name="chores", add=["dust"]))
    await life.owner.asks("add dust to chores", "Added")
    life.model.will(call("share_list", name="chores", person="User1002"))
    await life.owner.asks("share chores with User1002", "can now see")
    await life.phone.sees("shared the list")
