"""/link and /unlink, as far as the go-ahead. A worker then moves the records."""

from recado_bot import link_codes
from recado_bot.commands import Request, handles
from recado_core.handlers import Command
from recado_core.identity import links
from recado_core.identity.ids import chat_conversation
from recado_core.mailbox import inbox
from recado_core.mailbox.messages import Sender
from recado_core.people import Role
from recado_core.text.markdown import Markdown


@handles(Command("link", Role.GUEST, order=720, private_only=True))
async def link(request: Request) -> None:
    origin = request.origin
    if not request.text:
        code = Markdown(links.issue(request.batch, origin))
        return request.say("link_code", code=code, minutes=links.MINUTES)
    sender = Sender(account=origin.account, name=origin.name)
    await link_codes.redeem(
        request.batch, request.settings, origin.chat, sender, origin.language, request.text
    )


@handles(Command("unlink", Role.GUEST, order=730, private_only=True))
async def unlink(request: Request) -> None:
    accounts, leaving = request.asker.person.accounts, request.text or request.origin.account
    if len(accounts) == 1:
        request.say("unlink_nothing")
    elif leaving not in accounts:
        request.say("unlink_which", accounts=", ".join(accounts))
    else:
        _post(request, links.UNLINK.job(request.origin, links.Tries(), leaving))


def _post(request: Request, job: inbox.Job) -> None:
    """Post a job to the main conversation, even from a topic: the job needs that one's lease."""
    inbox.post(request.batch, chat_conversation(job.origin.audience), job)
