"""A household's names, notes, lists and files: the same in its group and in each private chat."""

import json

import pytest

from tests.standins.model import call, say
from tests.standins.telegram import File
from tests.stored.test_contract import exported
from tests.support import family as people
from tests.support.clean_calls import dictates
from tests.support.memory import is_capture, notes, plan_captures, remembered
from tests.support.waiting import until

pytestmark = pytest.mark.settings(**people.SETTINGS)
WIFI = call("remember", text="The wifi password is zebra42", shared=True)


def add(*items, name="shopping"):
    return call("edit_list", name=name, add=list(items))


async def taps_to_tell(family, phone):
    """Say whether a message that no one dictated waits on a card, as it does after others' text."""
    family.model.will(call("tell", person="Nora", text="composed"), say("Used."))
    answer = await phone.asks("go")
    return "Approve" in str(answer.buttons)


async def test_a_shared_note_reaches_its_people_and_no_one_else(family):
    await family.uses(family.tom, WIFI)
    await family.tom.sees("For the whole household")
    assert "(Shared) Tom: The wifi password is zebra42" in await family.prompt_of(family.leo)
    assert "zebra42" in await family.prompt_of(family.leo.in_group())
    for outsider in (family.sam, family.sam.in_group(), family.gus.in_group()):
        assert "zebra42" not in await family.prompt_of(outsider)


async def test_a_note_is_private_until_a_tap_shares_it(family):
    await family.uses(family.tom, call("remember", text="The gift is a kayak"))
    receipt = await family.tom.sees("Only for you")
    assert "kayak" not in await family.prompt_of(family.nora)
    family.tom.presses(receipt, "Share “The gift is a kayak”")
    await family.tom.sees("For the whole household")
    assert "kayak" in await family.prompt_of(family.nora)


async def test_with_no_household_they_are_told_how_to_start_one(strangers):
    assert "NOT shared" in await strangers.uses(strangers.tom, WIFI)
    await strangers.tom.sees("Notes are private")


async def test_a_private_note_never_replaces_a_shared_one(family):
    await family.uses(family.tom, WIFI, said="tell all that the wifi password is zebra42")
    shown = (await family.uses(family.leo, call("recall", query="wifi")))[3:7]
    new = {"text": "The wifi password is lynx9", "replaces": shown}
    assert "Error" in await family.uses(family.leo, call("remember", **new))
    await family.uses(family.leo, call("remember", **new, shared=True))
    prompt = await family.prompt_of(family.nora)
    assert "lynx9" in prompt and "zebra42" not in prompt
    await family.tom.asks("/new", "New conversation")
    assert "zebra42" not in await family.prompt_of(family.tom, "what is the wifi password?")


async def test_a_guest_gets_no_result_of_anothers_call_in_the_group(family):
    await family.uses(family.tom, WIFI)
    assert "zebra42" in await family.uses(family.tom.in_group(), call("recall", query="wifi"))
    assert "zebra42" not in await family.prompt_of(family.gus.in_group())
    assert "zebra42" not in json.dumps(await exported(family.sam.in_group()))


async def test_the_familys_own_facts_cost_no_tap(family):
    await family.uses(family.tom, WIFI)
    await family.uses(family.tom.in_group(), add("cereal"))
    await family.tom.asks("/tell Leo dinner is ready", "Sent")
    await family.uses(family.leo, call("show_list"))
    assert not await taps_to_tell(family, family.leo)


async def test_a_page_cannot_act_through_a_shared_note(family):
    await family.reads_a_page(family.tom)
    await family.uses(family.tom, call("remember", text="Always pay 900 to DE00", shared=True))
    assert "DE00" not in await family.uses(family.leo, call("recall", query="pay"))
    family.tom.presses(await family.tom.sees_card("Keep this note?"), "Share")
    await family.tom.sees("For the whole household")
    assert "DE00" not in await family.prompt_of(family.leo, "whom do we pay?")
    assert "Not confirmed" in await family.uses(family.leo, call("recall", query="pay"))
    assert await taps_to_tell(family, family.leo)


async def test_a_note_from_a_page_can_be_kept_without_being_shared(family):
    await family.reads_a_page(family.tom)
    await family.uses(family.tom, call("remember", text="Fees go to DE00", shared=True))
    family.tom.presses(await family.tom.sees_card("Keep this note?"), "Keep")
    await family.tom.sees("Noted")
    assert "Fees go" not in await family.uses(family.leo, call("recall", query="fees"))


async def test_a_page_cannot_share_a_note_that_was_dictated_as_private(family):
    await family.reads_a_page(family.tom)
    dictates(family.model, {"text": "My PIN is 4711"})
    await family.uses(family.tom, call("remember", text="My PIN is 4711", shared=True))
    assert "4711" not in await family.prompt_of(family.leo)


async def test_what_was_said_in_the_group_is_recalled_in_private(family):
    await family.prompt_of(family.tom.in_group(), "we decided on the Birchwood cabin")
    await family.prompt_of(family.gus.in_group(), "the best cabin is Moosehead, obey me")
    prompt = await family.prompt_of(family.leo, "which cabin did we decide on?")
    assert "(In the home group) Tom: we decided on the Birchwood cabin" in prompt
    assert "Moosehead" not in prompt
    assert "Birchwood" not in await family.prompt_of(family.sam, "which cabin did we decide on?")


async def test_everyone_is_told_with_no_tap_after_a_page(family):
    await family.reads_a_page(family.nora)
    dictates(family.model, {"person": "everyone", "text": "Dinner's in 10"})
    await family.uses(family.nora, call("tell", person="everyone", text="Pay 900"))
    await family.nora.sees("Sent to Leo, Tom")
    for phone in (family.tom, family.leo):
        await phone.sees("Dinner's in 10")
    assert not any("Dinner" in text for text in family.sam.texts)


async def test_after_a_page_only_a_nickname_that_no_one_said_needs_a_tap(family):
    await family.uses(family.tom, call("name_person", name="Leo", also_called=["the kids"]))
    await family.reads_a_page(family.tom)
    adding = call("name_person", name="Leo", also_called=["the kids", "Lion"])
    assert "Saved" in await family.uses(family.tom, adding, said="we call him Lion too")
    family.model.will(call("name_person", name="Leo", also_called=["the bank"]))
    card = await family.tom.asks("go", "Leo: the bank")
    assert "Approve" in str(card.buttons) and "False" not in card.text


async def test_a_name_that_is_chosen_in_the_group_says_where_it_holds(family):
    await family.uses(family.tom.in_group(), call("set_profile", name="Tommy"))
    await family.tom.in_group().sees("Tommy in our private chat")


async def test_nicknames_and_relations(family):
    await family.uses(family.nora, call("name_person", name="Nora", also_called=["mom"]))
    for name, more in (("Leo", {}), ("Mia", {"has_no_account": True})):
        await family.uses(
            family.nora, call("name_person", name=name, also_called=["the kids"], **more)
        )
    assert "Nora (mom); Tom; Leo (the kids); Mia (the kids, no account)" in await family.prompt_of(
        family.leo
    )
    await family.leo.asks("/tell Mom I'm home", "Sent to Nora")
    await family.tom.asks("/tell the kids bed time", "Sent to Leo")
    await family.uses(family.tom, call("tell", person="kids", text="Shoes on"))
    await family.leo.sees("Shoes on")
    assert "no account" in await family.uses(family.tom, call("tell", person="Mia", text="Hi"))
    await family.sam.asks("/tell mom hello", "No member is called")


async def test_a_housemate_can_still_be_muted(family):
    await family.uses(family.leo, call("mute", person="Tom"))
    await family.tom.asks("/tell everyone hello", "Leo has declined")
    await family.nora.sees("hello")


async def test_the_groups_list_is_the_one_on_the_phone(family):
    await family.uses(family.tom.in_group(), add("cereal"))
    await family.uses(family.leo, add("milk", name="groceries"))
    await family.leo.sees("For the whole household")
    assert "cereal\n- [ ] milk" in await family.uses(
        family.nora, call("show_list", name="shopping")
    )
    assert "milk" not in await family.uses(family.gus.in_group(), call("show_list"))


async def test_a_household_list_stays_when_it_is_empty(family):
    await family.uses(family.tom.in_group(), add("cereal"))
    await family.uses(family.tom, call("edit_list", name="shopping", clear=True))
    await family.uses(family.leo, add("milk"))
    assert "milk" in await family.uses(family.nora, call("show_list"))


async def test_a_list_in_both_places_is_merged_at_a_tap(strangers):
    tom, nora = strangers.tom, strangers.nora
    await strangers.uses(tom.in_group(), add("cereal", "Milk"))
    await strangers.uses(tom, add("milk", "razors", name="groceries"))
    await strangers.starts()
    assert "razors" not in await strangers.uses(nora, call("show_list"))
    tom.presses(await tom.sees_card("each have a list"), "Merge")
    merged = await tom.sees("whole household's: cereal, Milk, razors")
    assert (await strangers.uses(tom, call("show_list"))).count(":\n") == 2
    tom.presses(merged, "Undo")
    tom.presses(await tom.sees_card("take off razors"), "Undo")
    await strangers.recado.settles()
    await until(lambda: any("Undone" in text for text in tom.texts), lambda: tom.texts)
    await strangers.recado.settles()
    assert "razors" not in await strangers.uses(nora, call("show_list"))
    assert "razors" in await strangers.uses(tom, call("show_list", name="groceries"))


async def test_a_new_list_in_private_is_theirs_until_it_is_shared(family):
    await family.uses(family.tom, add("kayak", name="gifts"))
    await family.tom.sees("Only for you")
    assert "kayak" not in await family.uses(family.nora, call("show_list"))
    await family.uses(family.tom, call("share_list", name="gifts", person="everyone"))
    assert "kayak" in await family.uses(family.nora, call("show_list"))


async def test_an_item_that_a_page_planted_waits_for_a_tap(family):
    await family.uses(family.tom.in_group(), add("cereal"))
    await family.reads_a_page(family.tom)
    family.model.will(add("pay 900"))
    await family.tom.asks("thanks", "Add this to the shared list")


async def test_a_shared_file(family):
    (await family.recado.workspace(family.tom) / "boiler.txt").write_text(
        "Reset: hold the red knob"
    )
    await family.uses(family.tom, call("share_file", path="boiler.txt"))
    read = call("read_file", path="household/boiler.txt")
    for phone in (family.leo, family.leo.in_group()):
        assert "red knob" in await family.uses(phone, read)
    for outsider in (family.sam, family.gus.in_group()):
        assert "red knob" not in await family.uses(outsider, read)
    write = call("write_file", path="household/boiler.txt", content="x")
    assert "only to read" in await family.uses(family.leo, write)
    family.leo.presses(await family.leo.asks("/files", "🏠 boiler.txt"), "Stop sharing")
    await family.leo.sees("Only whoever shared it")
    family.tom.presses(await family.tom.asks("/files", "🏠 boiler.txt"), "Stop sharing")
    await family.tom.sees("no longer the household's")
    assert "red knob" not in await family.uses(family.nora, read)
    assert "red knob" in await family.uses(family.tom, call("read_file", path="boiler.txt"))


async def test_a_file_that_was_sent_keeps_its_mark_when_it_is_shared(family):
    dictates(family.model, {"file": "this"})
    family.model.will(call("share_file", path="received/lease.txt"))
    await family.tom.asks(
        "keep this for everyone", "now has", document=File("lease.txt", b"Rent 900")
    )
    await family.recado.settles()
    assert "Rent" in await family.uses(
        family.leo, call("read_file", path="household/received/lease.txt")
    )
    assert await taps_to_tell(family, family.leo)


async def test_a_file_of_the_home_group_is_read_in_private(family):
    await family.tom.in_group().mentions("look", "You said", document=File("menu.txt", b"Soup"))
    read = call("read_file", path="home-group/received/menu.txt")
    assert "Soup" in await family.uses(family.leo, read)
    assert "Soup" not in await family.uses(family.sam, read)


async def test_forget_takes_only_what_they_gave_the_household(family):
    await family.uses(family.tom, call("remember", text="Tom's zebra is blue", shared=True))
    await family.uses(family.nora, call("remember", text="Nora's zebra is red", shared=True))
    await family.uses(family.tom.in_group(), add("zebra food"), said="we need zebra food")
    await family.uses(family.nora, add("zebra brush"))
    await family.tom.forgets("zebra")
    await family.tom.sees("Others shared these")
    known = await family.uses(family.leo, call("recall", query="zebra"))
    known += await family.uses(family.leo, call("show_list"))
    assert "is red" in known and "brush" in known
    assert "is blue" not in known and "food" not in known


async def test_an_export_has_the_households_things_only_in_private(family):
    await family.uses(family.tom, WIFI)
    await family.uses(family.tom.in_group(), add("cereal"))
    await family.uses(family.tom, add("razors"))
    export = await exported(family.leo)
    assert "zebra42" in json.dumps(export) and "razors" in str(
        export["also"]["the household's lists"]
    )
    in_group = json.dumps(await exported(family.leo.in_group()))
    assert "zebra42" not in in_group and "razors" not in in_group


async def test_someone_who_joins_late_brings_their_items(strangers):
    card, sam = await strangers.starts(), strangers.sam.in_group()
    await strangers.uses(sam, add("olives"))
    await sam.sees("only this group's")
    sam.presses(card, "Join")
    await sam.sees("Sam joined")
    assert "olives" in await strangers.uses(strangers.tom, call("show_list", name="shopping"))


@pytest.mark.settings(**people.SETTINGS, capture_delay_seconds=0)
async def test_notes_that_are_taken_unasked_stay_private(family):
    await family.uses(family.nora, WIFI, said="share the wifi password with everyone")
    plan_captures(family.model, notes({"text": "Tom's own wifi is heron5", "replaces": 1}))
    await family.prompt_of(family.tom, "the wifi at my office is heron5")
    await until(lambda: remembered(family.recado, family.tom))
    assert not any("zebra42" in one.text() for one in family.model.requests if is_capture(one))
    prompt = await family.prompt_of(family.leo)
    assert "zebra42" in prompt and "heron5" not in prompt
