"""When a call that sends words to another member needs a tap.

With untrusted text in view it always does, unless the person has just dictated that very errand.
"""

from dataclasses import replace

from recado_core.identity.ids import ConversationId, is_background
from recado_core.text.catalogue import typed
from recado_core.transcript import Mark
from recado_memory import words
from recado_tools.context import ToolContext
from recado_tools.tool import Tool

_SLACK_CHARS = 40  # for "I" in place of "she", and the like


def outward(tool: Tool) -> Tool:
    """It speaks in the person's name, which is theirs to give even if nothing private was read."""
    return replace(tool, marks=tool.marks | {Mark.OUTWARD, Mark.PRIVATE})


def dictated(ctx: ToolContext, text: str) -> bool:
    """A task's prompt is never dictation: a model wrote it."""
    in_a_task = is_background(ConversationId(ctx.lease.key.rpartition(":")[2]))
    fits = len(text) <= len(ctx.request) + _SLACK_CHARS
    return not in_a_task and fits and ctx.is_their_words(text)


def addresses(ctx: ToolContext, verbs: str, name: str) -> bool:
    """Whether their message starts as "tell Bea" does, with a verb of the list `typed_VERBS`.

    A message that only mentions Bea, such as a plan for her birthday, does not.
    """
    skipped, names = typed("before_an_errand"), words.words(name)
    said = [word for word in words.words(ctx.request[:200]) if word in names or word not in skipped]
    return len(said) > 1 and said[0] in typed(verbs) and said[1] in names
