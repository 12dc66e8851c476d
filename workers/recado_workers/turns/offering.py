"""Which tools a turn has, and which of them the model is shown."""

from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

from recado_core import console_chat, editions
from recado_core.access import Asker
from recado_core.editions import Edition
from recado_core.lease import Lease
from recado_core.messages import Origin
from recado_core.settings import Settings
from recado_tools.registry import may_use, toolbox
from recado_tools.tool import Tool
from recado_workers.services import Desk
from recado_workers.turns.journal import Task, Turn

# So that a turn reads its edition once, however many steps it takes.
_IN_USE: WeakKeyDictionary[Lease, Edition] = WeakKeyDictionary()


async def refresh_edition(desk: Desk) -> Edition:
    """Called as a turn begins. Only the console's chat for trying a draft gets the draft."""
    read = editions.on_trial if console_chat.is_trial(desk.conversation) else editions.published
    _IN_USE[desk.lease] = edition = await read(desk.store)
    return edition


async def _edited_tools(desk: Desk) -> dict[str, Tool]:
    edition = _IN_USE.get(desk.lease) or await refresh_edition(desk)
    reworded = edition.descriptions
    return {
        name: replace(tool, description=reworded[name]) if name in reworded else tool
        for name, tool in (await toolbox(desk.services)).items()
        if name not in edition.disabled
    }


async def tools_of(desk: Desk, task: Task | None) -> dict[str, Tool]:
    tools = await _edited_tools(desk)
    if task and task.only_tools is not None:
        return {name: tool for name, tool in tools.items() if name in task.only_tools}
    without = task.without_tools if task else ()
    return {
        name: tool
        for name, tool in tools.items()
        if not (tool.internal or name in without or tool.family in without)
    }


def usable(settings: Settings, tools: Iterable[Tool], origin: Origin, asker: Asker) -> list[Tool]:
    return [t for t in tools if may_use(settings, t, asker.role, private=origin.chat.private)]


async def offered(desk: Desk, turn: Turn, asker: Asker) -> list[Tool]:
    tools = await tools_of(desk, turn.began.task)
    loaded = {None, *turn.provenance.families}
    return [
        t for t in usable(desk.settings, tools.values(), turn.origin, asker) if t.family in loaded
    ]
