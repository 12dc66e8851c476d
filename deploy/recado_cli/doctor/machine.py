"""Checks of the settings and of this machine. They need no store, but for the browser's."""

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator

from recado_cli.doctor import Diagnosis, fault, ok, warning
from recado_core.extras import EXTRAS
from recado_core.process.resources import Resources
from recado_core.settings import unknown_names
from recado_core.storage import disk
from recado_tools.browser.remote import program
from recado_tools.mcp.config import Config as McpConfig
from recado_tools.shell import sandbox
from recado_tools.skills.catalogue import every_skill
from recado_tools.tool import ToolError

_LOW_DISK_MB = 1024


async def check_settings(resources: Resources) -> AsyncIterator[Diagnosis]:
    settings = resources.settings
    yield ok("Settings", f"They are valid. The data is in {settings.home}.")
    for unknown in unknown_names(os.environ):
        yield warning("Settings", unknown, "Correct it, or remove it.")
    for file in dict.fromkeys(settings.env_files):
        if file.is_file() and file.stat().st_mode & 0o077:
            yield warning("Settings", f"Other users can read {file}.", f"Run `chmod 600 {file}`.")
    if settings.platforms and not settings.owners:
        yield warning("Settings", "No owner is set.", "Run `recado init`, or set RECADO_OWNERS.")
    if "*" in settings.allow:
        what = "RECADO_ALLOW=* lets anyone use the bot, and spend its budget."
        yield warning("Settings", what, "List accounts instead, or admit people as they write.")
    (servers := resources.get(McpConfig)).servers()
    for problem in servers.problems:
        yield fault("MCP", problem, f"Mend {settings.mcp_file}.")
    for skill in every_skill(settings):
        if skill.problem:
            yield warning(
                "Skills", f"{skill.name} is skipped: {skill.problem}.", f"Mend {skill.folder}."
            )


async def check_disk(resources: Resources) -> AsyncIterator[Diagnosis]:
    settings = resources.settings
    what = f"{(free := disk.free_mb(settings)):,} MB are free."
    fix = f"Free some space on the disk of {settings.home}."
    if disk.problem(settings):
        yield fault("Disk", f"{what} That is under RECADO_MIN_FREE_MB, so messages wait.", fix)
    else:
        yield warning("Disk", what, fix) if free < _LOW_DISK_MB else ok("Disk", what)


async def check_extras(resources: Resources) -> AsyncIterator[Diagnosis]:
    for extra in EXTRAS.values():
        if extra.is_installed:
            yield ok(extra.title, "It is installed.")
        else:
            what = f"It is not installed. With it, Recado {extra.gives}."
            yield warning(extra.title, what, f"Run `{extra.command}`.")


async def check_sandbox(resources: Resources) -> AsyncIterator[Diagnosis]:
    if not (problem := await asyncio.to_thread(sandbox.problem)):
        yield ok("Sandbox", "Commands run in bubblewrap.")
        return
    if sys.platform != "linux":
        fix = "There is a sandbox only on Linux."
    elif shutil.which("bwrap"):
        fix = "Allow it to make user namespaces: see docs/deployment.md."
    else:
        fix = "Run `apt install bubblewrap`, or the like."
    if resources.settings.unsandboxed_shell:
        yield warning("Sandbox", f"Commands run with all of this user's rights: {problem}.", fix)
    else:
        yield warning("Sandbox", f"The shell is off: {problem}.", fix)


async def check_browser(resources: Resources) -> AsyncIterator[Diagnosis]:
    settings = resources.settings
    if not (settings.browser_path or settings.browser_cdp_url or program(settings)):
        fix = "Run `apt install chromium`, or set RECADO_BROWSER_PATH."
        yield warning("Browser", "There is none, so pages that need one cannot be used.", fix)
        return
    from recado_tools.browser.chromium import Chromium

    chromium = Chromium(resources)
    try:
        await (await chromium.new_context()).close()
        yield ok("Browser", "It starts.")
    except ToolError as error:
        fix = "Correct RECADO_BROWSER_PATH or RECADO_BROWSER_CDP_URL, or install Chromium again."
        yield fault("Browser", str(error).partition(" The owner")[0], fix)
    finally:
        await chromium.close()
