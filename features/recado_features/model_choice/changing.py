"""Changing the installation's model, after the set-up's trial."""

import re

from recado_core.errors import Problem
from recado_core.mailbox import outbox
from recado_core.oversight import audit, chosen_model, undo
from recado_core.settings.models import Tier
from recado_core.spending import ledger
from recado_core.text.catalogue import label, text
from recado_features.model_choice import UNDO_CHANGE, ModelBefore
from recado_workers.llm import outages, probe
from recado_workers.llm.engines import ENGINES
from recado_workers.llm.errors import ModelError
from recado_workers.runtime.jobs import JobContext

_NAME = re.compile(r"[\w-]+/[\w.:@/+-]{1,160}", re.ASCII)


def is_a_name(given: str) -> bool:
    return given in ENGINES or _NAME.fullmatch(given) is not None


async def change(ctx: JobContext, name: str | None) -> None:
    """Change to a model that passes its trial. None stands for the one in the settings."""
    settings, language = ctx.settings, ctx.origin.language
    if not settings.model:
        return ctx.say("model_not_set")
    if not settings.default_tiers:
        return ctx.say("model_all_tiers_set")
    before = await chosen_model.get(ctx.store, settings)
    was, wanted = before or settings.model, name or settings.model
    if wanted == was:
        return ctx.say("model_already", model=was)
    try:
        await _try(ctx, wanted)
    except Problem as problem:
        return ctx.say("model_kept", model=was, reason=problem.explain(language))
    chosen_model.put(ctx.batch, settings, None if wanted == settings.model else wanted)
    summary = label("undo_model", language, model=was)
    undo.remember(ctx.batch, ctx.origin, UNDO_CHANGE, ModelBefore(name=before), summary)
    audit.note(ctx.batch, ctx.origin, "settings", "model changed", f"{wanted} (was {was})")
    lines = [text("model_changed", language, model=wanted, was=was)]
    if own := [tier for tier in Tier if tier not in settings.default_tiers]:
        lines.append(text("model_tiers_stay", language, tiers=", ".join(own)))
    if wanted.partition("/")[0] in ENGINES:
        lines.append(text("model_engine_only", language))
    ctx.reply("\n\n".join(lines), buttons=[[undo.button(ctx.origin)]])


async def _try(ctx: JobContext, name: str) -> None:
    """Raise `Problem` unless the model can call a tool."""
    now, origin = ctx.locked.lease.batch(), ctx.origin
    outbox.reply(now, origin, text("model_trying", origin.language, model=name), silent=True)
    await now.commit()
    try:
        completion = await probe.ask_for_a_call(ctx.settings, name)
    except ModelError as error:
        raise _explained(error, name) from None
    # It is counted, but no budget stops it: a spent one is a reason to change to a free model.
    spending = ledger.Spending(origin.audience, "trial", name, completion.usd)
    ledger.add(ctx.batch, ledger.today(ctx.settings), spending)
    if not completion.message.tool_calls:
        raise Problem.of("model_used_no_tool")
    await outages.recovered(ctx.store, name)


def _explained(error: ModelError, name: str) -> Problem:
    if error.kind == "model_key_refused":
        return Problem.of("model_needs_a_key", model=name)
    if error.kind == "model_not_found" or "LLM Provider NOT provided" in str(error.values):
        return Problem.of("model_unknown", model=name)
    return Problem.of(error.kind, **error.values)
