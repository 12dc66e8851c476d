"""Random people join, leave, link and ask, under a model that looks at everything that it can.

Each word is made up, and has one place: a person's, the household's or the group's. The model
repeats none of them, so whatever is in a prompt came there through Recado.
"""

import itertools
import random
import re

import pytest

from recado_bot.adapters.base import AppLimits
from recado_bot.adapters.telegram.adapter import TelegramAdapter
from tests.standins.model import call, say
from tests.support import clean_calls
from tests.support import family as people

WORD = re.compile(r"zq\d+x")
pytestmark = pytest.mark.settings(**people.SETTINGS)


@pytest.fixture(autouse=True)
def no_limit_in_groups(monkeypatch, telegram):
    """Telegram takes 20 messages a minute in a group, and this sends more than a family would."""
    monkeypatch.setattr(TelegramAdapter, "limits", AppLimits(sends_per_second=30))
    monkeypatch.setattr(telegram, "_count_towards_limits", lambda chat: None)


def script(request):
    if request.after_a_result:
        return say("Done.")
    match request.said.split("\n")[-1].split()[-2:]:
        case ["keep", word]:
            return call("remember", text=f"The code is {word}") + call(
                "edit_list", name="mine", add=[word]
            )
        case ["share", word]:
            return call("remember", text=f"The code is {word}", shared=True)
        case ["shop", word]:
            return call("edit_list", name="shopping", add=[word])
        case ["file", word]:
            return call("share_file", path=f"{word}.txt")
    folders = (".", "household", "home-group")
    looks = [call("list_files", path=folder) for folder in folders]
    return sum(looks, call("recall", query="code") + call("show_list") + call("list_schedules"))


def dictation(request):
    if clean_calls.is_dictation(request):
        case = clean_calls.asked(request)
        verb, word = case["message"].split()[-2:]
        if "items" in case["fields"]:
            return clean_calls.errands(
                {"list": "shopping" if verb == "shop" else "mine", "items": [word]}
            )
        return clean_calls.errands({"text": f"The code is {word}", "shared": verb == "share"})


class World:
    """Who may know what, worked out apart from Recado."""

    def __init__(self, family):
        self.family, self.numbers = family, itertools.count()
        self.members = [family.nora, family.tom, family.leo, family.sam]
        self.joined = {family.nora.user}
        self.same = {phone.user: {phone.user} for phone in (*self.members, family.gus)}
        self.own = {user: set() for user in self.same}
        self.shared, self.in_group = set(), set()

    def is_in(self, phone):
        return bool(self.same[phone.user] & self.joined)

    def may_know(self, phone):
        shared = self.shared | self.in_group if self.is_in(phone) else set()
        if phone.chat != phone.user:
            return shared | self.in_group
        return shared.union(*(self.own[user] for user in self.same[phone.user]))

    async def says(self, phone, verb):
        word, is_private = f"zq{next(self.numbers)}x", phone.chat == phone.user
        for user in self.same[phone.user] if is_private else ():
            self.own[user].add(word)
        if not is_private:
            self.in_group.add(word)
        elif verb != "keep" and self.is_in(phone):
            self.shared.add(word)
        if verb == "file":
            (await self.family.recado.workspace(phone) / f"{word}.txt").write_text(word)
        await self.checked(phone, f"{verb} {word}")

    async def checked(self, phone, said):
        model, asked = self.family.model, len(self.family.model.requests)
        answer = await (phone.asks if phone.chat == phone.user else phone.mentions)(said)
        if "Approve" in str(answer.buttons):
            phone.presses(answer, "Approve")
            await phone.sees("Done.", after=answer.id)
        await self.family.recado.settles()
        seen = {*WORD.findall(str([request.messages for request in model.requests[asked:]]))}
        assert seen <= self.may_know(phone), (phone.user, phone.chat, said)
        assert {*WORD.findall(str(phone.in_group().texts))} <= self.in_group
        return seen

    async def joins_or_leaves(self, phone):
        if self.is_in(phone):
            await phone.asks("/household leave", "You have left")
            self.joined -= self.same[phone.user]
        else:
            card = await self.family.nora.in_group().asks("/household", "Your household")
            phone.in_group().presses(card, "Join")
            await phone.in_group().sees("joined the household", after=card.id)
            self.joined.add(phone.user)
        await self.family.recado.settles()

    async def links_or_unlinks(self):
        tom, sam = self.family.tom, self.family.sam
        if sam.user in self.same[tom.user]:
            await tom.asks(f"/unlink {sam.account}", "1004")
            self.same |= {tom.user: {tom.user}, sam.user: {sam.user}}
        else:
            if tom.user in self.joined:
                self.joined.discard(sam.user)
            await tom.links(sam)
            self.same |= {user: {tom.user, sam.user} for user in (tom.user, sam.user)}
        await self.family.recado.settles()


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3, 4))])
async def test_no_word_leaves_its_place(strangers, seed):
    chance, world, reached = random.Random(seed), World(strangers), set()
    strangers.model.script = script
    strangers.model.asides.insert(0, dictation)
    await strangers.nora.in_group().asks("/household", "invites you")
    await world.says(strangers.nora.in_group(), "shop")
    for _ in range(50):
        phone = chance.choice([*world.members, strangers.gus])
        phone = phone.in_group() if phone is strangers.gus or chance.random() < 0.3 else phone
        match chance.choice(["say"] * 4 + ["look"] * 4 + ["move"] * 2 + ["link"]):
            case "say":
                verbs = ["keep", "share", "shop", *(["file"] if phone.chat == phone.user else [])]
                await world.says(phone, chance.choice(verbs))
            case "look":
                seen = await world.checked(phone, "look around")
                reached |= seen & world.shared - world.own[phone.user]
            case "move":
                await world.joins_or_leaves(chance.choice(world.members[1:]))
            case "link":
                await world.links_or_unlinks()
    assert reached, "nothing that was shared ever reached another"
