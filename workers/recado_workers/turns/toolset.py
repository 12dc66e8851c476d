"""Which tools a turn has, and which of them the model is shown."""

from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

from recado_core.identity.access import Asker
from recado_core.mailbox import console_chat
from recado_core.mailbox.messages import Origin
from recado_core.oversight import prompt_versions
from recado_core.oversight.prompt_versions import PromptVersion
from recado_core.settings import Settings
from recado_core.storage.lease import Lease
from recado_core.text import spotting
from recado_core.text.catalogue import FALLBACK, entries, typed_by
from recado_memory import words
from recado_tools.registry import may_use, toolbox
from recado_tools.tool import Tool
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns.journal import Task, Turn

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
        if not (tool.internal or name in without or tool.family in without)
    }


def usable(settings: Settings, tools: Iterable[Tool], origin: Origin, asker: Asker) -> list[Tool]:
    return [t for t in tools if may_use(settings, t, asker.role, private=origin.chat.private)]


def needed(said: str, tools: Iterable[Tool]) -> frozenset[str]:
    """The families that a message plainly calls for: by a word of theirs, or by their name."""
    line = f" {' '.join(words.words(said[:2000]))} "

    def starts(family: str) -> Iterable[str]:
        if f"typed_needs_{family}" in entries(FALLBACK):
            listed = typed_by(f"needs_{family}", (FALLBACK, *spotting.possible(said)))
            return (" ".join(words.words(start)) for start in listed)
        return [" ".join(words.words(family.removeprefix("mcp_"))) + " "]

    families = {tool.family for tool in tools if tool.family}
    return frozenset(one for one in families if any(f" {start}" in line for start in starts(one)))


async def offered(locked: LockedConversation, turn: Turn, asker: Asker) -> list[Tool]:
    every = (await tools_of(locked, turn.began.task)).values()
    tools = usable(locked.settings, every, turn.origin, asker)
    loaded = {None, *turn.provenance.families, *needed(turn.said, tools)}
    return [tool for tool in tools if tool.family in loaded]
