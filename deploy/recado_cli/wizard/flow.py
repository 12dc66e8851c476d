"""The first set-up, which takes every step in turn, and the menu that changes one thing."""

import contextlib
import sys
from collections.abc import Iterator
from enum import Enum, auto

from recado_cli import service
from recado_cli.stores import make_folders
from recado_cli.wizard import prompts
from recado_cli.wizard.setup import Setup
from recado_cli.wizard.steps import SetupStep, all_steps
from recado_core.process import program

_INTERRUPTED = 130


class Ending(Enum):
    NOT_STARTED = auto()
    AS_A_SERVICE = auto()  # the set-up has started Recado


def init() -> None:
    with _session() as setup:
        if setup.problems:
            prompts.bad(setup.problems)
        if not setup.is_due:
            _change(setup)
        elif _first_time(setup) is Ending.NOT_STARTED:
            prompts.say("Start it with `make run` or `recado run`.")


def init_if_due() -> Ending:
    with _session() as setup:
        is_due = setup.is_due and not setup.problems  # the caller reports a wrong setting
        return _first_time(setup) if is_due else Ending.NOT_STARTED


@contextlib.contextmanager
def _session() -> Iterator[Setup]:
    with contextlib.closing(Setup()) as setup:
        try:
            yield setup
        except (KeyboardInterrupt, EOFError):
            prompts.say("\nStopped. Each finished step is saved, and `recado init` goes on.")
            sys.exit(_INTERRUPTED)


def _first_time(setup: Setup) -> Ending:
    had_a_service = service.is_installed()
    make_folders(setup.settings)
    setup.unfinished.touch()
    prompts.say(f"Welcome to Recado. Your answers go to {setup.file}, which only you can read.")
    for step, before in [(step, step.current(setup)) for step in all_steps()]:
        if before:
            prompts.good(f"{step.title}: {before}")
        elif not step.current(setup) and step.at_first(setup):  # an earlier step may have set it
            _take(step, setup)
    setup.unfinished.unlink()
    prompts.heading("Recado is set up.")
    if not setup.settings.platforms:
        prompts.say("With no chat app, `recado chat` talks to it from a terminal.")
    started = service.is_installed() and not had_a_service
    return Ending.AS_A_SERVICE if started else Ending.NOT_STARTED


def _change(setup: Setup) -> None:
    prompts.say(f"Recado is set up in {setup.file}.")
    options: list[tuple[str, SetupStep | None]] = [
        (f"{step.title}: {step.current(setup) or step.otherwise}", step) for step in all_steps()
    ]
    options.append(("Nothing", None))
    if step := prompts.choose("What do you want to change?", options, default=len(options)):
        _take(step, setup)
        if service.is_installed():
            prompts.say(
                f"\nTo start it again with a change: {program.command('service', 'install')}"
            )
        else:
            prompts.say("\nIf Recado is running, restart it to use the change.")


def _take(step: SetupStep, setup: Setup) -> None:
    prompts.heading(step.title)
    step.run(setup)
