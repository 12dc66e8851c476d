"""Each audience's cookies and local storage, kept while the browser is closed."""

from collections.abc import Collection
from typing import Any

from recado_core.identity.ids import AccountId, AudienceId, new_id
from recado_core.storage.declared import Backup, Because, Data, Exporting, Forgetting, Moving, Rows
from recado_core.storage.records import Record
from recado_core.storage.store import Batch, Store

_KEPT_SECONDS = 180 * 86_400  # since they last changed


class Logins(Record):
    accounts: frozenset[AccountId] = frozenset()  # that have browsed with these
    cookies: list[dict[str, Any]] = []  # noqa: RUF012 - pydantic copies it
    origins: list[dict[str, Any]] = []  # noqa: RUF012


def _key(audience: AudienceId) -> str:
    return f"browser:logins:{audience}"


async def load(store: Store, audience: AudienceId) -> Logins:
    stored = await store.redis.hget(_key(audience), "logins")
    return Logins.load(stored) if stored else Logins()


async def epoch(store: Store, audience: AudienceId) -> str | None:
    """Give the version of an audience's logins.

    It changes when the logins are replaced, which makes an open context out of date.
    """
    found: str | None = await store.redis.hget(_key(audience), "epoch")
    return found


def save(batch: Batch, audience: AudienceId, logins: Logins, loaded_at: str | None) -> None:
    batch.require("HGET", _key(audience), "epoch", equals=loaded_at)
    batch.add("HSET", _key(audience), "logins", logins.dump())
    batch.add("EXPIRE", _key(audience), _KEPT_SECONDS)


def replace(batch: Batch, audience: AudienceId, logins: Logins) -> None:
    batch.add("HSET", _key(audience), "logins", logins.dump(), "epoch", new_id())
    batch.add("EXPIRE", _key(audience), _KEPT_SECONDS)


async def move(
    batch: Batch, accounts: Collection[AccountId], source: AudienceId, target: AudienceId
) -> None:
    """A cookie does not say who made it, so logins that a parting account shared are dropped."""
    theirs = await load(batch.store, source)
    if not theirs.accounts & set(accounts):
        return
    replace(batch, source, Logins())
    if theirs.accounts <= set(accounts):
        own = await load(batch.store, target)
        joined = Logins(  # the later of two alike is the one that counts
            accounts=theirs.accounts | own.accounts,
            cookies=theirs.cookies + own.cookies,
            origins=list({one["origin"]: one for one in theirs.origins + own.origins}.values()),
        )
        replace(batch, target, joined)


async def _forget(event: Forgetting) -> None:
    if event.everything:  # forgetting a topic signs no one out
        for site in _sites(await load(event.store, event.audience)):
            event.show("logins", site)
        replace(event.batch, event.audience, Logins())


async def _move(event: Moving) -> None:
    await move(event.batch, event.accounts, event.source, event.target)


async def _export(event: Exporting) -> Rows:
    """Export the sites, but not the cookies, which would sign in whoever gets the file."""
    return [{"site": site} for site in _sites(await load(event.store, event.audience))]


def _sites(logins: Logins) -> list[str]:
    return sorted({str(cookie["domain"]) for cookie in logins.cookies})


DATA = Data(
    name="sites that the browser is signed in to",
    keys=("browser:logins:*", "browser:shown:*"),
    forget=_forget,
    link=_move,
    unlink=_move,
    export=_export,
    retention=Because("They last 180 days from their last change."),
    backup=Backup.WITH_SECRETS,
)
