"""An ordinary answer that cites gets its numbers from code too."""

import re

from recado_features.research.citing import findings, judging, showing
from recado_workers.runtime import hooks

hooks.unfinished_text.append(lambda said: re.sub(rf" ?{findings.MARK.pattern}| ?\[#\w*$", "", said))


@hooks.answering
async def number_the_citations(event: hooks.AnswerReady) -> None:
    turn, origin = event.turn, event.turn.origin
    ids = [*findings.ids_in(event.answer), *findings.made_in(turn)]
    known = await findings.load(event.locked.settings, origin.audience, ids) if ids else []
    tried = any(call.name == "cite" for call in turn.every_call().values())
    follows_up = ids and any(findings.MARK.search(one.content) for one in turn.began.prefix)
    if not (known or tried or follows_up):
        return
    numbering = await judging.numbering_for(event.locked, turn, known, event.answer)
    answer = numbering.apply(event.answer)
    remarks = showing.disputes(numbering, answer, origin.language)
    remarks.append(showing.tally(numbering, findings.read_in(turn), origin.language))
    event.answer = "\n\n".join([answer, *remarks])
    if known:
        kept = await showing.remember(event.batch, origin, turn.request, numbering)
        event.buttons.append([showing.button("sources", kept, origin.language)])
