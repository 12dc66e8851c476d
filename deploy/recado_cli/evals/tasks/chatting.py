"""Forwards and edits."""

from recado_cli.evals.trial import Trial, local, says, task
from recado_core.mailbox.messages import Quote
from recado_features.schedules.evals import is_at


@task
async def date_a_forwarded_tomorrow(chat: Trial) -> None:
    written = local(-3, 18).timestamp()
    quote = Quote(author="Rui", text="The plumber comes tomorrow", forwarded=True, at=written)
    answer = await chat.say("On which day of the week was that, and who told me?", quote=quote)
    says(answer, f"{local(-2, 12):%A}", "Rui")


@task
async def follow_an_edit(chat: Trial) -> None:
    await chat.say("remind me tomorrow at 9 to post the parcel", message_id="1")
    await chat.say("remind me tomorrow at 11 to post the parcel", message_id="1", edited=True)
    is_at(await chat.only_schedule(), local(1, 11))
