"""/enable and /disable"""

from recado_bot.commands import Request, handles
from recado_core.handlers import Command
from recado_core.identity import groups
from recado_core.people import Role


@handles(Command("enable", Role.OWNER, order=810))
async def enable(request: Request) -> None:
    await _switch(request, enabled=True)


@handles(Command("disable", Role.OWNER, order=820))
async def disable(request: Request) -> None:
    await _switch(request, enabled=False)


async def _switch(request: Request, *, enabled: bool) -> None:
    if (group := await groups.get(request.store, request.origin.audience)) is None:
        return request.say("groups_only")
    await groups.set_enabled(request.batch, group, enabled, request.origin)
    request.say("group_enabled" if enabled else "group_disabled")
