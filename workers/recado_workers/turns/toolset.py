"""Which tools a turn has, and which of them the model is shown."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from recado_core.identity.access import Asker
from recado_core.mailbox import console_chat
from recado_core.oversight import prompt_versions
from recado_core.oversight.prompt_versions import PromptVersion
from recado_core.storage.lease import Lease
from recado_tools.registry import may_use, toolbox
from recado_tools.tool import Tool
from recado_workers.runtime import hooks
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns.entries import Task
from recado_workers.turns.journal import Turn

# So that a turn reads its version once, however many steps it takes.
_IN_USE: WeakKeyDictionary[Lease, PromptVersion] = WeakKeyDictionary()


async def refresh_prompt_version(locked: LockedConversation) -> PromptVersion:
    """Called as a turn begins. Only the console's chat for trying a draft gets the draft."""
    read = (
        prompt_versions.on_trial
        if console_chat.is_trial(locked.conversation)
        else prompt_versions.published
    )
    _IN_USE[locked.lease] = version = await read(locked.store)
    return version


async def _edited_tools(locked: LockedConversation) -> dict[str, Tool]:
    version = _IN_USE.get(locked.lease) or await refresh_prompt_version(locked)
    reworded = version.descriptions
    return {
        name: replace(tool, description=reworded[name]) if name in reworded else tool
        for name, tool in (await toolbox(locked.services)).items()
        if name not in version.disabled
    }


async def tools_of(locked: LockedConversation, task: Task | None) -> dict[str, Tool]:
    tools = await _edited_tools(locked)
    if task and task.only_tools is not None:
        return {name: tool for name, tool in tools.items() if name in task.only_tools}
    without = task.without_tools if task else ()
    return {
        name: tool
        for name, tool in tools.items()
        if not (tool.offer.internal or name in without or tool.family in without)
    }


@dataclass(frozen=True)
class Toolset:
    every: dict[str, Tool]  # any of them can be called by name, if the asker may use it
    offered: list[Tool]
    on_demand: list[Tool]  # those that `load` brings, loaded or not, so that the prompt is stable


async def of_turn(locked: LockedConversation, turn: Turn, asker: Asker) -> Toolset:
    every, settings, private = (
        await tools_of(locked, turn.began.task),
        locked.settings,
        turn.origin.chat.private,
    )
    usable = [
        tool for tool in every.values() if may_use(settings, tool, asker.role, private=private)
    ]
    for useless_for in () if private else hooks.families_not_in_groups:
        usable = [tool for tool in usable if tool.family not in useless_for(asker)]
    always: set[str] = set()
    for families_of in hooks.families_in_private if private else ():
        always |= await families_of(locked, asker.person)
    on_demand = [tool for tool in usable if not (tool.offer.everyday or tool.family in always)]
    unloaded = {tool.name for tool in on_demand if tool.family not in turn.provenance.families}
    return Toolset(every, [tool for tool in usable if tool.name not in unloaded], on_demand)
