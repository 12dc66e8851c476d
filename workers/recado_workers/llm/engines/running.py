"""One call to an engine: the conversation goes in as text, and tool calls come back in text."""

import asyncio
import contextlib
import json
import logging
import os
import re
import shutil
import signal
from collections.abc import Sequence
from typing import Any

from recado_core.identity.ids import new_id
from recado_core.process import children
from recado_core.settings import Settings
from recado_core.transcript import ChatMessage, ToolCall
from recado_workers.llm.call import Completion
from recado_workers.llm.engines import ENGINES, EngineFailed
from recado_workers.llm.errors import ModelError

log = logging.getLogger(__name__)

_INSTRUCTIONS = """\
Write the assistant's next message in the conversation below, which is JSON. Use none of your own \
tools. To call one of the conversation's tools, end your message with one line for each call:
<tool_call name="TOOL">{"argument": "value"}</tool_call>
Then stop: the results will come in the next conversation.
"""
_CALL = re.compile(r'^<tool_call name="([\w-]+)">(.*?)</tool_call>\s*$', re.DOTALL | re.MULTILINE)
_NOT_SIGNED_IN = re.compile(r"log ?in|sign ?in|auth|401", re.IGNORECASE)


def prompt_for(messages: Sequence[ChatMessage], tools: Sequence[dict[str, Any]]) -> str:
    shown = {"role": True, "content": True, "tool_calls": {"__all__": {"name", "arguments"}}}
    conversation = {
        "tools": [tool["function"] for tool in tools],
        "messages": [m.model_dump(include=shown, exclude_defaults=True) for m in messages],  # type: ignore[arg-type]
    }
    # The CLIs read `@path` as a file to attach. In JSON the escape means the same to the model.
    return _INSTRUCTIONS + json.dumps(conversation, ensure_ascii=False).replace("@", r"\u0040")


def reply_from(said: str) -> ChatMessage:
    calls = [ToolCall(id=new_id("call_"), name=n, arguments=a) for n, a in _CALL.findall(said)]
    content = _CALL.sub("", said).strip().replace(r"\u0040", "@")
    return ChatMessage(role="assistant", content=content, tool_calls=tuple(calls))


async def ask_engine(
    settings: Settings, name: str, messages: Sequence[ChatMessage], tools: Sequence[dict[str, Any]]
) -> Completion:
    """Ask an engine for a reply. `name` is an engine's, and may end in `/model`."""
    kind, _, model = name.partition("/")
    engine = ENGINES[kind]
    if (program := shutil.which(engine.program)) is None:
        raise ModelError("engine_missing", program=engine.program)
    command = [program, *engine.arguments, *(["--model", model] if model else [])]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    with engine.one_call(settings) as (empty, environment):
        child = await children.spawn(command, cwd=empty, env=environment, **pipes)
        try:
            # It says nothing until it has finished, so it gets longer than a silent stream does.
            async with asyncio.timeout(2 * settings.model_timeout_seconds):
                output, errors = await child.communicate(prompt_for(messages, tools).encode())
        except TimeoutError:
            raise ModelError("model_unreachable") from None
        finally:
            with contextlib.suppress(ProcessLookupError):  # it and its children have all ended
                os.killpg(child.pid, signal.SIGKILL)
    try:
        return Completion(reply_from(engine.read(output.decode(errors="replace"))))
    except (EngineFailed, ValueError, LookupError) as error:
        reason = str(error) if isinstance(error, EngineFailed) else errors.decode(errors="replace")
        log.warning("%s failed: %s", name, reason[-500:] or error)
        if _NOT_SIGNED_IN.search(reason):
            raise ModelError("engine_signed_out", engine=kind) from None
        raise ModelError("model_unreachable") from None
