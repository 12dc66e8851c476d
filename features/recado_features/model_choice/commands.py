"""/model"""

from recado_core.oversight import audit, chosen_model, undo
from recado_core.settings.models import TURN_TIERS, Tier
from recado_core.text.catalogue import label, means, text
from recado_core.text.markdown import shorten
from recado_features.model_choice import MODEL, UNDO, UNDO_CHANGE, ModelBefore, Pin, changing
from recado_workers.llm.engines import ENGINES
from recado_workers.llm.routing import router
from recado_workers.runtime.jobs import JobContext, handles


@handles(MODEL)
async def model(ctx: JobContext) -> None:
    given, origin = shorten(ctx.job.text, 40).lower(), ctx.origin
    before = await router.pinned(ctx.store, origin.audience)
    if not given:
        return await _show(ctx, before)
    name = ctx.job.text.strip().strip("`")
    if changing.is_a_name(name) or means("model_default", given):
        if not ctx.asker.is_owner:
            return ctx.say("owners_only")
        return await changing.change(ctx, name if changing.is_a_name(name) else None)
    if given not in ("auto", *TURN_TIERS):
        return ctx.say("tier_unknown", given=given)
    if not origin.chat.private and not ctx.asker.is_owner:
        return ctx.say("owners_only")
    router.pin(ctx.batch, origin.audience, None if given == "auto" else Tier(given))
    summary = label("undo_tier", origin.language, tier=before or "auto")
    undo.remember(ctx.batch, origin, UNDO, Pin(tier=before), summary)
    audit.note(ctx.batch, origin, "settings", "tier", given)
    ctx.say("tier_auto" if given == "auto" else "tier_pinned", tier=given)


@handles(UNDO)
async def restore_tier(ctx: JobContext, before: Pin) -> None:
    router.pin(ctx.batch, ctx.origin.audience, before.tier)


@handles(UNDO_CHANGE)
async def restore_model(ctx: JobContext, before: ModelBefore) -> None:
    chosen_model.put(ctx.batch, ctx.settings, before.name)


async def _show(ctx: JobContext, pinned: Tier | None) -> None:
    settings, language = await chosen_model.applied(ctx.store, ctx.settings), ctx.origin.language
    if not settings.model:
        return ctx.say("model_not_set")
    names = {tier: settings.model_for(tier) or "" for tier in Tier}
    lines = [text("tier_line", language, tier=tier, model=name) for tier, name in names.items()]
    if settings.fallback_models:
        lines.append(text("tier_fallbacks", language, models=", ".join(settings.fallback_models)))
    used = {name.partition("/")[0] for name in (*names.values(), *settings.fallback_models)}
    lines += [
        text("engine_not_isolated", language, engine=name)
        for name, engine in ENGINES.items()
        if name in used and not engine.isolated
    ]
    state = text("tier_pinned" if pinned else "tier_auto", language, tier=pinned)
    how = [text("model_how", language)] if ctx.asker.is_owner else []
    ctx.reply("\n\n".join(["\n".join(lines), state, *how]))
