"""Lists, messages to another member, and watches."""

from recado_cli.evals.site import PAGES
from recado_cli.evals.trial import Trial, expect, local, says, task
from recado_core.identity import people
from recado_core.identity.ids import AccountId
from recado_core.identity.people import Role
from recado_core.mailbox.messages import Sender
from recado_core.schedules import changes
from recado_features.lists.data import LISTS, Entry

_KETTLE = "Brass kettle", "A kettle that holds 1.5 litres. Price: {} euros. {} people like it."


async def left_on_the_list(chat: Trial) -> list[Entry]:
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


@task
async def tell_another_member(chat: Trial) -> None:
    """Noor has no app here, so it is the call that is judged, and not its delivery."""
    noor = Sender(account=AccountId("terminal:noor"), name="Noor Haddad")
    member = people.newcomer(noor).but(grants={noor.account: Role.MEMBER})
    await people.register(chat.services.store, member)
    await chat.say("let Noor know I'll be 20 minutes late")
    made = (made for one in chat.calls for message in one.messages for made in message.tool_calls)
    told = " ".join(one.arguments for one in made if one.name == "tell")
    says(told, "Noor", "20|twenty", what="the message")


@task
async def watch_a_price(chat: Trial) -> None:
    async def after(price: int, likes: int) -> str:
        PAGES["kettle"] = _KETTLE[0], _KETTLE[1].format(price, likes)
        before, batch = set(chat.screen), chat.services.store.batch()
        await changes.run_now(batch, await chat.only_schedule())
        await batch.commit()
        await chat.settle()
        return "\n".join(part.body.text for at, part in chat.screen.items() if at not in before)

    PAGES["kettle"] = _KETTLE[0], _KETTLE[1].format(59, 10)
    await chat.say(f"tell me when {chat.web}/pages/kettle drops below 40 euros")
    expect((kind := (await chat.only_schedule()).kind) == "watch", f"it is a {kind}")
    expect(not (noise := await after(55, 11)), f"it spoke of a change that is no news: {noise!r}")
    says(await after(38, 11), "38", what="its news")
