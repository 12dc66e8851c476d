"""Running the tasks in a throwaway home, with none of the person's data or chat apps."""

import asyncio
import contextlib
import importlib
import os
import pkgutil
import tempfile
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from pathlib import Path

from recado_bot.gateway import run_gateway
from recado_cli.evals import post, site, tasks
from recado_cli.evals.phones import Phones
from recado_cli.evals.trial import CAPTURE_SECONDS, TASKS, ZONE, Task, TaskFailed, Trial
from recado_cli.stores import running_stores
from recado_core import installed
from recado_core.errors import SetupError
from recado_core.identity.ids import AccountId
from recado_core.oversight.logs import start_logging
from recado_core.settings import PREFIX, Settings, load_settings
from recado_core.settings.models import ModelSettings
from recado_core.spending import ledger
from recado_memory import embedder
from recado_workers.llm.call import Completion, ModelCall
from recado_workers.llm.metered import Models
from recado_workers.runtime.services import Services
from recado_workers.runtime.worker import Worker

_KEPT = {*ModelSettings.model_fields, "embedder", "embedder_api_base", "embedder_api_key"}
_OUTSIDE_KEYS = ("TINYFISH_API_KEY", "GITHUB_TOKEN")
_TASK_SECONDS = 1800


@dataclass(frozen=True)
class TaskResult:
    task: str
    problem: str | None
    calls: int
    taps: int
    usd: float


class _Counted(Models):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.calls: list[ModelCall] = []

    async def complete(self, call: ModelCall) -> Completion:
        completion = await super().complete(call)
        self.calls.append(call)
        return completion


def chosen(words: list[str]) -> dict[str, Task]:
    for module in pkgutil.iter_modules(tasks.__path__, f"{tasks.__name__}."):
        importlib.import_module(module.name)
    installed.of_every_feature("evals")
    if found := {n: t for n, t in TASKS.items() if not words or any(w in n for w in words)}:
        return found
    raise SetupError(f"No task has such a name. They are: {', '.join(TASKS)}.")


async def run(
    theirs: Settings,
    todo: dict[str, Task],
    *,
    at_once: int,
    usd: float,
    show: Callable[[TaskResult], None],
) -> list[TaskResult]:
    accounts = [AccountId(f"telegram:{number}") for number in range(1, len(todo) + 1)]
    if theirs.embedder == "local":
        await embedder.download(theirs.cache_dir)
    with tempfile.TemporaryDirectory(prefix="recado-eval-") as folder, contextlib.chdir(folder):
        async with site.serving() as web, post.serving() as mail:
            settings = _own_settings(theirs, Path(folder, "home"), web, mail, accounts, usd)
            async with _recado(settings) as (services, phones, calls):
                slots = asyncio.Semaphore(at_once)

                async def one(name: str, account: AccountId) -> TaskResult:
                    async with slots:
                        outcome = await _try(name, Trial(account, services, phones, calls, web))
                    show(outcome)
                    return outcome

                return await asyncio.gather(*map(one, todo, accounts))


async def _try(name: str, trial: Trial) -> TaskResult:
    problem = None
    try:
        async with asyncio.timeout(_TASK_SECONDS):
            await trial.begin()
            try:
                await TASKS[name](trial)
            except TaskFailed as failure:
                problem = str(failure)
            await trial.settle(soon=True)  # taking notes is part of what a task costs
    except TimeoutError:
        problem = f"it took over {_TASK_SECONDS} seconds"
    store, today = trial.services.store, ledger.today(trial.services.settings)
    usd = await ledger.spent(store, ledger.Period.MONTH, today, trial.audience)
    return TaskResult(name, problem, len(trial.calls), trial.taps, usd)


def _own_settings(
    theirs: Settings, home: Path, web: str, mail: list[str], owners: list[AccountId], usd: float
) -> Settings:
    """Make settings that keep only the person's models.

    The environment is changed, since child processes read it.
    """
    for name in list(os.environ):
        is_dropped = name.startswith(PREFIX) and name.removeprefix(PREFIX).lower() not in _KEPT
        if is_dropped or name in _OUTSIDE_KEYS:
            del os.environ[name]
    ours = {"home": home, "cache_dir": theirs.cache_dir, "owners": ",".join(owners)}
    ours |= {"timezone": ZONE.key, "capture_delay_seconds": CAPTURE_SECONDS, "drain_seconds": 0}
    ours |= {"budget_monthly_usd": usd, "budget_daily_usd": usd, "log_level": "error"}
    ours |= dict.fromkeys(("searxng_url", "weather_url", "hacker_news_url", "github_api_url"), web)
    ours |= {"fetch_allow": ",".join([web, *mail])}
    os.environ.update({f"{PREFIX}{name.upper()}": str(value) for name, value in ours.items()})
    home.mkdir(0o700)
    if (logins := theirs.home / "engines").is_dir():
        (home / "engines").symlink_to(logins)
    start_logging(settings := load_settings(), "eval")
    return settings


@contextlib.asynccontextmanager
async def _recado(settings: Settings) -> AsyncIterator[tuple[Services, Phones, list[ModelCall]]]:
    async with running_stores(settings):
        phones, stop, worker = Phones(), asyncio.Event(), Worker(settings)
        worker.services.models = counted = _Counted(worker.services)
        roles = asyncio.gather(run_gateway(settings, [phones], stop), worker.run(stop))
        try:
            yield worker.services, phones, counted.calls
        finally:
            stop.set()
            await roles
