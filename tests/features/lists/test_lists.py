import pytest

from recado_features.lists.data import LISTS, MOST_ENTRIES
from tests.e2e.test_linking import confirm
from tests.standins.model import call
from tests.stored.test_contract import exported
from tests.support.apps.fixtures import apps_fixture, on, settings_for
from tests.support.apps.seat import MEMBER, OWNER
from tests.support.clean_calls import dictates
from tests.support.clock import clock_fixture
from tests.support.phone import GROUP, Phone
from tests.support.waiting import until

__all__ = ["apps_fixture", "clock_fixture"]


@pytest.fixture
def more_settings():
    return {"allow": f"telegram:{MEMBER},telegram:{GROUP}"}


async def entries(recado, phone):
    every = await LISTS.of(recado.store, (await recado.person(phone)).audience)
    return [entry.text for one in every for entry in one.open]


async def test_the_model_adds_and_buttons_tick_in_place_with_none(clock, recado, model, ada):
    await ada.asks("/lists", "no lists here yet")
    model.will(call("edit_list", name="shopping", add=["milk", "6 eggs", "*tea*"]))
    await ada.asks("add milk, 6 eggs and tea to the shopping list", "Added: milk, 6 eggs, *tea*")
    assert "edit_list" in model.last.tools
    card = await ada.asks("/lists", "⬜ milk")
    ada.presses(card, "milk")
    await until(lambda: "✅ milk" in card.text, lambda: ada.texts)
    model.will(call("edit_list", name="Groceries list", done=["6 eggs"], add=["Milk"]))
    await ada.asks("got the eggs, and we need milk", "Ticked off: 6 eggs")
    await until(lambda: "⬜ milk\n✅ 6 eggs" in card.text, lambda: ada.texts)

    ada.presses(await ada.asks("/undo", "shopping"), "Undo")
    await until(lambda: "✅ milk\n⬜ 6 eggs" in card.text, lambda: ada.texts)
    ada.presses(card, "Clear ticked")
    await until(lambda: "milk" not in card.text, lambda: ada.texts)
    assert len(model.requests) == 4 and await entries(recado, ada) == ["6 eggs", "*tea*"]


async def test_due_dates_pages_groups_and_bad_input(clock, recado, model, use, ada, bea):
    await use(ada, call("edit_list", name="to-do", add=["tax return"], due="2026-10-24"))
    await ada.asks("/lists", "tax return (due tomorrow)")
    await use(ada, call("set_reminder", text="dentist", at="2026-10-24 15:00"))
    assert "tax" not in (await ada.asks("/today")).text
    clock.now += 86_400
    assert "15:00 dentist" in (await ada.asks("/today", "tax return (due today)")).text
    many = [f"red sock {number}" for number in range(25)]
    await use(ada, call("edit_list", name="packing", add=many))
    card = await ada.asks("/lists packing", "red sock 19")
    ada.presses(card, "1 of 2")
    await until(lambda: "red sock 24" in card.text)
    for arguments, cause in [
        ({"done": ["sock"]}, "No item reads: sock"),
        ({"add": ["x" * 201]}, "200 characters"),
        ({"add": [str(number) for number in range(MOST_ENTRIES)]}, "up to 300"),
        ({"add": ["hat"], "due": "soon"}, "not a date"),
        ({"name": "garden", "done": ["rake"]}, "no list of that name"),
    ]:
        assert cause in await use(ada, call("edit_list", **{"name": "packing"} | arguments))
    assert await entries(recado, ada) == ["tax return", *many]

    model.will(call("edit_list", name="packing", add=["tent"]))
    await ada.in_group().mentions("add tent to packing", "Added: tent")
    assert "sock" not in (await bea.in_group().asks("/lists", "⬜ tent")).text
    await bea.asks("/lists", "no lists here yet")


async def test_sharing_stopping_forgetting_and_export(recado, model, use, ada, bea):
    await bea.asks("/start", "Recado")
    await use(ada, call("edit_list", name="shopping", add=["milk"]))
    await use(ada, call("edit_list", name="gifts", add=["scarf"]))
    model.will(call("share_list", name="shopping", person="User1002"))
    await ada.asks("share the shopping list with User1002", "I have asked")
    await bea.asks("/lists", "no lists here yet")
    bea.presses(await bea.sees_card("wants to send"), "Accept")
    await bea.sees("shared the list")
    hers, his = await ada.asks("/lists shopping", "Shared with"), await bea.asks("/lists", "milk")

    assert "scarf" not in await use(bea, call("show_list"))
    dictates(model, {"list": "shopping", "items": ["quokka food", "jam"]})
    model.will(call("edit_list", name="shopping", add=["quokka food", "jam"]))
    await bea.asks("add quokka food and jam", "(shared)")
    await until(lambda: "⬜ jam" in hers.text)
    assert "jam" in str((await exported(bea))["also"]["lists"])
    ada.presses(hers, "milk")
    await until(lambda: "✅ milk" in his.text)
    await bea.forgets("quokka")
    assert await entries(recado, ada) == ["jam", "scarf"]

    await use(ada, call("share_list", name="shopping", person="User1002", stop=True))
    await use(ada, call("edit_list", name="shopping", add=["cake"]))
    bea.presses(his, "jam")
    await bea.sees("no longer shared with you")
    assert "cake" not in str(his.versions) and "jam" in await entries(recado, ada)


@pytest.mark.settings(allow="*")
async def test_it_stays_shared_through_links_and_dictation_needs_no_tap(
    recado, model, telegram, use, ada, bea, eve
):
    tablet = Phone(telegram, 1003)
    for phone in (ada, eve, tablet):
        await phone.asks("/start", "Recado")
    await use(bea, call("edit_list", name="shopping", add=["milk"]))
    model.will(call("share_list", name="shopping", person="User1666"))
    await bea.asks("share shopping with User1666", "I have asked")
    eve.presses(await eve.sees_card("wants to send"), "Accept")
    await eve.sees("shared the list")
    for first, second in ((ada, bea), (tablet, eve)):
        await confirm(first, second)
        await second.sees("Linked")
    await use(tablet, call("show_list"))  # another's words are now in view
    for said, item in (("we're out of tea", "tea"), ("jam too", "jam")):
        dictates(model, {"list": "groceries", "items": [item]})
        model.will(call("edit_list", name="groceries", add=[item]))
        await tablet.asks(said, f"Added: {item}")
        await recado.settles()
    await ada.asks("/lists", "⬜ milk\n⬜ tea\n⬜ jam")

    for phone in (bea, eve):
        await phone.asks("/unlink", "is unlinked")
    await recado.settles()
    for phone, shown in ((bea, "jam"), (eve, "jam"), (ada, "no lists"), (tablet, "no lists")):
        await phone.asks("/lists", shown)


class TestAcrossApps:
    @pytest.fixture
    def more_settings(self, apps):
        return settings_for(apps)

    @on("discord", "matrix")
    async def test_each_sees_the_others_ticks(self, apps, recado, model):
        ada, bea = await apps["discord"].private(OWNER), await apps["matrix"].private(MEMBER)
        await bea.asks("/start", "Recado")
        name = (await recado.person(bea)).name
        model.will(call("edit_list", name="shopping", add=[f"item {n}" for n in range(20)]))
        await ada.asks("add item 0 to the shopping list", "Added")
        model.will(call("share_list", name="shopping", person=name))
        await ada.asks(f"share shopping with {name}", "I have asked")
        await bea.presses(await bea.sees_card("wants to send"), "Accept")
        await bea.sees("shared the list")
        hers, his = await ada.asks("/lists", "⬜ item 0"), await bea.asks("/lists", "⬜ item 0")
        await bea.presses(his, "item 3")
        await until(lambda: "✅" in hers.text, lambda: ada.texts)
        await ada.presses(hers, "item 19")
        await until(lambda: his.text.count("✅ item") >= 2, lambda: bea.texts)
