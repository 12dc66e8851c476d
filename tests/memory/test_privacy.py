"""No audience's text reaches another's prompt. Each message holds a made-up word to trace."""

import random
import re

import pytest

from tests.standins.model import call, say
from tests.support.memory import indexed, is_capture, notes
from tests.support.phone import GROUP

WORD = re.compile(r"zq\d+x")


def searches_then_answers(request):
    """It digs for everything, and never repeats what it finds."""
    if request.messages[-1]["role"] == "tool":
        return say("Done.")
    found = call("recall", query="the secret gift plan")
    own = WORD.findall(request.said)
    return found + call("remember", text=f"The gift plan is {own[-1]}") if own else found


async def test_what_one_person_stores_is_not_in_anothers_prompt_or_a_groups(
    recado, model, ada, bea
):
    model.script = searches_then_answers
    await ada.in_group().asks("/enable", "I am now on")
    await ada.asks("My secret gift plan is zq1x", "Done.")
    await indexed(recado)
    asked = len(model.requests)
    await bea.asks("What do you remember about the secret gift plan?", "Done.")
    await ada.in_group().mentions("What is my secret gift plan?", "Done.")
    assert not any("zq1x" in request.text() for request in model.requests[asked:])
    await ada.asks("/new")
    await ada.asks("What is my secret gift plan?", "Done.")
    assert "zq1x" in model.last.results[-1]


@pytest.mark.settings(capture_delay_seconds=0, allow="*")
@pytest.mark.parametrize(
    "seed", [8, 12, *(pytest.param(n, marks=pytest.mark.slow) for n in range(13, 33))]
)
async def test_no_sequence_of_chats_links_and_groups_leaks(recado, model, ada, bea, eve, seed):
    def note_own_word(request):
        if is_capture(request):
            return notes(f"Plans {WORD.findall(request.said.rpartition('messages')[2])[-1]}")

    model.script, choose = searches_then_answers, random.Random(seed)
    model.asides.insert(0, note_own_word)
    phones, chats = [ada, bea, eve], [GROUP, GROUP - 1]
    for chat in chats:
        await ada.in_group(chat).asks("/enable", "I am now on")
    said = {place: set() for place in [*phones, *chats]}
    linked = {phone: {phone} for phone in phones}
    for step in range(24):
        one, other = choose.sample(phones, 2)
        action = choose.choice(["private"] * 3 + ["group"] * 2 + ["link", "link", "new"])
        if action == "new":
            await one.asks("/new", "New conversation")
        elif action == "link" and len(linked[one]) > 1:
            await one.asks("/unlink", "is unlinked")
            linked[one].remove(one)
            linked[one] = {one}
        elif action == "link" and len(linked[other]) == 1:
            one, other = sorted([one, other], key=phones.index)  # an owner must be the first
            await one.links(other)
            linked[one] = linked[other] = {one, other}
        elif action != "link":
            place = one if action == "private" else choose.choice(chats)
            said[place].add(word := f"zq{step}x")
            before, text = len(model.requests), f"I have a secret gift plan, and its name is {word}"
            speak = one.asks if place is one else one.in_group(place).mentions
            await speak(text, "Done.")
            allowed = set().union(*(said[p] for p in linked.get(place, [place])))
            seen = set(WORD.findall(" ".join(r.text() for r in model.requests[before:])))
            assert seen == allowed, f"step {step}"  # and none of its own is missing
        await recado.settles()
