"""The web as a person on Telegram meets it."""

import re

from aiohttp import web

from recado_core.identity.ids import chat_conversation
from recado_core.transcript import Mark
from recado_memory import history
from tests.standins.model import call, say
from tests.standins.web import article
from tests.support.waiting import needs


async def test_a_cited_answer(recado, model, bea, site, searxng):
    url = site.page("/ferry", article("Ferry times", "The last ferry leaves at 21:40."))
    searxng.hits = [("Ferry times", url, "Timetable"), ("Gone", f"{site.url}/gone", "")]

    def read_the_results(request):
        return call("web_fetch", urls=re.findall(r"http://\S+", request.results[-1]))

    def answer(request):
        source, time = re.search(r"(?s)Source: (\S+).*?at (\d+:\d+)", request.results[-1]).groups()
        return say(f"At {time}, says {source}")

    model.will(call("web_search", query="last ferry tonight"), read_the_results, answer)
    await bea.asks("When is the last ferry?", f"At 21:40, says {url}")
    found, read = model.last.results
    assert "tonight" not in found
    assert "URL 2 was not read: the site answered 404" in read
    assert "/gone" not in read


async def test_long_text_is_paged_through_with_one_download(recado, model, ada, site):
    words = [f"word{n}" for n in range(6000)]
    url = site.page("/long", " ".join(words), "text/plain")

    def read_on(request):
        more = re.search(r"start=(\d+)", request.results[-1])
        return call("web_fetch", urls=[url], start=int(more[1])) if more else say("Read.")

    model.will(call("web_fetch", urls=url), read_on, read_on, read_on)
    await ada.asks(f"Read {url}", "Read.")
    assert re.findall(r"word\d+", "".join(model.last.results)) == words
    assert len(site.visits) == 1


async def test_ten_pages_share_one_result_and_eleven_are_refused(recado, model, ada, site):
    urls = [site.page(f"/{n}", f"page{n} " * 5000, "text/plain") for n in range(11)]
    model.will(call("web_fetch", urls=urls), call("web_fetch", urls=urls[:10]), say("Read."))
    await ada.asks(" ".join(urls), "Read.")
    refused, read = model.last.results
    assert "at most 10" in refused
    assert read.count("To read on") == 10


@needs("bwrap")
async def test_a_command_with_network_says_so_and_leaves_by_the_proxy(
    recado, model, ada, site, private_site
):
    async def echo(request):
        return web.Response(text=f"got {len(await request.read())} bytes")

    script = f"""
import urllib.request as u
print(u.urlopen("{site.page("/echo", echo)}", bytes(500_000)).read())
try: u.urlopen("{private_site.url}")
except OSError as error: print(error)
"""
    direct = f"echo > /dev/tcp/{site.endpoint.replace(':', '/')}"
    command = f"python3 -c '{script}'; {direct}"
    model.will(call("run_command", command=command, network=True), say("Done."))
    ada.says("go")
    await ada.approves("with network access")
    await ada.sees("Done.")
    [output] = model.last.results
    assert "got 500000 bytes" in output
    assert "is a private address" in output
    assert "Connection refused" in output
    assert output.endswith("[exit status 1]")
    assert private_site.visits == []
    [exchange] = await history.load(
        recado.store, chat_conversation((await recado.person(ada)).audience)
    )
    assert Mark.UNTRUSTED in exchange.provenance.marks
