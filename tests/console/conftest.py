import shutil

import pytest

from recado_core.settings import Settings
from tests.standins.web import Site
from tests.support.console import ADMIN_TOKEN, serving
from tests.support.installation import free_port
from tests.support.waiting import PATIENCE


@pytest.fixture
async def site():
    async with Site() as server:
        yield server


@pytest.fixture
def more_settings(site):
    return {"console_port": free_port(), "admin_token": ADMIN_TOKEN, "fetch_allow": site.endpoint}


@pytest.fixture
async def console(recado):
    """Signed in."""
    async with serving(recado.settings, recado.store) as running:
        await running.sign_in()
        yield running


@pytest.fixture
async def alone(values, store):
    """The console with no worker, and no one signed in."""
    async with serving(Settings(**values), store, worker=False) as running:
        yield running


@pytest.fixture(scope="module")
async def chromium():
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        yield browser
        await browser.close()


@pytest.fixture
async def page(chromium, console):
    """Signed in by a link. A script's error, a refusal by the policy or another host fails it."""
    page, faults = await chromium.new_page(), []
    page.set_default_timeout(PATIENCE * 1000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    page.on("request", lambda r: r.url.startswith(console.url) or faults.append(r.url))
    await page.goto(await console.link())
    yield page
    await page.close()
    assert not faults
