"""What follows a restore: holding back what may have been done since, and saying what came back."""

import time
from functools import partial
from typing import Any

from recado_cli import inventory
from recado_core.identity import owners, people
from recado_core.identity.ids import AccountId
from recado_core.process.resources import Resources
from recado_core.storage.declared import Restoring
from recado_core.storage.store import Batch
from recado_core.storage.walking import walk
from recado_core.text.catalogue import text
from recado_core.text.markdown import shorten, visible


async def settle(
    batch: Batch, resources: Resources, made_at: float, revoked: frozenset[AccountId]
) -> list[str]:
    """Deal with what has happened since a restored backup was made.

    Returns lines for whoever ran the restore. The owners are told too.
    """
    store, settings, back_in = resources.store, resources.settings, []
    for person in await people.everyone(store):
        if revoked.intersection(person.accounts) and not people.is_configured_owner(
            person, settings
        ):
            people.save(batch, person.but(grants=dict.fromkeys(person.accounts)))
        elif people.role_of(person, settings):
            back_in.append(shorten(visible(person.name), 40))

    async def visit(**basics: Any) -> Restoring:
        event = Restoring(**basics, made_at=made_at)
        for data in inventory.everything():
            if data.restore:
                await data.restore(event)
        return event

    held_back = (await walk(resources, batch, visit)).held_back
    day, names = time.strftime("%Y-%m-%d %H:%M", time.localtime(made_at)), ", ".join(back_in)
    await owners.tell(batch, settings, partial(text, "restored_owners", day=day, names=names))
    return [
        f"It is as it was on {day}, with whatever was changed or erased since.",
        f"These have access: {names or 'no one yet'}.",
        *(f"Held back: {what} ({count})." for what, count in held_back.items()),
    ]
