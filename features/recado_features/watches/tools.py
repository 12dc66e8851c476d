"""Starting a watch, and the two ways in which a check can end without an answer."""

from typing import Annotated

from pydantic import Field

from recado_core.people import Role
from recado_core.process import clock
from recado_core.schedules import stored
from recado_core.schedules.recurrence import Pace
from recado_core.schedules.timing import Timing
from recado_core.transcript import Mark, Provenance
from recado_features.schedules import scheduling
from recado_features.schedules.scheduling import nothing_to_report
from recado_features.watches import WATCH, WatchedPage, comparing
from recado_features.watches.data import LastSeen
from recado_features.watches.page_reader import look
from recado_features.watches.settings import WatchSettings
from recado_tools.context import ToolContext
from recado_tools.outcomes import Concluded, Done
from recado_tools.tool import Availability, Colour, Effect, ToolError, Traffic, tool
from recado_tools.web.errors import SiteDown
from recado_tools.web.feeds import feed_url

__all__ = ["end_watch", "nothing_to_report", "watch"]

_LONGEST_URL = 1000
_FIRST_LOOK_CHARS = 2000


@tool(
    Colour.GREEN,
    effect=Effect.ADDS,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="watches",
    traffic=Traffic(opens=lambda url, **_: [url]),
    offer=Availability(schedules=True),
)
async def watch(
    ctx: ToolContext,
    url: str,
    condition: str,
    every_seconds: Annotated[float, Field(gt=0, le=366 * 86_400)] = 3600,
    until: str = "",
) -> Done:
    """Keep checking a page or a feed, and tell the person when `condition` comes true, such as
    "the price is under 300". It must make sense alone. `until` is the last date."""
    if len(url := feed_url(url)) > _LONGEST_URL:
        raise ToolError(f"a watch's URL has at most {_LONGEST_URL} characters.")
    seconds = max(every_seconds, ctx.settings.section(WatchSettings).watch_min_seconds)
    draft = scheduling.drafted(ctx, WATCH, condition, pace=Pace(seconds=seconds))
    draft = draft.with_details(WatchedPage(url=url))
    memory, standing = await _first_look(ctx, url, condition)
    with scheduling.refusals_explained():
        new = Timing(until=until).applied_to(
            draft.but(next_at=clock.now() + seconds, local_time=False)
        )
        saved = await scheduling.save(ctx, new)
    stored.keep_state(ctx.batch, new, memory.dump())
    ctx.learned |= Provenance(marks=frozenset([Mark.UNTRUSTED]))
    return Done(f"{saved.result} {standing}", saved.receipt)


async def _first_look(ctx: ToolContext, url: str, condition: str) -> tuple[LastSeen, str]:
    """Read the page once, so that a wrong address is refused now. The text is for the model."""
    try:
        first = await look(ctx.resources, url, None)
    except SiteDown as error:
        return LastSeen(
            began_unread=True
        ), f"Say that it is down for now ({error}), and is watched."
    return LastSeen(seen=first, known=first.entries or ()), (
        "Only changes are reported, so say in one line how it stands now, or that the page does "
        f"not show it:\n{comparing.excerpt(first.lines, condition, _FIRST_LOOK_CHARS)}"
    )


@tool(Colour.GREEN, safe_to_repeat=True, offer=Availability(internal=True))
async def end_watch(ctx: ToolContext, message: Annotated[str, Field(min_length=1)]) -> Concluded:
    """Send `message` and stop watching, because the one thing that they waited for has happened."""
    return Concluded("The watch has ended.", answer=message)
