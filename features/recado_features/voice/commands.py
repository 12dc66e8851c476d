"""/voice"""

import typing

from recado_core import extras
from recado_core.mailbox.taps import Tap
from recado_core.text.catalogue import label, means, text
from recado_features.voice import CHOICES, VOICE, VoiceChoice, When, speaker
from recado_features.voice.settings import VoiceSettings
from recado_workers.runtime.jobs import JobContext, handles

_OPTIONS: tuple[When, ...] = typing.get_args(When)


@handles(VOICE)
async def voice(ctx: JobContext) -> None:
    """Bare, it switches spoken answers on if they are off, and shows the choices."""
    given = ctx.job.text.strip()
    chosen = next((when for when in _OPTIONS if means(f"voice_{when}", given)), None)
    if given and not chosen:
        return ctx.say("voice_how")
    await _choose(ctx, chosen)


class VoiceTap(Tap, kind="voice"):
    when: When


@handles(VoiceTap)
async def press(ctx: JobContext, tap: VoiceTap) -> None:
    # In a group the card may be someone else's.
    await _choose(
        ctx, tap.when, rewrites=ctx.origin.message_id if ctx.origin.chat.private else None
    )


async def _choose(ctx: JobContext, chosen: When | None, **fields: object) -> None:
    if chosen != "off" and not speaker.is_there(ctx.settings):
        return await _say_why_not(ctx)
    choices, language = ctx.data(CHOICES), ctx.origin.language
    earlier = [one for one in await choices.all() if one.account in ctx.asker.person.accounts]
    chosen = chosen or (earlier[-1].when if earlier else "reply")
    for one in earlier:
        choices.remove(one)
    if chosen != "off":
        await choices.add(VoiceChoice(when=chosen))
    buttons = [
        [VoiceTap(when=when).button(label(f"voice_button_{when}", language))]
        for when in _OPTIONS
        if when != chosen
    ]
    ctx.reply(text(f"voice_is_{chosen}", language), buttons=buttons, **fields)


async def _say_why_not(ctx: JobContext) -> None:
    if ctx.settings.section(VoiceSettings).speaker == "none":
        return ctx.say("voice_no_speaker")
    how = await extras.VOICE.how_to_add(ctx.store, ctx.settings, ctx.origin)
    ctx.say("voice_not_installed", how=how)
