"""What a person reads about an answer's sources, and the buttons under it."""

from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, time, tzinfo

from recado_core.mailbox.messages import Button, Origin
from recado_core.mailbox.taps import Tap
from recado_core.storage.collection import Items
from recado_core.storage.store import Batch
from recado_core.text.catalogue import dated, label, text
from recado_core.text.markdown import Markdown, literal, shorten
from recado_core.text.urls import loose
from recado_features.research.citing.findings import Finding
from recado_features.research.citing.numbering import Numbering
from recado_features.research.data import ANSWERS, ResearchAnswer

_MOST_DISPUTES = 3


def disputes(numbering: Numbering, shown: str, language: str) -> list[str]:
    """A line for each that `shown` does not already give from both sides."""
    open_ones = [
        pair
        for pair in (numbering.verdict.disputes if numbering.verdict else ())
        if not all(f"({one.link})" in shown for one in pair)
    ]
    return [
        text(
            "research_differ",
            language,
            one=Markdown(f"{literal(shorten(one.quote, 200).rstrip('.'))} {numbering.cited(one)}"),
            other=Markdown(
                f"{literal(shorten(other.quote, 200).rstrip('.'))} {numbering.cited(other)}"
            ),
        )
        for one, other in open_ones[:_MOST_DISPUTES]
    ]


def tally(numbering: Numbering, read: Collection[str], language: str) -> str:
    """Say what was checked, and no more."""
    findings, verified = numbering.findings, numbering.verified
    pages = {*map(loose, read), *(loose(one.asked_as) for one in findings if not one.snippet)}
    parts = [text("research_read", language, count=len(pages))]
    if numbering.verdict is None:
        return f"_{parts[0]}. {text('research_legend_unjudged', language)}_"
    parts.append(text("research_verified", language, count=len(verified)))
    if snippets := sum(one.snippet for one in verified):
        parts.append(text("research_snippets", language, count=snippets))
    legend = "research_legend" if verified else "research_legend_none"
    own = f" {text('research_legend_own', language)}" if numbering.has_own else ""
    return f"_{' · '.join(parts)}. {text(legend, language)}{own}_"


def source(finding: Finding, number: int, language: str, zone: tzinfo) -> str:
    if finding.date:
        day = datetime.combine(date.fromisoformat(finding.date), time(), UTC)
        when = dated("research_day", language, day)
    else:
        day = datetime.fromtimestamp(finding.read_at, zone)
        when = label("research_undated", language, day=dated("research_day", language, day))
    details = [finding.site, when]
    details += [label("research_page", language, number=finding.page)] * bool(finding.page)
    details += [label("research_snippet", language)] * finding.snippet
    title = literal(shorten(finding.title or finding.site, 120))
    return (
        f"**\\[{number}\\]** [{title}]({finding.link}) · {literal(' · '.join(details))}\n\n"
        f"> {literal(finding.quote)}"
    )


async def remember(
    batch: Batch, origin: Origin, question: str, numbering: Numbering, options: Sequence[str] = ()
) -> ResearchAnswer:
    answers = Items(ANSWERS, batch, origin.audience, origin.account)
    for old in (await answers.all())[: -ANSWERS.most + 1]:
        answers.remove(old)
    ids = tuple(one.id for one in numbering.all_in_order())
    made = ResearchAnswer(
        account=origin.account, question=question, findings=ids, options=tuple(options)
    )
    return answers.put(made)


class ResearchTap(Tap, kind="research"):
    action: str
    answer: str
    number: int = 0  # the option that is picked, or the first source that is shown


def button(action: str, answer: ResearchAnswer, language: str) -> Button:
    return ResearchTap(action=action, answer=answer.id).button(
        label(f"research_button_{action}", language)
    )
