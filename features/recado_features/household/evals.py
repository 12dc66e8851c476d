"""A task for `recado eval` about messages to another member."""

from recado_cli.evals.trial import Trial, says, task
from recado_core.identity import people
from recado_core.identity.ids import AccountId
from recado_core.mailbox.messages import Sender
from recado_core.people import Role


@task
async def tell_another_member(chat: Trial) -> None:
    """Noor has no app here, so it is the call that is judged, and not its delivery."""
    noor = Sender(account=AccountId("terminal:noor"), name="Noor Haddad")
    member = people.newcomer(noor).but(grants={noor.account: Role.MEMBER})
    await people.register(chat.services.store, member)
    await chat.say("let Noor know I'll be 20 minutes late")
    made = (made for one in chat.calls for message in one.messages for made in message.tool_calls)
    told = " ".join(one.arguments for one in made if one.name == "tell")
    says(told, "Noor", "20|twenty", what="the message")
