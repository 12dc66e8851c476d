"""All that is kept about an audience, besides its memories."""

from typing import Any

from recado_core.identity.ids import AccountId, AudienceId
from recado_core.process.resources import Resources
from recado_core.storage.declared import Because, Exporting, Rows
from recado_core.storage.walking import walk
from recado_workers import inventory


async def everything_else(
    resources: Resources, audience: AudienceId, accounts: tuple[AccountId, ...]
) -> dict[str, Rows]:
    async def visit(**basics: Any) -> dict[str, Rows]:
        event, found = Exporting(**basics, audience=audience, accounts=accounts), {}
        for data in inventory.everything():
            if not isinstance(data.export, Because) and (rows := await data.export(event)):
                found[data.name] = rows
        return found

    return await walk(resources, resources.store.batch(), visit)
