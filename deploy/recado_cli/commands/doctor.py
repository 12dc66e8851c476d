"""recado doctor and recado health"""

import asyncio
import contextlib
import logging
from enum import StrEnum
from typing import Annotated

import typer

from recado_cli.commands import app
from recado_cli.doctor import Diagnosis, Level, fault
from recado_cli.stores import connect, running_stores
from recado_core import installed
from recado_core.errors import SetupError
from recado_core.oversight import health as core_health
from recado_core.oversight.logs import start_logging
from recado_core.process.resources import Resources
from recado_core.settings import Settings, load_settings
from recado_core.text.markdown import visible

_MARKS = {Level.OK: "ok     ", Level.WARNING: "warning", Level.FAULT: "FAULT  "}


@app.command()
def doctor() -> None:
    """Check everything, and name each fix. Exits 1 on a fault."""
    try:
        settings = load_settings()
    except SetupError as error:
        for line in str(error).splitlines():
            _show(fault("Settings", line, "Correct it in the environment or in .env."))
        raise typer.Exit(1) from None
    start_logging(settings, "doctor")
    if settings.log_level != "debug":
        logging.disable(logging.WARNING)  # the findings say the same, with the fix
    levels = [finding.level for finding in asyncio.run(_examine(settings))]
    print(f"\nFaults: {levels.count(Level.FAULT)}. Warnings: {levels.count(Level.WARNING)}.")
    raise typer.Exit(Level.FAULT in levels)


async def _examine(settings: Settings) -> list[Diagnosis]:
    from recado_cli.doctor import machine, services, stores

    found = []
    checks = [machine.check_settings, machine.check_disk, machine.check_sandbox]
    checks += [machine.check_browser, machine.check_extras, services.check_chat_apps]
    async with contextlib.AsyncExitStack() as stack:
        try:
            await stack.enter_async_context(running_stores(settings, as_it_is=True))
            checks += [
                stores.check_redis,
                stores.check_records,
                stores.check_chroma,
                stores.check_embedder,
            ]
            checks += [services.check_models, services.check_search]
            checks += [module.check for module in installed.of_every_feature("checks")]
            checks += [stores.check_backups, stores.check_running]
        except SetupError as error:
            fix = "Then run this again: memory, the models and search were not checked."
            found.append(_show(fault("Stores", str(error), fix)))
            settings = settings.model_copy(update={"redis_url": None})  # it may be malformed
        resources = await stack.enter_async_context(Resources(settings))
        for check in checks:
            async for finding in check(resources):
                what = resources.redact(finding.what)
                found.append(_show(Diagnosis(finding.level, finding.subject, what, finding.fix)))
    return found


def _show(finding: Diagnosis) -> Diagnosis:
    print(visible(f"{_MARKS[finding.level]}  {finding.subject}: {finding.what}"), flush=True)
    if finding.fix:
        print(f"         Fix: {finding.fix}", flush=True)
    return finding


class ProcessRole(StrEnum):
    GATEWAY = "gateway"
    WORKER = "worker"


@app.command()
def health(
    role: Annotated[
        ProcessRole | None, typer.Argument(help="Only this role, on this host.")
    ] = None,
) -> None:
    """Exit 1 unless what is running is healthy. It starts nothing."""
    settings = load_settings()

    async def problems() -> dict[str, str]:
        store = connect(settings)
        try:
            found = await core_health.check(store, settings)
        finally:
            await store.close()
        if "redis" in found.problems and not settings.redis_url:
            asked = f"{found.problems['redis']}. Is Recado running in {settings.home}?"
            return found.problems | {"redis": asked}
        if role is None or "redis" in found.problems:
            return found.problems
        here = any(part.startswith(core_health.on_this_host(role)) for part in found.parts)
        return {} if here else {role: "none is running on this host"}

    if found := asyncio.run(problems()):
        raise SetupError("\n".join(f"{part}: {problem}" for part, problem in found.items()))
    print("ok")
