"""Asking at the terminal. Everything is printed as plain text."""

import getpass
from collections.abc import Callable, Sequence
from typing import TypeVar

from rich.console import Console

from recado_core.errors import SetupError
from recado_core.text.catalogue import means
from recado_core.text.markdown import visible

T = TypeVar("T")

console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)


def say(text: str = "", style: str | None = None) -> None:
    console.print(visible(text), style=style)


def heading(text: str) -> None:
    say(f"\n{text}", "bold")


def good(text: str) -> None:
    say(f"✓ {text}", "green")


def bad(text: str) -> None:
    say(f"✗ {text}", "red")


def ask(question: str, default: str | None = None) -> str:
    """Ask a question. With no default, an answer is required. A default of "" makes it optional."""
    while True:
        answer = input(f"{question} [{default}]: " if default else f"{question}: ").strip()
        if not answer.isprintable():
            bad("That holds a control character. Type it again.")
        elif answer or default is not None:
            return answer or default or ""


def ask_secret(question: str, current: str | None = None, *, optional: bool = False) -> str:
    """Ask for a secret. Nothing that is typed shows. Enter keeps `current`."""
    hint = "; Enter keeps the current one" if current else "; Enter for none" if optional else ""
    while True:
        answer = getpass.getpass(f"{question} (hidden{hint}): ").strip()
        if not answer.isprintable():
            bad("That holds an invisible character. Copy it again.")
        elif answer or current or optional:
            return answer or current or ""


def ask_key(question: str, current: str | None = None, *, optional: bool = False) -> str:
    """A secret that goes in a header or a URL. Quotes that were copied with it are dropped."""
    while True:
        key = ask_secret(question, current, optional=optional).strip("\"'“”‘’`")
        if key.isascii() and " " not in key and (key or optional):
            return key
        bad("A key has no spaces or accents. Copy it again, and nothing around it.")


def choose(question: str, options: Sequence[tuple[str, T]], default: int = 1) -> T:
    for number, (label, _) in enumerate(options, 1):
        say(f"  {number}. {label}")
    numbered = {str(number): value for number, (_, value) in enumerate(options, 1)}
    while (answer := ask(question, str(default)).rstrip(".")) not in numbered:
        bad(f"Type a number from 1 to {len(options)}.")
    return numbered[answer]


def confirm(question: str, default: bool = True) -> bool:
    while True:
        answer = ask(f"{question} (y/n)", "y" if default else "n")[0]
        if means("yes", answer) or means("no", answer):
            return means("yes", answer)
        bad("Type y or n.")


def until_right(attempt: Callable[[], T]) -> T:
    """Repeat a question and its check for as long as they raise `SetupError`."""
    while True:
        try:
            return attempt()
        except SetupError as error:
            bad(str(error))
