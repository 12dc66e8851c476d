"""People and groups, with their roles and budgets."""

import re
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.identity import groups, people, roles
from recado_core.identity.ids import AccountId, AudienceId
from recado_core.identity.people import Role
from recado_core.oversight import audit, undo
from recado_core.settings.fields import parse_account
from recado_core.spending import ledger, limits
from recado_core.spending.ledger import EVERYONE, Period, dollars
from recado_core.text.catalogue import label

_PAGE = 50
_AMOUNT = re.compile(r"\d{1,6}([.,]\d{1,4})?", re.ASCII)
_GROUP = re.compile("telegram:-|matrix:!")


class Allowance(NamedTuple):
    spent: float
    limit: float | None
    changed: str  # what an owner set, as a form shows it


def _as_typed(usd: float | None) -> str:
    return "" if usd is None else f"{usd:.4f}".rstrip("0").rstrip(".")


async def _allowances(visit: Visit, audience: AudienceId, *, owner: bool) -> dict[str, Allowance]:
    store, day = visit.store, ledger.today(visit.settings)
    found = await limits.limits_on(store, visit.settings, audience, owner=owner)
    own = {limit.period: limit.usd for limit in found if limit.audience == audience}
    return {
        period: Allowance(
            await ledger.spent(store, period, day, audience),
            own.get(period),
            _as_typed(await limits.changed_limit(store, audience, period)),
        )
        for period in Period
    }


async def show(visit: Visit) -> Response:
    viewer, settings, skip = await Viewer.of(visit), visit.settings, visit.number("skip")
    shown = list(viewer.people.values())[skip : skip + _PAGE]
    role_of = {person.audience: people.role_in_groups(person, settings) for person in shown}
    return visit.page(
        "people",
        viewer=viewer,
        people=shown,
        role_of=role_of,
        fixed={person.id for person in shown if people.is_configured_owner(person, settings)},
        knocks=await roles.waiting(visit.store),
        allowances={
            one: await _allowances(visit, one, owner=role_of.get(one) is Role.OWNER)
            for one in (EVERYONE, *role_of, *map(AudienceId, viewer.groups))
        },
        skip=skip,
        size=_PAGE,
    )


async def set_role(visit: Visit) -> Response:
    viewer, batch = await Viewer.of(visit), visit.store.batch()
    choice = visit.choice("role", *Role, "revoked", "ignored")
    try:
        account = AccountId(parse_account(visit["account"]))
    except ValueError as error:
        raise HTTPException(400, f"{error}.") from None
    if _GROUP.match(account):
        raise HTTPException(400, f"{account} is a group. Name a person's account.")
    if choice == "ignored":
        for knock in await roles.waiting(visit.store):
            if knock.sender.account == account:
                roles.dismiss(batch, knock)
                audit.note(batch, viewer.origin, "people", "ignored", account)
    else:
        person = await roles.person_for(visit.store, account)
        role = None if choice == "revoked" else Role(choice)
        try:
            await roles.set_role(batch, visit.settings, person, role, viewer.origin)
        except roles.FixedRole as error:
            raise HTTPException(403, str(error)) from None
    await batch.commit()
    return visit.redirect("/people", "Saved.")


async def set_group(visit: Visit) -> Response:
    viewer, batch = await Viewer.of(visit), visit.store.batch()
    if (group := viewer.groups.get(visit["group"])) is None:
        raise HTTPException(404, "There is no such group.")
    enabled = visit.choice("action", "enable", "disable") == "enable"
    await groups.set_enabled(batch, group, enabled, viewer.origin)
    await batch.commit()
    return visit.redirect("/people", "Saved.")


async def set_budget(visit: Visit) -> Response:
    viewer, batch = await Viewer.of(visit), visit.store.batch()
    audience, origin = AudienceId(visit["audience"]) or viewer.person.audience, viewer.origin
    if audience not in (EVERYONE, *viewer.people, *viewer.groups):
        raise HTTPException(404, "There is no such person or group.")
    for period in Period:
        if (typed := visit[period].strip(" $")) and not _AMOUNT.fullmatch(typed):
            raise HTTPException(400, f"The limit for a {period} must be in dollars, such as 12.50.")
        usd = float(typed.replace(",", ".")) if typed else None
        if usd != (before := await limits.changed_limit(visit.store, audience, period)):
            limits.change(batch, origin, audience, period, usd)
            amount = "default" if before is None else dollars(before)
            change = undo.Change(
                kind="limit",
                origin=origin,
                summary=label("undo_limit", origin.language, amount=amount),
                before={"audience": audience, "period": period, "usd": before},
            )
            undo.record(batch, change)
    await batch.commit()
    return visit.redirect("/people", "Saved. Undo takes it back.")
