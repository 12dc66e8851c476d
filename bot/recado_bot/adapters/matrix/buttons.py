"""Matrix has no buttons, so each is a reaction that the bot adds first, explained in the text."""

from typing import Self

import regex

from recado_bot.adapters.base import Part
from recado_bot.adapters.notebook import Notebook
from recado_bot.rendering.styled import Styled
from recado_core.storage.records import Record, Value

_KEPT_SECONDS = 90 * 86_400
_LEADING_EMOJI = regex.compile(r"(?=\p{Extended_Pictographic})(\X)\s*(.*)", regex.DOTALL)


class ReactionChoice(Value):
    key: str
    label: str
    data: str


class ReactionOffer(Record):
    """The buttons of one message."""

    thread: str | None = None
    choices: tuple[ReactionChoice, ...] = ()
    # People's reactions outlive an edit, so a key never comes to mean something else.
    used: frozenset[str] = frozenset()
    seeds: dict[str, str] = {}  # noqa: RUF012 - pydantic copies it. Key -> the bot's own reaction

    def replaced_by(self, part: Part) -> Self:
        kept = {(choice.data, choice.label): choice for choice in self.choices}
        choices, used = [], set(self.used)
        for button in dict.fromkeys(button for row in part.buttons for button in row):
            if (choice := kept.get((button.data, button.label))) is None:
                key = _free_key(button.label, used)
                choice = ReactionChoice(key=key, label=button.label, data=button.data)
                used.add(_bare(key))
            choices.append(choice)
        return self.but(choices=tuple(choices), used=frozenset(used))

    def explained(self, body: Styled) -> Styled:
        legend = [f"{c.key} {c.label.removeprefix(c.key).strip()}" for c in self.choices]
        return Styled("\n".join([body.text, "", *legend]), body.spans) if legend else body

    def pressed(self, key: str) -> str | None:
        return next((c.data for c in self.choices if _bare(c.key) == _bare(key)), None)


async def load(notebook: Notebook, message: str) -> ReactionOffer | None:
    stored = (await notebook.read(f"buttons:{message}")).get("offer")
    return ReactionOffer.load(stored) if stored else None


async def save(notebook: Notebook, message: str, offer: ReactionOffer) -> None:
    await notebook.write(f"buttons:{message}", {"offer": offer.dump()}, _KEPT_SECONDS)


def _free_key(label: str, used: set[str]) -> str:
    """The label's own emoji if it can be, else a number."""
    if (emoji := _LEADING_EMOJI.match(label)) and _bare(emoji[1]) not in used:
        return emoji[1]
    numbers = ("".join(f"{d}\ufe0f\u20e3" for d in str(n)) for n in range(1, len(used) + 2))
    return next(key for key in numbers if _bare(key) not in used)


def _bare(key: str) -> str:
    return key.replace("\ufe0f", "")  # apps differ on the mark that asks for an emoji's colours
