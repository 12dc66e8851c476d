"""The text goes at once, and its voice message follows without holding up the chat."""

import logging

from recado_core.errors import Unreadable
from recado_core.handlers import NoArguments
from recado_core.identity import people
from recado_core.identity.ids import background_conversation, new_id
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import APPS
from recado_core.text.catalogue import text
from recado_features.voice import CHOICES, SPEAK, speaker, spoken
from recado_tools import outgoing
from recado_tools.parsing.pool import parse
from recado_workers.runtime import hooks
from recado_workers.runtime.jobs import JobContext, handles

log = logging.getLogger(__name__)


@hooks.turn_ended
async def speak_if_wanted(ended: hooks.TurnEnded) -> None:
    origin, store = ended.turn.origin, ended.locked.store
    if origin.chat.platform not in APPS or not (
        choices := await CHOICES.of(store, origin.audience)
    ):
        return
    person = await people.get(store, origin.person)
    theirs = [one.when for one in choices if person and one.account in person.accounts][-1:]
    if ended.answer and (theirs == ["always"] or (theirs and ended.turn.was_spoken)):
        apart = background_conversation(origin.audience, "voice")
        SPEAK.post(ended.batch, apart, origin, NoArguments(), ended.answer)


@handles(SPEAK)
async def speak(ctx: JobContext, _: NoArguments) -> None:
    choices = ctx.data(CHOICES)
    theirs = [one for one in await choices.all() if one.account in ctx.asker.person.accounts]
    if not (theirs and speaker.is_there(ctx.settings)):
        return
    try:
        await _speak(ctx, tell_of_download=not theirs[-1].problem)
    except Unreadable as error:
        log.warning("An answer was not spoken: %s", error)
        if theirs[-1].problem != str(error):
            choices.put(theirs[-1].but(problem=str(error)))
            ctx.say("voice_failed", reason=error)


async def _speak(ctx: JobContext, *, tell_of_download: bool) -> None:
    origin, answer = ctx.origin, ctx.job.text.encode()
    words, language = await parse(ctx.resources, spoken.prepare, answer, usual=origin.language)
    if not words:
        return
    if (voice := speaker.voice_for(ctx.settings, language)) is None:
        raise Unreadable.of("cause_no_voice")
    if tell_of_download and speaker.must_fetch(ctx.settings, voice):
        now = ctx.locked.lease.batch()
        outbox.reply(now, origin, text("voice_fetching", origin.language), silent=True)
        await now.commit()
    ogg, sound = await speaker.speak(ctx.resources, origin, words, voice)
    file = await outgoing.keep_file(ctx.settings, origin, new_id(), "voice-message.ogg", ogg)
    ctx.reply("", file=file.but(voice=sound), silent=True)  # the text has notified them
