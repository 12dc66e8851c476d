"""People and groups, with their roles and budgets."""

from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console import amounts
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.identity import groups, people, roles
from recado_core.identity.ids import AccountId, AudienceId
from recado_core.identity.people import Person
from recado_core.mailbox.messages import APPS
from recado_core.oversight import audit, model_health
from recado_core.people import Role
from recado_core.settings import Settings
from recado_core.settings.fields import is_group_chat, parse_account
from recado_core.spending import ledger, limits
from recado_core.spending.changes import set_limit
from recado_core.spending.ledger import EVERYONE, Period, dollars

_PAGE = 50
_ROLES = {
    "owner": "is now an owner",
    "member": "is now a member",
    "guest": "is now a guest, who can only write in groups",
    "revoked": "no longer has access",
    "ignored": "was not let in",
}
_STANDINGS = {
    "owner": "is an owner",
    "member": "is a member",
    "guest": "is a guest",
    "revoked": "has no access",
    "stranger": "is no longer waiting, and has no access",
}


class Allowance(NamedTuple):
    spent: float
    limit: float | None
    changed: str  # what an owner set, as a form shows it
    stopped: bool


async def _allowances(visit: Visit, audience: AudienceId, *, owner: bool) -> dict[str, Allowance]:
    store, day = visit.store, ledger.today(visit.settings)
    found = await limits.limits_on(store, visit.settings, audience, owner=owner)
    own = {limit.period: limit for limit in found if limit.audience == audience}
    return {
        period: Allowance(
            await ledger.spent(store, period, day, audience),
            own[period].usd if period in own else None,
            amounts.as_typed(await limits.changed_limit(store, audience, period)),
            period in own and await model_health.has_stopped(store, visit.settings, own[period]),
        )
        for period in Period
    }


async def show(visit: Visit, faults: dict[str, str] | None = None) -> Response:
    """Show the people. `faults` are by the name of a field in the form that was sent."""
    viewer, settings = await Viewer.of(visit), visit.settings
    skip = visit.skip(len(viewer.people), _PAGE)
    shown = list(viewer.people.values())[skip : skip + _PAGE]
    role_of = {person.audience: people.role_in_groups(person, settings) for person in shown}
    return visit.page(
        "people",
        400 if faults else 200,
        faults=faults or {},
        typed=visit.form,
        faulty=(visit["audience"] or viewer.person.audience)
        if faults and "account" not in faults
        else "",
        viewer=viewer,
        people=shown,
        role_of=role_of,
        fixed={person.id for person in shown if people.is_configured_owner(person, settings)},
        apps=settings.platforms or APPS,
        knocks=await roles.waiting(visit.store),
        allowances={
            one: await _allowances(visit, one, owner=role_of.get(one) is Role.OWNER)
            for one in (EVERYONE, *role_of, *map(AudienceId, viewer.groups))
        },
        skip=skip,
        size=_PAGE,
    )


def _standing(person: Person, settings: Settings) -> str:
    return people.role_in_groups(person, settings) or ("revoked" if person.revision else "stranger")


async def set_role(visit: Visit) -> Response:
    viewer, batch = await Viewer.of(visit), visit.store.batch()
    choice = visit.choice("role", *_ROLES)
    given = visit["account"].strip()
    if visit["app"] and given.partition(":")[0].lower() not in APPS:
        given = f"{visit['app']}:{given}"
    try:
        account = AccountId(parse_account(given))
    except ValueError:
        fault = "That is not an account on this app. The assistant tells a stranger theirs."
        return await show(visit, {"account": fault})
    if is_group_chat(account):
        return await show(visit, {"account": "That is a group. Name a person's account."})
    person = await roles.person_for(visit.store, account)
    if people.is_configured_owner(person, visit.settings):
        raise HTTPException(403, f"{person.name} is named as an owner in the server's settings.")
    knock = next((k for k in await roles.waiting(visit.store) if k.sender.account == account), None)
    shown = "waiting" if choice == "ignored" else visit["shown"]
    now = "waiting" if knock and shown == "waiting" else _standing(person, visit.settings)
    if shown and shown != now:
        stale = f"{person.name} {_STANDINGS[now]}. That page was out of date, so nothing was done."
        return visit.unchanged("/people", stale)
    if choice == Role.OWNER and not visit["confirmed"]:
        return visit.page("new_owner", person=person, account=account, shown=now)
    if knock and choice == "ignored":
        roles.dismiss(batch, knock)
        audit.note(batch, viewer.origin, "people", "ignored", account)
    else:
        role = None if choice == "revoked" else Role(choice)
        await roles.set_role(batch, visit.settings, person, role, viewer.origin)
    await batch.commit()
    return visit.redirect("/people", f"{person.name} {_ROLES[choice]}.")


async def set_group(visit: Visit) -> Response:
    viewer, batch = await Viewer.of(visit), visit.store.batch()
    if (group := viewer.groups.get(visit["group"])) is None:
        raise HTTPException(404, "There is no such group.")
    enabled = visit.choice("action", "enable", "disable") == "enable"
    if enabled == group.is_enabled(visit.settings):
        stale = f"{viewer.name_of(group.id)} is already {visit['action']}d, so nothing was done."
        return visit.unchanged("/people", stale)
    await groups.set_enabled(batch, group, enabled, viewer.origin)
    await batch.commit()
    return visit.redirect("/people", f"{viewer.name_of(group.id)} is {visit['action']}d.")


async def set_budget(visit: Visit) -> Response:
    viewer, batch = await Viewer.of(visit), visit.store.batch()
    audience, origin = AudienceId(visit["audience"]) or viewer.person.audience, viewer.origin
    if audience not in (EVERYONE, *viewer.people, *viewer.groups):
        raise HTTPException(404, "There is no such person or group.")
    name = "Everyone together" if audience == EVERYONE else viewer.name_of(audience)
    if (person := viewer.people.get(audience)) and not people.role_of(person, visit.settings):
        raise HTTPException(400, f"{name} has no private chat. Set their group's budget instead.")
    wanted, faults, done = dict[Period, float | None](), dict[str, str](), []
    for period in Period:
        # A field that was left as it was shown does not undo a change made elsewhere since.
        if period in visit.form and visit[period] != visit.form.get(f"shown-{period}"):
            try:
                wanted[period] = amounts.parse(visit[period])
            except ValueError as error:
                faults[period] = str(error)
    if faults:
        return await show(visit, faults)
    for period, usd in wanted.items():
        if usd != await limits.changed_limit(visit.store, audience, period):
            done.append(f"{'the default' if usd is None else dollars(usd)} a {period}")
            await set_limit(batch, visit.settings, origin, audience, period, usd)
    if not done:
        return visit.unchanged("/people", f"{name}: the budget is as it was.", skip=visit["skip"])
    await batch.commit()
    notice = f"{name} may now spend {' and '.join(done)}. Undo takes it back."
    return visit.redirect("/people", notice, skip=visit["skip"])
