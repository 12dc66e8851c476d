"""The chat apps that the set-up can connect. Each module here has an `APP`."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from recado_cli.wizard.setup import Setup
from recado_core.settings import Settings


@dataclass(frozen=True)
class AppSetup:
    order: int
    platform: str  # as its adapter names it
    title: str
    connect: Callable[[Setup], None]  # asks for its credentials, checks them and saves them
    invitation: Callable[[Settings], str]  # how to send the bot `{code}`, which is filled in


def all_apps() -> list[AppSetup]:
    modules = pkgutil.iter_modules(__path__, f"{__name__}.")
    apps: list[AppSetup] = [importlib.import_module(module.name).APP for module in modules]
    return sorted(apps, key=lambda app: app.order)
