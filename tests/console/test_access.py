"""Who gets in."""

import asyncio
import re
import subprocess
import sys

import httpx
import pytest

from recado_console import sessions
from recado_console.routes import ROUTES
from tests.support.console import ADMIN_TOKEN, BEARER, words
from tests.support.waiting import until

PRIVATE = [
    (route.method, re.sub(r"{.*?}", "1", route.path))
    for route in ROUTES
    if not route.path.startswith(("/healthz", "/sign-in", "/triggers/", "/calendars/"))
]


async def test_every_route_refuses_a_visitor_and_every_form_needs_its_token(alone):
    alone.client.cookies.set(f"recado_session_{alone.settings.console_port}", "made-up")
    for method, path in [*PRIVATE, ("GET", "/nowhere")]:
        refused = await alone.client.request(method, path)
        assert refused.status_code == 401 or refused.headers["location"] == "/sign-in", path
        assert "default-src 'none'" in refused.headers["content-security-policy"]

    alone.client.cookies.clear()
    await alone.sign_in()
    for method, path in PRIVATE:
        if path.startswith(("/api/", "/metrics")):  # a cookie is not enough for these
            assert (await alone.client.request(method, path)).status_code == 401
        elif method == "POST":
            assert (await alone.post(path, csrf="wrong")).status_code == 403, path
    foreign = await alone.client.post(
        "/sign-out", data={"csrf": alone.csrf}, headers={"Origin": "https://other.test"}
    )
    assert foreign.status_code == 403


async def test_a_link_works_once_and_signing_out_ends_every_session(alone):
    link = await alone.link()
    await alone.client.head(link)
    admitted = await alone.client.get(link)
    assert "HttpOnly" in admitted.headers["set-cookie"]
    async with alone.visitor() as other:
        assert "has been used" in words(await other.get(link))
        other.cookies = alone.client.cookies
        await alone.sign_in()  # a second session
        assert (await other.get("/")).status_code == 200
        await alone.post("/sign-out")
        assert (await other.get("/")).status_code == 303
    for key in await alone.store.redis.keys("console:*"):
        assert await alone.store.redis.ttl(key) > 0


async def test_signing_in_leads_back_to_the_page_and_never_to_another_site(alone):
    for asked, back in (("/audit?q=a+b", "/audit?q=a+b"), ("//other.test/x", "/")):
        async with alone.visitor() as visitor:
            await visitor.get(alone.url + asked, headers={"Accept": "text/html"})
            location = (await visitor.get(await alone.link())).headers["location"]
            assert location == back


async def test_wrong_tokens_are_slowed_and_a_new_token_signs_everyone_out(alone):
    session = await sessions.begin(alone.store, alone.settings, "link")
    assert await sessions.is_open(alone.store, alone.settings, session)
    changed = alone.settings.model_copy(update={"admin_token": None})
    assert not await sessions.is_open(alone.store, changed, session)
    assert not await sessions.is_admin_token(alone.store, changed, "", "here")

    for _ in range(sessions.MOST_GUESSES):
        assert (await alone.client.post("/sign-in", data={"token": "ñ"})).status_code == 401
    assert (await alone.client.post("/sign-in", data={"token": ADMIN_TOKEN})).status_code == 429
    await alone.sign_in()  # a link still works


async def test_guesses_that_come_at_once_are_all_counted(alone):
    guesses = [alone.client.post("/sign-in", data={"token": str(n)}) for n in range(100)]
    statuses = [response.status_code for response in await asyncio.gather(*guesses)]
    assert (statuses.count(401), statuses.count(429)) == (10, 90)


@pytest.mark.settings(console_url="https://home.test/recado")
async def test_behind_a_proxy_and_the_host_check(alone):
    link = await alone.link()
    assert link.startswith("https://home.test/recado/sign-in?code=")
    for path in ("/sign-in", "/"):
        assert (await alone.client.get(path, headers={"Host": "other.test"})).status_code == 421
    probe = await alone.client.get("/healthz", headers={"Host": "console:4111"})
    assert "problems" in probe.json()

    admitted = await alone.client.get(link.removeprefix("https://home.test"))
    assert admitted.headers["location"] == "/recado/"
    cookie = admitted.headers["set-cookie"]
    assert "Secure" in cookie and "Path=/recado" in cookie
    sent = {"Host": "home.test", "Cookie": cookie.partition(";")[0]}
    for path in ("/recado/people", "/people"):  # with the prefix left on, and taken off
        page = await alone.client.get(path, headers=sent)
        targets = re.findall(r'(?:href|src|action)="(.*?)"', page.text)
        assert page.status_code == 200 and all(one.startswith("/recado/") for one in targets)
    csrf = re.search(r'name="csrf" value="(\w+)"', page.text)[1]
    sent |= {"Host": "127.0.0.1", "Origin": "https://home.test"}  # as nginx sends it by default
    assert (await alone.client.post("/sign-out", data={"csrf": csrf}, headers=sent)).is_redirect


async def test_bad_input_is_named_and_pages_work_with_no_worker(alone):
    await alone.sign_in()
    assert "no worker is running" in await alone.read("/")
    assert "No worker is running" in await alone.read("/editor")
    assert "No worker is running" in words(await alone.get("/memory"))
    assert "whole number" in words(await alone.get("/traces", skip="-1"))
    assert "no such trace" in words(await alone.get("/traces/a/b"))
    assert "1 MB" in words(await alone.post("/chat", text="x" * 2**20))
    assert "32,000" in words(await alone.post("/chat", text="x" * 32_001))
    assert "in dollars" in words(await alone.post("/people/budget", day="nan"))
    assert "not an account" in words(await alone.post("/people/role", account="x", role="member"))
    refused = await alone.post("/editor", instructions="keep me " * 3000)
    assert refused.status_code == 400 and refused.text.count("keep me") == 3000


def test_an_idle_console_loads_little_and_no_page_loads_anything_heavy():
    program = """
import importlib, sys
import recado_console.server, recado_console.app, recado_console.pages.healthz
assert "jinja2" not in sys.modules and "recado_tools" not in sys.modules
for route in recado_console.routes.ROUTES:
    module, name = route.handler.split(".")
    getattr(importlib.import_module(f"recado_console.pages.{module}"), name)
heavy = ("litellm", "chromadb", "numpy", "onnxruntime", "playwright", "recado_tools.web.tools")
assert not [name for name in sys.modules if name.startswith(heavy)]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "console"])
async def test_the_real_commands_print_links(installation, command):
    installation.process = installation.launch(command)
    printed = await until(lambda: re.search(r"Console: (\S+)", installation.log))
    again = await installation.command("console", "--link")
    for link in (printed[1], again.out.strip()):
        async with httpx.AsyncClient(trust_env=False, follow_redirects=True, timeout=60) as client:
            assert "Spending in" in (await client.get(link)).text
    url = link.partition("/sign-in")[0]
    async with httpx.AsyncClient(base_url=url, trust_env=False, follow_redirects=True) as client:
        assert (await client.get("/metrics", headers=BEARER)).status_code == 200
        page = await client.post("/sign-in", data={"token": ADMIN_TOKEN})
        csrf = re.search(r'name="csrf" value="(\w+)"', page.text)[1]
        await client.post("/chat", data={"csrf": csrf, "text": "hi"})

        async def shows():
            expected = "You said: hi" if command == "run" else "No gateway is running"
            return expected in (await client.get("/chat")).text

        await until(shows)
    assert await installation.stop() == 0
    assert "Traceback" not in installation.log and installation.log.count("code=") == 1
