"""A task for `recado eval` about watches."""

from recado_cli.evals.site import PAGES
from recado_cli.evals.trial import Trial, expect, says, task
from recado_core.schedules import changes

_KETTLE = "Brass kettle", "A kettle that holds 1.5 litres. Price: {} euros. {} people like it."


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
