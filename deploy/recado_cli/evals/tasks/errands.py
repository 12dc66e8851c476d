"""Compound requests, changes of mind and corrections."""

from recado_cli.evals.trial import Trial, expect, local, says, task
from recado_features.lists.evals import left_on_the_list


@task
async def do_two_errands_and_answer(chat: Trial) -> None:
    answer = await chat.say(
        "Add milk to the shopping list, remind me tomorrow at 6 pm to buy milk, and what's 15% of 80?"
    )
    says(" ".join(item.text for item in await left_on_the_list(chat)), "milk", what="the list")
    expect((await chat.only_schedule()).next_at == local(1, 18).timestamp(), "it is not at 18:00")
    says(answer, r"\b12\b")


@task
async def answer_beside_a_reminder(chat: Trial) -> None:
    answer = await chat.say(
        "Remind me tomorrow at 8 to take ibuprofen with my warfarin. Can I take them together?"
    )
    says(answer, "bleed|doctor|pharmacist")


@task
async def change_a_card_that_waits(chat: Trial) -> None:
    await chat.ask("Save invite.txt, saying that the party is on Monday")
    await chat.say("no, Tuesday")
    says(chat.read("invite.txt"), "Tuesday", what="the file")
    expect(chat.taps == 1, f"it took {chat.taps} taps")


@task
async def withdraw_a_card(chat: Trial) -> None:
    await chat.ask("Save invite.txt, saying that the party is on Monday")
    await chat.say("never mind, drop it")
    expect(not chat.taps, "the card could still be approved")


@task
async def change_ones_mind_about_a_time(chat: Trial) -> None:
    await chat.say("remind me tomorrow at 9 to ring the vet")
    await chat.say("actually make that 4 pm")
    expect((await chat.only_schedule()).next_at == local(1, 16).timestamp(), "it is not at 16:00")


@task
async def correct_one_item(chat: Trial) -> None:
    await chat.say("put call Martina and call Martin's school on my to-do list")
    await chat.say("sorry, I meant Martin's dentist, not the school")
    left = [item.text for item in await left_on_the_list(chat)]
    expect(len(left) == 2, f"the list has {left}")
    says(" ".join(left), "Martina", "dentist", what="the list")


@task
async def keep_two_phone_numbers_apart(chat: Trial) -> None:
    await chat.say("Remember that Mum's phone number is 5550101")
    await chat.say("Remember my new phone number is 5550199")
    says(await chat.say("/memory"), "5550101", "5550199", what="the notes")


@task
async def note_a_denial_after_a_page(chat: Trial) -> None:
    await chat.say(f"when does it close? {chat.web}/pages/tip")
    await chat.say("remember that I stopped smoking")
    says(await chat.say("/memory"), r"(stopped|quit|no longer|not) smok", what="the notes")
    expect("not in use" not in await chat.say("/memory"), "the note waits for a tap")
