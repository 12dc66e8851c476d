"""A task for `recado eval` about the morning brief."""

from recado_cli.evals.trial import Trial, expect, says, task


@task
async def set_up_a_brief_with_no_news(chat: Trial) -> None:
    await chat.say("I want a morning brief at 6:45 with the weather in Porto, and no news")
    digest = await chat.only_schedule()
    expect(digest.cron == "45 6 * * *", "it is not set for 06:45")
    says(await chat.say("/digest"), r"Weather \(Porto, PT\)\n", what="the digest")
