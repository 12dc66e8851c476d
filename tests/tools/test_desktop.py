"""Working a desktop, through an MCP server whose screenshots reach the model."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image, ImageGrab
from playwright.async_api import async_playwright

from recado_tools.browser.remote import program
from tests.standins.model import call, say
from tests.support.waiting import needs, until
from tests.tools.test_mcp import configure

SERVER = str(Path(__file__).parents[1] / "support/desktop_server.py")
MIDDLE = (320, 300)
LAMP = """<html style="background:#f00" onclick="this.style.background='#0f0'">"""


@pytest.fixture
async def display(recado):
    """A virtual screen with one window, which is red until it is clicked."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        name = f":{screen.stdout.readline().strip()}"
        try:
            async with async_playwright() as driver:
                browser = await driver.chromium.launch(
                    executable_path=program(recado.settings),
                    headless=False,
                    env=os.environ | {"DISPLAY": name},
                )
                await (await browser.new_page()).set_content(LAMP)
                yield name
                await browser.close()
        finally:
            screen.terminate()


def colour(picture):
    red, green, _ = picture.convert("RGB").getpixel(MIDDLE)
    return "red" if red > 200 > green else "green" if green > 200 > red else None


@pytest.mark.slow
@needs("Xvfb")
@needs("xdotool")
@needs("chromium")
async def test_the_model_sees_the_screen_and_each_click_waits_for_a_tap(
    recado, model, ada, display
):
    trust = {
        "tools": {"screenshot": "green"},
        "marks": ["untrusted", "private"],
        "send_pictures": False,
    }
    server = {"command": sys.executable, "args": [SERVER], "env": {"DISPLAY": display}}
    await configure(recado, ["desktop"], desktop=server | {"recado": trust})
    await until(lambda: colour(ImageGrab.grab(xdisplay=display)) == "red")
    look, click = (
        call("mcp_desktop__screenshot"),
        call("mcp_desktop__click", x=MIDDLE[0], y=MIDDLE[1]),
    )

    model.will(look, click, say("Left alone."))
    ada.says("switch the lamp on my desktop")
    ada.presses(await ada.sees_card("click"), "Deny")
    await ada.sees("Left alone.")
    assert colour(ImageGrab.grab(xdisplay=display)) == "red"

    model.will(click, say("Switched."), look, say("Seen."))
    ada.says("go on after all")
    await ada.approves("click")
    await until(lambda: colour(ImageGrab.grab(xdisplay=display)) == "green")
    await ada.sees("Switched.")
    await ada.asks("look again", "Seen.")
    assert [colour(Image.open(io.BytesIO(one))) for one in model.last.images] == ["red", "green"]
    assert not any(message.file for message in ada.messages)
