"""Reserving a paid call's worst case before it, and settling after, so that no one overshoots."""

import contextlib
import json
import random
from collections.abc import AsyncIterator
from dataclasses import dataclass

from recado_core.identity import owners
from recado_core.identity.ids import new_id
from recado_core.mailbox import outbox
from recado_core.mailbox.later import Later
from recado_core.mailbox.messages import Origin
from recado_core.process.background import alongside, repeat
from recado_core.process.resources import Resources
from recado_core.spending import ledger
from recado_core.spending.ledger import EVERYONE, NANO, Spending, dollars
from recado_core.spending.limits import Limit
from recado_core.storage.declared import wordless
from recado_core.storage.store import Conflict, patiently
from recado_core.text.catalogue import FALLBACK, entries, label, text
from recado_core.text.markdown import Markdown

WARN_AT, STOP_AT = 0.8, 1.2
HOLD_SECONDS = 15.0  # unless it is renewed, so a dead worker's reservation soon frees its room
_HOLDS = "budget:holds"  # id -> "audience amount expiry"

# Limits come as [totals key, audience, limit, where it stops]. The clock is Redis's own.
_RESERVE = """#!lua
local limits, audience, amount = cjson.decode(ARGV[1]), ARGV[2], tonumber(ARGV[3])
local now, held = tonumber(redis.call('TIME')[1]), {['*'] = 0, [audience] = 0}
local holds = redis.call('HGETALL', KEYS[1])
for i = 1, #holds, 2 do
    local whose, size, expiry = string.match(holds[i + 1], '(%S+) (%S+) (%S+)')
    if tonumber(expiry) < now then redis.call('HDEL', KEYS[1], holds[i])
    else
        held['*'] = held['*'] + size
        if whose == audience then held[audience] = held[audience] + size end
    end
end
local verdict = {'reserved', 0}
for i, limit in ipairs(limits) do
    local spent = tonumber(redis.call('HGET', limit[1], limit[2]) or 0)
    if spent + amount > limit[4] then return {'stop', i} end
    if ARGV[6] == '1' and spent >= limit[3] then verdict = {'thrift', i}
    elseif verdict[1] == 'reserved' and spent + held[limit[2]] + amount > limit[4] then
        verdict = {'crowded', i}
    end
end
if verdict[1] == 'reserved' then
    redis.call('HSET', KEYS[1], ARGV[4], audience .. ' ' .. ARGV[3] .. ' ' .. (now + ARGV[5]))
end
return verdict
"""
_RENEW = """
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then
    redis.call('HSET', KEYS[1], ARGV[1], ARGV[2] .. ' ' .. (redis.call('TIME')[1] + ARGV[3]))
end
"""


class OverBudget(Exception):
    """A call that a budget does not allow.

    `stop` if the call could pass 120% of the limit. Otherwise 100% has been spent.
    """

    def __init__(self, limit: Limit, *, stop: bool) -> None:
        self.limit = limit
        self.stop = stop


@dataclass
class Tab:
    """Set `usd` as soon as anything is owed. It is charged even if the call then fails."""

    usd: float = 0


def purpose_in_words(purpose: str, language: str) -> str:
    """Name what money was spent on. One from an outside feature may have no entry."""
    key = f"purpose_{purpose}"
    return label(key, language) if key in entries(FALLBACK) else purpose.replace("_", " ")


def describe(limit: Limit, language: str) -> str:
    whose = "all" if limit.audience == EVERYONE else "own"
    return label(f"budget_{whose}_{limit.period}", language, amount=dollars(limit.usd))


class Budget:
    def __init__(self, resources: Resources) -> None:
        self._settings = resources.settings
        self._store = resources.store
        self._reserve = self._store.redis.register_script(_RESERVE)
        self._renew = self._store.redis.register_script(_RENEW)

    async def close(self) -> None:
        """Do nothing: each reservation ends with its own block."""

    @contextlib.asynccontextmanager
    async def spending(
        self,
        origin: Origin | None,
        worst: Spending,
        limits: list[Limit],
        *,
        could_be_cheaper: bool = False,
    ) -> AsyncIterator[Tab]:
        """Reserve a call's worst cost for the length of the block.

        Raises `OverBudget`; or `Later`, if only other calls' reservations are in the way.
        """
        hold, tab, day = new_id(), Tab(), ledger.today(self._settings)
        amount = round(worst.usd * NANO)
        if amount:
            scopes = [
                [ledger.totals_key(x.period, day), x.audience, x.usd * NANO, x.usd * STOP_AT * NANO]
                for x in limits
            ]
            terms = [hold, int(HOLD_SECONDS), int(could_be_cheaper)]
            verdict, which = await self._reserve(
                [_HOLDS], [json.dumps(scopes), worst.audience, amount, *terms]
            )
            if verdict == "crowded":
                raise Later(random.uniform(0.3, 1.5))
            if verdict != "reserved":
                raise OverBudget(limits[which - 1], stop=verdict == "stop")

        async def renew() -> None:
            await self._renew([_HOLDS], [hold, f"{worst.audience} {amount}", int(HOLD_SECONDS)])

        try:
            async with alongside(
                repeat("A reservation", renew, HOLD_SECONDS / 3, pause_first=True)
            ):
                yield tab
        finally:
            batch = self._store.batch()
            if amount:  # makes a second commit, after a lost reply, do nothing
                batch.require("EXISTS", f"budget:settled:{hold}", equals=0)
                batch.add("SET", f"budget:settled:{hold}", 1, "EX", 30)
            batch.add("HDEL", _HOLDS, hold)
            at = ledger.add(
                batch, day, Spending(worst.audience, worst.purpose, worst.model, tab.usd)
            )
            with contextlib.suppress(Conflict):
                totals = await patiently(batch.commit)
                for limit in limits:
                    total = totals[at[limit.period, limit.audience]] / NANO
                    if total - tab.usd < limit.usd * WARN_AT <= total:  # one call crosses the line
                        await self._warn(origin, limit, total)

    async def _warn(self, origin: Origin | None, limit: Limit, total: float) -> None:
        def warning(language: str) -> Markdown:
            return text(
                "budget_warning", language, spent=dollars(total), budget=describe(limit, language)
            )

        batch = self._store.batch()
        if origin is None or limit.audience == EVERYONE:
            told = await owners.tell(batch, self._settings, warning)
        else:
            told = False
        if origin and not told:
            outbox.reply(batch, origin, warning(origin.language))
        await batch.commit()


DATA = wordless("reservations", _HOLDS, "budget:settled:*", lasts="as long as a model call")
