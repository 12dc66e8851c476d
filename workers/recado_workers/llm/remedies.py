"""What to change when a call fails, cheapest first, before the next model is tried."""

import functools
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from recado_core.settings.models import Tier
from recado_core.transcript import ChatMessage
from recado_workers.llm.call import Completion, ModelCall
from recado_workers.llm.catalogue import ModelInfo
from recado_workers.llm.errors import ModelError
from recado_workers.llm.lessons import Lessons

_RETRIES = 2
_LONGEST_WAIT = 60
RATE_WINDOW_SECONDS = 60  # most providers' limits are by the minute
_LONGEST_BACKOFF = 10
_LONGEST_WAIT_BEFORE_A_FALLBACK = 10
_THINKING_TOKENS = 2048
_FEWEST_OUTPUT_TOKENS = 256
_SMALLEST_CONTEXT_BYTES = 16_000  # a smaller prompt was not refused for its size alone
_MOST_PICTURES_REMEMBERED = 50
_NOT_A_CALL = (
    "<context>\nYour reply had a tool call written as text, so nothing was run and the person has "
    "not seen it. Make the call through the tool interface, or answer in words.\n</context>"
)


class Plan:
    """How one call is put to one model. `remedy` changes that, and `learned` says what worked."""

    def __init__(self, call: ModelCall, model: ModelInfo, known: Lessons, *, last: bool) -> None:
        self._whole = self.call = call
        self._model = model
        self._last = last
        self._known = self.lessons = known
        self.pause = self._waited = 0.0
        self.shortened = 0
        self._retries = self._corrections = self._reductions = 0
        self._fewer: int | None = None
        self._guessed_short = False
        while self.call.size >= (known.too_long_bytes or 2**62) and self._shorten():
            pass

    @property
    def unseen(self) -> frozenset[str]:
        blind = self.lessons.blind or self._model.sees is False
        return frozenset(p for p in self.call.images if blind or p in self.lessons.refused_pictures)

    @property
    def effort(self) -> str | None:
        background = self.call.tier is Tier.CHEAP
        return self._model.least_effort if background and not self.lessons.plain else None

    @property
    def max_tokens(self) -> int:
        limits = [self._model.output_tokens, self.lessons.output_tokens, self._fewer]
        if self.call.max_tokens:
            limits.append(self.call.max_tokens + _THINKING_TOKENS * self._model.may_think)
        if self.lessons.request_tokens:
            left = self.lessons.request_tokens - self.call.size // 3
            limits.append(max(left, _FEWEST_OUTPUT_TOKENS))
        return min(filter(None, limits))

    def learned(self, completion: Completion) -> Lessons:
        """Give what this call taught about the model.

        Only the last change is known to have helped.
        """
        lessons = self.lessons.but(begins_in_thought=completion.began_in_thought)
        if not self._guessed_short:
            return lessons
        unproven = {"plain": self._known.plain, "refused_pictures": self._known.refused_pictures}
        return lessons.but(shortening_helped=True, **unproven)

    def remedy(self, error: ModelError) -> bool:
        """Change something, and set `pause`. False when nothing is left to try on this model."""
        self.pause = 0
        wait = functools.partial(self._wait, error.wait)
        once = functools.partial(wait, most=1)
        guesses: list[Callable[[], bool]] = [once, self._simplify, self._shorten_as_a_guess]
        if self.lessons.shortening_helped:
            guesses.reverse()
        remedies: dict[str, Sequence[Callable[[], bool]]] = {
            "model_rate_limited": [wait, functools.partial(self._outlast_the_limit, error.wait)],
            # Local servers answer 500 to a picture or a prompt that is too much for them.
            "model_unreachable": [wait, *(guesses if error.status == 500 else ())],
            "model_silent": [once] if self._last else [],
            "model_garbled": [functools.partial(self._wait, 0)],
            "model_wrote_a_call": [self._correct],
            "model_blind": [self._go_blind, *guesses],
            "model_output_too_long": [lambda: self._ask_for_fewer(error.said), self._shorten],
            "model_context_full": [self._shorten_to_fit, lambda: self._ask_for_fewer("")],
            "model_rejected": guesses,
        }
        return any(remedy() for remedy in remedies.get(error.kind, ()))

    def _wait(self, asked: float | None, most: int = _RETRIES) -> bool:
        seconds = asked if asked is not None else 2**self._retries * random.uniform(0.5, 1)
        longest = _LONGEST_WAIT if self._last else _LONGEST_WAIT_BEFORE_A_FALLBACK
        if self._retries >= most or not seconds <= longest:
            return False
        self._pause_for(seconds)
        return True

    def _outlast_the_limit(self, asked: float | None) -> bool:
        """Wait out a rate limit.

        With no other model to turn to, keep trying until a minute has passed.
        """
        left = RATE_WINDOW_SECONDS - self._waited
        if not self._last or self.call.tier is Tier.CHEAP or left <= (asked or 0):
            return False
        self._pause_for(min(max(asked or 0, min(2**self._retries, _LONGEST_BACKOFF)), left))
        return True

    def _pause_for(self, seconds: float) -> None:
        self._retries, self.pause = self._retries + 1, seconds
        self._waited += seconds

    def _correct(self) -> bool:
        self._corrections += 1
        told = ChatMessage(role="user", content=_NOT_A_CALL)
        if (last := self.call.messages[-1]).role == "user":  # some insist on taking turns
            told = last.but(content=f"{last.content}\n\n{_NOT_A_CALL}")
        if self._corrections == 1:
            kept = self.call.messages[:-1] if last.role == "user" else self.call.messages
            self.call = replace(self.call, messages=[*kept, told])
        return self._corrections <= _RETRIES

    def _go_blind(self) -> bool:
        if self.unseen == set(self.call.images):
            return False
        self.lessons = self.lessons.but(blind=True)
        return True

    def _simplify(self) -> bool:
        thinks = self.effort or any(message.reasoning for message in self.call.messages)
        pictures = [*self.lessons.refused_pictures, *set(self.call.images) - self.unseen]
        before, self.lessons = (
            self.lessons,
            self.lessons.but(
                plain=self.lessons.plain or bool(thinks),
                refused_pictures=tuple(pictures[-_MOST_PICTURES_REMEMBERED:]),
            ),
        )
        return self.lessons != before

    @functools.cached_property
    def _shorter(self) -> Sequence[Sequence[ChatMessage]]:
        return self._whole.shorter()

    def _shorten(self) -> bool:
        for level, messages in enumerate(self._shorter[self.shortened :], self.shortened + 1):
            if (shorter := replace(self.call, messages=messages)).size < self.call.size:
                self.call, self.shortened = shorter, level
                return True
        return False

    def _shorten_to_fit(self) -> bool:
        if self.call.size >= _SMALLEST_CONTEXT_BYTES:
            self.lessons = self.lessons.but(too_long_bytes=self.call.size)
        return self._shorten()

    def _shorten_as_a_guess(self) -> bool:
        """Shorten the prompt, in case its size is at fault.

        One conversation may be at fault. Only a second cure is taken to be about size.
        """
        shortened = self._shorten_to_fit() if self.lessons.shortening_helped else self._shorten()
        self._guessed_short |= shortened
        return shortened

    def _ask_for_fewer(self, said: str) -> bool:
        asked, self._reductions = self.max_tokens, self._reductions + 1
        if found := re.search(r"Limit:? (\d+).{0,30}Requested:? (\d+)", said):
            limit, requested = map(int, found.groups())
            self.lessons = self.lessons.but(request_tokens=limit)
            fewer = asked - (requested - limit) - limit // 50
        else:
            named = [int(n) for n in re.findall(r"\b\d{3,6}\b", said)]
            fewer = max((n for n in named if 1000 <= n < asked), default=asked // 4)
            if fewer >= _FEWEST_OUTPUT_TOKENS and said:
                self.lessons = self.lessons.but(output_tokens=fewer)
        if fewer < _FEWEST_OUTPUT_TOKENS or self._reductions > _RETRIES + 1:
            return False
        self._fewer = fewer
        return True
