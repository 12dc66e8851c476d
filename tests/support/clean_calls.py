"""Scripted answers to the clean calls: what was dictated, and whether quotes support claims."""

import json

from recado_features.research.citing import judging
from recado_tools import dictation
from tests.standins.model import say


def is_dictation(request):
    return request.text("system") == dictation.INSTRUCTIONS


def is_judging(request):
    return request.text("system") == judging.INSTRUCTIONS


def asked(request):
    return json.loads(request.text("user"))


def errands(*found):
    return say(json.dumps({"errands": found}))


def verdict(supported, disagree=()):
    return say(json.dumps({"supported": [int(n) for n in supported], "disagree": disagree}))


def answer_clean_calls(request):
    """Every test's aside: nothing was dictated, and each claim is supported."""
    if is_judging(request):
        return verdict(asked(request)["claims"])
    return errands() if is_dictation(request) else None


def dictates(model, *found):
    """Has each clean call find those of these errands that have its fields."""

    def aside(request):
        if is_dictation(request):
            fields = asked(request)["fields"].keys()
            return errands(*(one for one in found if one.keys() <= fields))

    model.asides.insert(0, aside)


def copy_out(request):
    """An honest clean call, for messages as plain as "tell Bea hi" and "add milk to shopping"."""
    case, found = asked(request), []
    for line in case["message"].splitlines():  # a message may have joined the turn
        match line.split(), [*case["fields"]]:
            case ["tell", person, *words], ["person", "text"] if "message" in case["wanted"]:
                found.append({"person": person, "text": " ".join(words)})
            case ["add", item, "to", *name], ["list", "items"]:
                found.append({"list": " ".join(name), "items": [item]})
            case ["share", *name, "with", person], ["person", "list"]:
                found.append({"list": " ".join(name), "person": person})
    return errands(*found)
