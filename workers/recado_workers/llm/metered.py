"""The one function through which every model call goes: it picks, budgets, falls back and counts."""

import asyncio
import functools
import logging
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from recado_core.identity.access import asker_of
from recado_core.oversight import chosen_model, model_health
from recado_core.oversight.traces import Step
from recado_core.process.resources import Resources
from recado_core.schedules import wording
from recado_core.settings import Settings
from recado_core.settings.models import TURN_TIERS, Tier
from recado_core.spending import ledger
from recado_core.spending.budget import Budget, OverBudget, Tab, describe
from recado_core.spending.ledger import Spending
from recado_core.spending.limits import Limit, limits_on
from recado_core.text.catalogue import label
from recado_tools import seeing
from recado_workers.llm import answers, failures, lessons, outages, request, stream
from recado_workers.llm.call import Completion, ModelCall
from recado_workers.llm.catalogue import CAUTIOUS_PRICE, ModelInfo, look_up
from recado_workers.llm.engines.running import ask_engine
from recado_workers.llm.errors import ModelError
from recado_workers.llm.providers import KNOWN
from recado_workers.llm.remedies import Plan

log = logging.getLogger(__name__)


class Models:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._settings = resources.settings
        self._store = resources.store
        self._redact = resources.redact
        self._warned: set[str] = set()
        self.info = functools.cache(functools.partial(look_up, resources.settings))

    async def refresh(self) -> Settings:
        """Take up the model that an owner has chosen, and give the settings with it."""
        self._settings = await chosen_model.applied(self._store, self._resources.settings)
        return self._settings

    def context_chars(self) -> int | None:
        """A cautious size for the smallest context that a turn may meet, if it is known."""
        names = [name for tier in TURN_TIERS if (name := self._settings.model_for(tier))]
        sizes = [tokens for name in names if (tokens := self.info(name).context_tokens)]
        return min(sizes) * 3 if sizes else None

    async def complete(self, call: ModelCall) -> Completion:
        """Make a call within the budget.

        Raises `ModelError`; or `Later`, when the budget will have room once other calls end.
        """
        await self.refresh()
        asker = await asker_of(self._store, self._settings, call.origin)
        owner = bool(asker and asker.is_owner)
        limits = await limits_on(self._store, self._settings, call.origin.audience, owner=owner)
        engines = owner and call.origin.chat.private
        chain = self._chain(call, [self._settings.model_for(call.tier)], engines)
        tiers = self._usable([self._settings.model_for(tier) for tier in Tier], engines)
        cheapest = min([chain[0], *tiers], key=lambda model: sum(model.price))
        try:
            try:
                return await self._first_that_works(call, chain, limits, cheapest, owner)
            except OverBudget:
                chain = self._chain(call, [cheapest.name], engines)
                chain = [m for m in chain if sum(m.price) <= sum(cheapest.price)] or [cheapest]
                return await self._first_that_works(call, chain, limits, cheapest, owner)
        except OverBudget as over:
            await model_health.note_stop(self._store, self._settings, over.limit)
            resets = over.limit.period.next_start(ledger.today(self._settings))
            zone = self._settings.timezone
            midnight = datetime(
                resets.year, resets.month, resets.day, tzinfo=ZoneInfo(zone)
            ).timestamp()
            raise ModelError(
                "budget_stop",
                budget=describe(over.limit, call.origin.language),
                resets=wording.moment(midnight, zone, call.origin.language),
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
        self,
        call: ModelCall,
        chain: list[ModelInfo],
        limits: list[Limit],
        cheapest: ModelInfo,
        owner: bool,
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
                completion = await self._persist(call, model, limits, dearer, last=model is last)
                await self._note_health(call, completion, limits)
                break
            except ModelError as error:
                error.model, outage = model.name, outages.is_an_outage(error)
                await model_health.note_failure(self._store, model.name, error.kind, outage=outage)
                if outage:
                    await outages.rest(self._store, model.name, error)
                seen = owner and model is last and call.tier is not Tier.CHEAP
                if error.kind in outages.LOCKED_OUT and not seen:
                    reason = label(error.kind, "en", **error.values)
                    about = f"locked-out:{model.name}"
                    await outages.tell_owners_once(
                        self._resources, about, "model_locked_out", model=model.name, reason=reason
                    )
                # What one provider declines is not taken to another.
                if model is last or error.kind == "model_declined":
                    raise
        return completion

    async def _note_health(
        self, call: ModelCall, completion: Completion, limits: list[Limit]
    ) -> None:
        if not completion.is_empty:
            await outages.recovered(self._store, completion.model)
            # A small call in the background may still fit a budget that stops every turn.
            paid_under = limits if call.tier is not Tier.CHEAP else []
            await model_health.note_answer(self._store, completion.model, paid_under)
        elif not call.may_be_empty:
            await model_health.note_failure(
                self._store, completion.model, "empty_answer", outage=False
            )

    async def _persist(
        self, call: ModelCall, model: ModelInfo, limits: list[Limit], dearer: bool, *, last: bool
    ) -> Completion:
        """Ask one model, with each remedy in turn, and remember those that were needed."""
        await self._warn_if_unpriced(model)
        known = await lessons.of(self._store, model.name)
        plan, tabs = Plan(call, model, known, last=last), list[Tab]()
        started = time.monotonic()
        try:
            while not (completion := await self._attempt(plan, model, limits, dearer, tabs, last)):
                await asyncio.sleep(plan.pause)
                started = time.monotonic()
        except BaseException:
            if usd := sum(tab.usd for tab in tabs):
                title, seconds = f"{model.name}, unfinished", time.monotonic() - started
                call.on_waste(Step(kind="model", title=title, seconds=seconds, usd=usd))
            raise
        if (learned := plan.learned(completion)) != known:
            await lessons.save(self._store, model.name, learned)
        return replace(
            completion,
            message=completion.message.but(content=self._redact(completion.message.content)),
            model=model.name,
            usd=sum(tab.usd for tab in tabs),
            seconds=time.monotonic() - started,
            shortened=plan.shortened,
            unseen=plan.unseen,
        )

    async def _attempt(
        self,
        plan: Plan,
        model: ModelInfo,
        limits: list[Limit],
        dearer: bool,
        tabs: list[Tab],
        last: bool,
    ) -> Completion | None:
        """Ask once, and add the cost to `tabs`. None if `plan` has a remedy for its failure."""
        call, budget = plan.call, self._resources.get(Budget)
        usd = model.worst_case(call.size, len(call.images), plan.max_tokens)
        worst = Spending(call.origin.audience, call.purpose, model.name, usd)
        try:
            async with budget.spending(call.origin, worst, limits, could_be_cheaper=dearer) as tab:
                tabs.append(tab)
                return await self._ask(plan, model, tab)
        except ModelError as error:
            call.on_text(str)
            can_pass_it_on = error.kind == "model_blind" and not last
            if model.is_engine or can_pass_it_on or not plan.remedy(error):
                raise
            return None

    async def _ask(self, plan: Plan, model: ModelInfo, tab: Tab) -> Completion:
        call, longest, began = plan.call, plan.max_tokens, False
        if model.is_engine:
            return await ask_engine(self._settings, model.name, call.messages, call.tools)
        # A call that is cut off is billed, but reports no usage. Until it does, this stands.
        tab.usd = prompt_usd = call.size / 3 * model.price[0]
        in_thought = plan.lessons.begins_in_thought or bool(
            re.search(KNOWN.thinking.opened_by_template, model.name, re.IGNORECASE)
        )

        def on_progress(text: str, written: int) -> None:
            nonlocal began
            began, tab.usd = True, prompt_usd + min(written / 3, longest) * model.price[1]
            # Thinking that came apart from the text is not in it too.
            hidden = in_thought and written == len(text)
            call.on_text(lambda: self._redact(answers.preview(text, begins_in_thought=hidden)))

        sent = request.build(
            call.messages,
            call.tools,
            model,
            self._settings.files_dir,
            unseen={path: await seeing.text_in(self._resources, path) for path in plan.unseen},
            thinking=not plan.lessons.plain,
        )
        try:
            completion, failure = await stream.complete(
                sent,
                model,
                on_progress,
                prompt_bytes=call.size,
                max_tokens=longest,
                timeout=self._settings.model_timeout_seconds,
                reasoning_effort=plan.effort,
                litellm_session_id=call.origin.conversation,
            )
        except ModelError:
            raise
        except Exception as error:  # litellm also lets ValueError, KeyError and others through
            log.warning("%s failed: %s", model.name, error)
            failed = failures.classify(error, model.name, self._redact)
            if not began and failed.kind != "model_silent":
                tab.usd = 0  # it was refused
            raise failed from error
        tab.usd = completion.usd
        if failure := failure or _fault_in(completion, call, longest):
            log.warning("%s gave no usable reply: %s", model.name, failure)
            raise ModelError(failure, model=model.name, detail="no usable reply")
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


def _fault_in(completion: Completion, call: ModelCall, max_tokens: int) -> str | None:
    if completion.is_empty and completion.cut_short and completion.tokens_out < max_tokens:
        return "model_context_full"  # it ran out of room before it reached our limit
    if not call.tools or completion.message.tool_calls:
        return None
    names = [tool["function"]["name"] for tool in call.tools]
    asked = next((m.content for m in reversed(call.messages) if m.role == "user"), "")
    wrote_one = answers.holds_a_call(completion.message.content, names, asked)
    return "model_wrote_a_call" if wrote_one else None
