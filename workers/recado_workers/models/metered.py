"""The one function through which every model call goes: it picks, budgets, falls back and counts."""

import functools
import json
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from recado_core import ledger
from recado_core.access import asker_of
from recado_core.budget import Budget, OverBudget, Tab, describe
from recado_core.ledger import Spending
from recado_core.limits import Limit, limits_on
from recado_core.messages import Origin
from recado_core.resources import Resources
from recado_core.settings.models import TURN_TIERS, Tier
from recado_core.texts import label
from recado_core.transcript import ChatMessage
from recado_workers.engines.running import ask_engine
from recado_workers.models import outages, wire
from recado_workers.models.catalogue import CAUTIOUS_PRICE, ModelInfo, look_up
from recado_workers.models.completion import Completion
from recado_workers.models.errors import ModelError
from recado_workers.models.library import openai

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelCall:
    origin: Origin  # whose spending it is
    purpose: str
    messages: Sequence[ChatMessage]
    tools: Sequence[dict[str, Any]] = ()
    on_text: Callable[[str], None] = lambda _: None  # all the text so far; "" starts it again
    tier: Tier = Tier.CHEAP
    max_tokens: int | None = None

    @functools.cached_property
    def size(self) -> int:
        """The prompt in bytes, with room for the provider's own framing."""
        return len(json.dumps(list(self.tools))) + sum(
            len(message.model_dump_json().encode()) for message in self.messages
        )

    @property
    def images(self) -> int:
        return sum(len(message.images) for message in self.messages)


class Models:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._settings = resources.settings
        self._store = resources.store
        self._redact = resources.redact
        self._warned: set[str] = set()
        self.info = functools.cache(functools.partial(look_up, resources.settings))

    def context_chars(self) -> int | None:
        """A cautious size for the smallest context that a turn may meet, if it is known."""
        names = [name for tier in TURN_TIERS if (name := self._settings.model_for(tier))]
        sizes = [tokens for name in names if (tokens := self.info(name).context_tokens)]
        return min(sizes) * 3 if sizes else None

    async def complete(self, call: ModelCall) -> Completion:
        """Raises `ModelError`; or `Later`, when the budget will have room once other calls end."""
        asker = await asker_of(self._store, self._settings, call.origin)
        owner = bool(asker and asker.is_owner)
        limits = await limits_on(self._store, self._settings, call.origin.audience, owner=owner)
        engines = owner and call.origin.chat.private
        chain = self._chain(call, [self._settings.model_for(call.tier)], engines)
        tiers = self._usable([self._settings.model_for(tier) for tier in Tier], engines)
        cheapest = min([chain[0], *tiers], key=lambda model: sum(model.price))
        try:
            try:
                return await self._first_that_works(call, chain, limits, cheapest)
            except OverBudget:
                chain = self._chain(call, [cheapest.name], engines)
                chain = [m for m in chain if sum(m.price) <= sum(cheapest.price)] or [cheapest]
                return await self._first_that_works(call, chain, limits, cheapest)
        except OverBudget as over:
            resets = over.limit.period.next_start(ledger.today(self._settings))
            raise ModelError(
                "budget_stop",
                budget=describe(over.limit, call.origin.language),
                resets=f"{resets} 00:00 ({self._settings.timezone})",
            ) from None

    def _usable(self, names: Sequence[str | None], engines: bool) -> list[ModelInfo]:
        found = (self.info(name) for name in dict.fromkeys(names) if name)
        return [model for model in found if engines or not model.is_engine]

    def _chain(self, call: ModelCall, first: list[str | None], engines: bool) -> list[ModelInfo]:
        settings = self._settings
        if not settings.model:
            raise ModelError("model_not_set")
        names = self._usable(first, engines) or self._usable([settings.model], engines)
        chain = self._usable([*(model.name for model in names), *settings.fallback_models], engines)
        if not chain:
            raise ModelError("model_owner_only")
        if call.images:
            others = [settings.model_vision, *map(settings.model_for, Tier)]
            everything = self._usable([*(model.name for model in chain), *others], engines)
            seeing = [model for model in everything if model.sees]
            return seeing or [model for model in everything if model.sees is None] or chain
        return chain

    async def _first_that_works(
        self, call: ModelCall, chain: list[ModelInfo], limits: list[Limit], cheapest: ModelInfo
    ) -> Completion:
        resting = await outages.resting(self._store, [model.name for model in chain])
        awake = [model for model in chain if model.name not in resting]
        if not awake and call.tier is Tier.CHEAP and resting[chain[0].name] in outages.LOCKED_OUT:
            # Background work does not knock again. A person's next message does.
            name = chain[0].name
            raise ModelError(resting[name], model=name, program=name, engine=name)
        *earlier, last = awake or chain
        for model in (*earlier, last):
            dearer = sum(model.price) > sum(cheapest.price)
            try:
                completion = await self._paid_for(call, model, limits, dearer, retry=model is last)
                await outages.recovered(self._store, model.name)
                break
            except ModelError as error:
                if not outages.is_the_providers_fault(error):
                    raise
                await outages.rest(self._store, model.name, error)
                unseen = model is not last or call.tier is Tier.CHEAP
                if unseen and error.kind in outages.LOCKED_OUT:
                    reason = label(error.kind, "en", **error.values)
                    about = f"locked-out:{model.name}"
                    await outages.tell_owners_once(
                        self._resources, about, "model_locked_out", model=model.name, reason=reason
                    )
                if model is last:
                    raise
                call.on_text("")
        return completion

    async def _paid_for(
        self, call: ModelCall, model: ModelInfo, limits: list[Limit], dearer: bool, *, retry: bool
    ) -> Completion:
        await self._warn_if_unpriced(model)
        longest = min(model.output_tokens, call.max_tokens or model.output_tokens)
        usd = model.worst_case(call.size, call.images, longest)
        worst = Spending(call.origin.audience, call.purpose, model.name, usd)
        budget = self._resources.get(Budget)
        async with budget.spending(call.origin, worst, limits, could_be_cheaper=dearer) as tab:
            started = time.monotonic()
            if model.is_engine:
                completion = await ask_engine(self._settings, model.name, call.messages, call.tools)
            else:
                completion = await self._stream(call, model, tab, longest, retry)
        message = completion.message.but(content=self._redact(completion.message.content))
        return replace(
            completion,
            message=message,
            model=model.name,
            usd=tab.usd,
            seconds=time.monotonic() - started,
        )

    async def _stream(
        self, call: ModelCall, model: ModelInfo, tab: Tab, longest: int, retry: bool
    ) -> Completion:
        # A call that is cut off is billed, but reports no usage. Until it does, this stands.
        tab.usd = prompt_usd = call.size / 3 * model.price[0]
        began = False

        def on_text(so_far: str) -> None:
            nonlocal began
            began, tab.usd = True, prompt_usd + min(len(so_far) / 3, longest) * model.price[1]
            call.on_text(self._redact(so_far))

        try:
            completion, usage = await wire.stream(
                call.messages,
                on_text,
                model,
                self._settings.files_dir,
                tools=list(call.tools) or None,
                timeout=self._settings.model_timeout_seconds,
                max_tokens=longest,
                max_retries=2 if retry else 0,
                litellm_session_id=call.origin.conversation,
            )
        except openai.OpenAIError as error:
            log.warning("%s failed: %s", model.name, error)
            if not began and getattr(error, "status_code", None) != 408:
                tab.usd = 0  # it was refused, not timed out
            raise wire.classify(error, model.name, self._redact(str(error))) from error
        tab.usd = model.cost(usage)
        return completion

    async def _warn_if_unpriced(self, model: ModelInfo) -> None:
        if model.priced or model.name in self._warned:
            return
        self._warned.add(model.name)
        values = {
            "model": model.name,
            "read": f"{CAUTIOUS_PRICE[0]:g}",
            "written": f"{CAUTIOUS_PRICE[1]:g}",
        }
        if await outages.tell_owners_once(
            self._resources, f"unpriced:{model.name}", "model_unpriced", **values
        ):
            log.warning(label("model_unpriced", "en", **values))
