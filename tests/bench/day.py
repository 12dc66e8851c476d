"""The most memory that a household's day takes, with no browser and no voice.

    python -m tests.bench.day

The day is packed into a few minutes, and four people write at once, so no process gets to rest.
"""

import asyncio
import json
from collections import Counter

import httpx

from tests.bench.staging import staged
from tests.standins.model import call, echo, say
from tests.standins.telegram import File
from tests.standins.web import Searxng, Site
from tests.support.documents import excel, picture, word
from tests.support.phone import Phone
from tests.support.web import web_settings

ARTICLE = "<title>Ferries</title><article>" + "<p>The last ferry leaves at ten.</p>" * 500
SPENDING = [["shop", "amount"], *([f"Shop {n % 12}", n % 90] for n in range(5000))]
BY_SHOP = "select shop, sum(amount) from bank group by shop"


def errands(link):
    """Each person's messages, as the call that answers one and the file that comes with it."""
    return [
        [
            (call("remember", text="Is allergic to walnuts"), {}),
            (call("edit_list", name="shopping", add=["milk", "bread"]), {}),
            (call("set_reminder", text="Bins", in_seconds=20), {}),
            (call("make_document", title="Meals", markdown="# Monday\n\nSoup.\n\n" * 40), {}),
        ],
        [
            (call("web_search", query="last ferry on Sunday"), {}),
            (call("web_fetch", urls=[link]), {}),
            (call("recall", query="ferry"), {}),
        ],
        [
            (None, {"photo": File("letter.jpg", picture(size=(4000, 3000)))}),
            (
                call("read_file", path="received/lease.docx"),
                {"document": File("lease.docx", word(*["The rent is due monthly."] * 500))},
            ),
        ],
        [
            (
                call(
                    "make_chart",
                    kind="bar",
                    title="Shops",
                    paths=["received/bank.xlsx"],
                    sql=BY_SHOP,
                ),
                {"document": File("bank.xlsx", excel(spending=SPENDING))},
            ),
            (call("calculate", expression="1650 * 12"), {}),
        ],
    ]


async def live(phone, own_errands, planned, link):
    for number, (reply, files) in enumerate([*own_errands, *[(None, {})] * 15]):
        planned[tag := f"<{phone.user}.{number}>"] = reply
        await phone.asks(f"About today, and {link} {tag}", tag, **files)


async def look_after_it(stage):
    link = (await stage.installation.command("console", "--link")).out.strip()
    async with httpx.AsyncClient(trust_env=False, follow_redirects=True, timeout=60) as owner:
        (await owner.get(link)).raise_for_status()
    assert (await stage.installation.command("backup")).status == 0


async def main():
    async with (
        Site() as site,
        Searxng() as searxng,
        staged(max_messages_per_minute=100, **web_settings(site, searxng)) as stage,
    ):
        planned, results, peak = {}, {}, Counter()

        def script(request):
            tag = next((tag for tag in planned if tag in request.said), None)
            if tag is None:
                return echo(request)
            if request.after_a_result:
                results[planned[tag].calls[0][0]] = request.results[-1][:60]
            return say(f"Done {tag}") if request.after_a_result else planned[tag] or say(tag)

        async def watch():
            nonlocal peak
            while True:
                peak = max(peak, await asyncio.to_thread(stage.pss_by_process), key=Counter.total)
                await asyncio.sleep(0.1)

        stage.model.script, watching = script, asyncio.create_task(watch())
        await stage.warm()
        link = site.page("/ferries", ARTICLE)
        days = (
            live(Phone(stage.telegram, user), own, planned, link)
            for user, own in enumerate(errands(link), 1)
        )
        await asyncio.gather(*days, look_after_it(stage))
        watching.cancel()
        print("What the tools answered:", json.dumps(results, indent=2, ensure_ascii=False))
        parts = ", ".join(f"{kind} {size:.0f}" for kind, size in peak.most_common())
        print(f"Peak: {peak.total():.0f} MiB ({parts})")


if __name__ == "__main__":
    asyncio.run(main())
