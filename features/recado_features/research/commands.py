"""The buttons under an answer: go deeper, show the sources, and vote."""

from recado_core.text.catalogue import label, text
from recado_core.text.markdown import literal, shorten
from recado_core.transcript import Provenance
from recado_features.research import START, ResearchRequest, remembering
from recado_features.research.citing import findings, showing
from recado_features.research.citing.showing import ResearchTap
from recado_features.research.data import ANSWERS, ResearchAnswer
from recado_workers.runtime.jobs import JobContext, handles

_SOURCES_AT_A_TIME = 8


@handles(ResearchTap)
async def press(ctx: JobContext, tap: ResearchTap) -> None:
    if (answer := await ctx.data(ANSWERS).get(tap.answer)) is None:
        return ctx.say("button_outdated")
    if tap.action == "deeper":
        _go_deeper(ctx, answer)
    elif tap.action == "sources":
        await _show_sources(ctx, answer, max(tap.number, 0))
    elif tap.action == "pick" and tap.number in range(len(answer.options)):
        _vote(ctx, answer, tap.number)
    else:
        _show_vote(ctx, answer)


def _go_deeper(ctx: JobContext, answer: ResearchAnswer) -> None:
    if answer.deepened:  # in a group, several may press it
        return ctx.say("research_deepened")
    ctx.data(ANSWERS).put(answer.but(deepened=True))
    asked = ResearchRequest(request="", provenance=Provenance(), deeper=True)
    START.post(ctx.batch, ctx.origin.conversation, ctx.origin, asked, answer.question)


async def _show_sources(ctx: JobContext, answer: ResearchAnswer, start: int) -> None:
    end, language = start + _SOURCES_AT_A_TIME, ctx.origin.language
    found = await findings.load(ctx.settings, ctx.origin.audience, answer.findings[start:end])
    if not found:
        return ctx.say("button_outdated")
    zone = ctx.asker.person.zone(ctx.settings)
    lines = (
        showing.source(one, answer.findings.index(one.id) + 1, language, zone) for one in found
    )
    more = ResearchTap(action="sources", answer=answer.id, number=end).button(
        label("research_button_more", language)
    )
    ctx.reply("\n\n".join(lines), buttons=[[more]] * (end < len(answer.findings)))


def _vote(ctx: JobContext, answer: ResearchAnswer, option: int) -> None:
    """Count one vote for each person, whichever of their accounts presses.

    Another press moves it.
    """
    others = {who: n for who, n in answer.votes.items() if who not in ctx.asker.person.accounts}
    answer = ctx.data(ANSWERS).put(answer.but(votes=others | {ctx.origin.account: option}))
    remembering.keep_tally(ctx.batch, ctx.origin, answer)
    _show_vote(ctx, answer, rewrites=ctx.origin.message_id)


def _show_vote(ctx: JobContext, answer: ResearchAnswer, rewrites: str | None = None) -> None:
    language, votes = ctx.origin.language, list(answer.votes.values())
    lines: list[str] = [text("research_vote", language, question=shorten(answer.question, 120)), ""]
    for number, option in enumerate(answer.options):
        count = votes.count(number)
        lines.append(f"{literal(option)}: {text('research_votes', language, count=count)}")
    buttons = [
        [ResearchTap(action="pick", answer=answer.id, number=number).button(option)]
        for number, option in enumerate(answer.options)
    ]
    # With one handle, a second press of Vote does not start a second poll.
    ctx.reply("\n".join(lines), buttons=buttons, handle=f"vote.{answer.id}", rewrites=rewrites)
