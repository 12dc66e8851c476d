"""/timezone and /language, and the jobs that change the same settings."""

from datetime import datetime

from recado_core.identity import people
from recado_core.schedules import changes
from recado_features.preferences import LANGUAGE, TIMEZONE, UNDO, ProfileBefore, profile
from recado_features.preferences.changing import ProfileChange, TownTap, change, own_names
from recado_features.preferences.profile import WantedProfile
from recado_workers.runtime.jobs import JobContext, handles


def _tell(ctx: JobContext, outcome: ProfileChange) -> None:
    ctx.reply("\n".join([*outcome.said, *outcome.problems]), buttons=outcome.buttons)


@handles(UNDO)
async def restore(ctx: JobContext, before: ProfileBefore) -> None:
    if person := await people.by_account(ctx.store, before.of):
        person = people.save(
            ctx.batch, person.but(**before.model_dump(exclude_unset=True, exclude={"of"}))
        )
        await changes.follow_zone(ctx.batch, person, person.zone(ctx.settings).key)


@handles(TownTap)
async def choose_the_other_town(ctx: JobContext, tap: TownTap) -> None:
    _tell(ctx, await change(ctx, WantedProfile(place=tap.town)))


@handles(TIMEZONE)
async def timezone(ctx: JobContext) -> None:
    if ctx.job.text.strip():
        return _tell(ctx, await change(ctx, WantedProfile(place=ctx.job.text)))
    zone = ctx.asker.person.zone(ctx.settings)
    ctx.say("timezone_is", zone=zone.key, time=f"{datetime.now(zone):%H:%M}")


@handles(LANGUAGE)
async def language(ctx: JobContext) -> None:
    if ctx.job.text.strip():
        return _tell(ctx, await change(ctx, WantedProfile(language=ctx.job.text)))
    ctx.say("language_is", names=own_names())


@handles(profile.SET)
async def from_their_notes(ctx: JobContext, wanted: WantedProfile) -> None:
    """Set what a person's notes told of them.

    They did not ask, so they hear only of what moves their clock or changes their messages.
    """
    outcome = await change(ctx, wanted)
    if outcome.changed & {"timezone", "language"}:
        ctx.reply("\n".join(outcome.said), buttons=outcome.buttons)
