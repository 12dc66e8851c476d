"""The templates. Every value is escaped, except a chat line, which the gateway has escaped."""

import re
import time
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import jinja2

from recado_console import menu
from recado_core.spending.budget import purpose_in_words
from recado_core.spending.ledger import dollars
from recado_core.text.markdown import shorten, visible
from recado_workers.turns.instructions import system_prompt


def _duration(seconds: float) -> str:
    if seconds < 1:
        return f"{max(seconds, 0) * 1000:.0f} ms"
    if seconds < 90:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.0f} h"


@jinja2.pass_context
def _when(context: jinja2.runtime.Context, at: float) -> str:
    zone = ZoneInfo(context["zone"])
    then, now = datetime.fromtimestamp(at, zone), datetime.now(zone)
    day = f"{then.day} {then:%b}" if then.year == now.year else f"{then.day} {then:%b %Y}"
    named = f"{then:%Z}" if f"{then:%Z}".isalpha() else f"UTC{then:%Z}"
    return f"{'Today' if then.date() == now.date() else day} {then:%H:%M} {named}"


def _account(account: str) -> str:
    """Anyone can take any name, so this is how an owner tells two people apart."""
    app, _, own = account.partition(":")
    return f"{app.capitalize()} user {own}"


def _sentence(words: str) -> str:
    return words[:1].upper() + words[1:]


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("recado_console"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["system_prompt"] = system_prompt
_TEMPLATES.globals["menu"] = menu.groups
_TEMPLATES.filters |= {
    "dollars": dollars,
    "duration": _duration,
    "when": _when,
    "shorten": shorten,
    "visible": visible,
    "sentence": _sentence,
    "quoted": lambda words: re.sub("`([^`]*)`", r"“\1”", words),  # a chat's commands
    "spaced": lambda name: name.replace("_", " "),
    "app": lambda account: account.partition(":")[0].capitalize(),
    "account": _account,
    "purpose": lambda purpose: purpose_in_words(purpose, "en"),
    "grouped": "{:,}".format,
}


def render(template: str, values: dict[str, Any]) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(now=time.time(), **values)
