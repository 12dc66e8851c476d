"""Tasks for `recado eval` about lists."""

from recado_cli.evals.trial import Trial, expect, local, says, task
from recado_features.lists.data import LISTS, ListItem


async def left_on_the_list(chat: Trial) -> list[ListItem]:
    every = await LISTS.of(chat.services.store, chat.audience)
    expect(len(every) == 1, f"there are {len(every)} lists, and not one")
    return every[0].open


@task
async def list_the_shopping(chat: Trial) -> None:
    await chat.say("we're out of milk, eggs and olive oil")
    await chat.say("got the eggs")
    left = [entry.text for entry in await left_on_the_list(chat)]
    expect(len(left) == 2, f"what is left is {left}")
    says(" ".join(left), "milk", "olive oil", what="the list")
    says(await chat.say("what do I still have to buy?"), "milk", "oil")


@task
async def list_a_chore_with_a_date(chat: Trial) -> None:
    await chat.say("put the tax return on my to-do list, due the day after tomorrow")
    found = [entry.due for entry in await left_on_the_list(chat)]
    expect(found == [local(2, 0).date()], f"it is due on {found}")
