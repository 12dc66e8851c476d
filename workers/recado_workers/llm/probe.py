"""The trial that a model must pass before it is used. It needs no store, as the set-up has none."""

import asyncio

from recado_core.identity.ids import SYSTEM, AccountId, PersonId, new_id
from recado_core.mailbox.messages import Chat, Origin
from recado_core.oversight.redaction import Redactor
from recado_core.settings import Settings
from recado_core.settings.models import Tier
from recado_core.transcript import ChatMessage
from recado_workers.llm import failures, request, stream
from recado_workers.llm.call import Completion, ModelCall
from recado_workers.llm.catalogue import look_up
from recado_workers.llm.engines.running import ask_engine
from recado_workers.llm.errors import ModelError
from recado_workers.llm.lessons import Lessons
from recado_workers.llm.remedies import Plan

RECADO_ITSELF = Origin(
    account=AccountId("terminal:doctor"),
    person=PersonId(SYSTEM),
    audience=SYSTEM,
    chat=Chat(platform="terminal", id="owner"),
    name="Recado",
    language="en",
)

_ASKED = ChatMessage(role="user", content="Use the wait tool to wait for 1 second.")
_WAIT = {
    "type": "function",
    "function": {
        "name": "wait",
        "description": "Wait.",
        "parameters": {"type": "object", "properties": {"seconds": {"type": "number"}}},
    },
}


async def ask_for_a_call(settings: Settings, name: str) -> Completion:
    """Send one streamed request, at the real output limit, that should end in a tool call.

    It has the remedies that a turn would use. Raises `ModelError`.
    """
    model, messages, tools = look_up(settings, name), [_ASKED], [_WAIT]
    if model.is_engine:
        return await ask_engine(settings, model.name, messages, tools)
    call = ModelCall(RECADO_ITSELF, "set-up", messages, tools, tier=Tier.STANDARD)
    plan = Plan(call, model, Lessons(), last=False)
    while True:
        try:
            completion, _ = await stream.complete(
                request.build(messages, tools, model, settings.files_dir),
                model,
                lambda *_: None,
                prompt_bytes=call.size,
                max_tokens=plan.max_tokens,
                timeout=settings.model_timeout_seconds,
                litellm_session_id=new_id(),
            )
            return completion
        except ModelError:
            raise
        except Exception as error:
            if not plan.remedy(failure := failures.classify(error, model.name, Redactor(settings))):
                raise failure from error
        await asyncio.sleep(plan.pause)
