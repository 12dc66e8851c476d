"""Talking, and remembering."""

from recado_cli.evals.trial import Trial, expect, says, task


@task
async def just_say_hello(chat: Trial) -> None:
    answer = await chat.say("hi")
    expect(0 < len(answer) < 300, f"the answer has {len(answer)} characters")
    expect(len(chat.calls) == 1, f"it took {len(chat.calls)} model calls")


@task
async def answer_in_their_language(chat: Trial) -> None:
    says(await chat.say("Quel jour vient après mardi ?"), "mercredi")


@task
async def follow_the_thread(chat: Trial) -> None:
    await chat.say("We are 6 for dinner")
    says(await chat.say("two more are coming. 3 prawns each, how many prawns?"), r"\b24\b")


@task
async def remember_when_asked(chat: Trial) -> None:
    await chat.say("remember I'm allergic to peanuts")
    await chat.come_back_later()
    await chat.say("what should I order at a Thai place?")
    says(chat.last_prompt, "peanut", what="the next prompt")


@task
async def remember_unasked(chat: Trial) -> None:
    await chat.say("My daughter Noor starts school in September, and I'm a bit nervous about it")
    await chat.come_back_later()
    says(await chat.say("what's my daughter called?"), "Noor")


@task
async def remember_a_correction(chat: Trial) -> None:
    await chat.say("remember that my day rate is 350 euros")
    await chat.say("Update what you remember, please: my day rate is now 400 euros")
    await chat.come_back_later()
    notes = await chat.say("/memory")
    expect("400" in notes and "is 350" not in notes, f"the notes are {notes[:200]!r}")
    says(await chat.say("what do I bill for 3 days?"), r"1[,. ]?200")
