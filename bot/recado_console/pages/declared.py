"""The pages that features declare, such as lists, under the one privacy setting."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console import menu
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.console_pages import ConsolePage
from recado_core.identity.ids import AudienceId


def _page(visit: Visit) -> ConsolePage:
    if (page := menu.declared().get(visit["name"])) is None:
        raise HTTPException(404, "There is no such page.")
    return page


async def show(visit: Visit) -> Response:
    page, viewer = _page(visit), await Viewer.of(visit)
    audiences = map(AudienceId, viewer.every_audience)
    found = {one: await page.listed(visit.store, visit.settings, one) for one in audiences}
    found = {audience: items for audience, items in found.items() if items}
    return visit.page("declared", viewer=viewer, page=page, found=found)


async def remove(visit: Visit) -> Response:
    page, viewer, batch = _page(visit), await Viewer.of(visit), visit.store.batch()
    if page.removal is None:
        raise HTTPException(404, "Nothing is removed from this page.")
    by = viewer.origin_in(viewer.chosen(visit))
    found = await page.listed(visit.store, visit.settings, by.audience)
    if not (item := next((x for x in found if x.id == visit["id"] and x.removable), None)):
        return visit.unchanged(f"/{page.name}", "That is already gone, so nothing was done.")
    await page.removal.carry_out(batch, by, item.id)
    await batch.commit()
    return visit.redirect(f"/{page.name}", f"{page.removal.done}: {item.title}")
