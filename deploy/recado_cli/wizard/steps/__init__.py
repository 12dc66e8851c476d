"""The steps of the set-up. Each module here has a `STEP`, and so has a feature's `setup`."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from recado_cli.wizard.setup import Setup
from recado_core import installed


@dataclass(frozen=True)
class SetupStep:
    order: int  # the essentials are below 100
    title: str
    run: Callable[[Setup], None]  # asks, checks and saves
    current: Callable[[Setup], str | None]  # what is set, in a few words; None until something is
    otherwise: str = "not set"
    at_first: Callable[[Setup], bool] = lambda _: True  # if false, it is only in the menu


def all_steps() -> list[SetupStep]:
    own = (importlib.import_module(m.name) for m in pkgutil.iter_modules(__path__, f"{__name__}."))
    steps: list[SetupStep] = [
        module.STEP for module in (*own, *installed.of_every_feature("setup"))
    ]
    return sorted(steps, key=lambda step: step.order)
