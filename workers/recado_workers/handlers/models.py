"""/model"""

import asyncio

from recado_core import audit, undo
from recado_core.markdown import shorten
from recado_core.settings.models import TURN_TIERS, Tier
from recado_core.texts import label, text
from recado_workers import hooks
from recado_workers.engines import ENGINES
from recado_workers.jobs import JobContext, handles
from recado_workers.routing import router
from recado_workers.routing.classifier import Classifier
from recado_workers.services import Services


@hooks.standing_task
async def train_classifier(services: Services) -> None:
    if services.settings.routes and not (classifier := services.get(Classifier)).trained:
        return await classifier.train()
    await asyncio.Event().wait()


@handles("command.model")
async def model(ctx: JobContext) -> None:
    given, origin = shorten(ctx.job.text, 40).lower(), ctx.origin
    before = await router.pinned(ctx.desk.store, origin.audience)
    if not given:
        return _show(ctx, before)
    if given not in ("auto", *TURN_TIERS):
        return ctx.say("tier_unknown", given=given)
    if not origin.chat.private and not ctx.asker.is_owner:
        return ctx.say("owners_only")
    router.pin(ctx.batch, origin.audience, None if given == "auto" else Tier(given))
    summary = label("undo_tier", origin.language, tier=before or "auto")
    undo.record(
        ctx.batch, undo.Change(kind="tier", origin=origin, summary=summary, before={"tier": before})
    )
    audit.note(ctx.batch, origin, "settings", "tier", given)
    ctx.say("tier_auto" if given == "auto" else "tier_pinned", tier=given)


@handles("undo.tier")
async def restore_tier(ctx: JobContext) -> None:
    tier = ctx.job.data["tier"]
    router.pin(ctx.batch, ctx.origin.audience, Tier(str(tier)) if tier else None)


def _show(ctx: JobContext, pinned: Tier | None) -> None:
    settings, language = ctx.desk.settings, ctx.origin.language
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
    ctx.reply("\n".join(lines) + f"\n\n{state}")
