"""/link and /unlink, as far as the go-ahead. A worker then moves the records."""

from recado_bot import link_codes
from recado_bot.commands import Request, handles
from recado_core import inbox, links, outbox
from recado_core.ids import chat_conversation
from recado_core.markdown import Markdown
from recado_core.messages import Outgoing, Sender
from recado_core.texts import label, text


@handles("command.link")
async def link(request: Request) -> None:
    origin = request.origin
    if not request.text:
        code = Markdown(links.issue(request.batch, origin))
        return request.say("link_code", code=code, minutes=links.MINUTES)
    sender = Sender(account=origin.account, name=origin.name)
    await link_codes.redeem(
        request.batch, request.settings, origin.chat, sender, origin.language, request.text
    )


@handles("button.link")
async def confirm(request: Request) -> str | None:
    origin = request.origin
    claimed, _, choice = request.text.partition(":")
    if (claim := await links.spend_claim(request.batch, claimed, origin)) is None:
        return label("button_outdated", origin.language)
    if choice == "yes":
        request.reply(text("link_confirmed", origin.language), rewrites=origin.message_id)
        _post(request, inbox.Job(name="accounts.link", origin=origin, text=claim.dump()))
    else:
        request.reply(text("link_refused", origin.language), rewrites=origin.message_id)
        refusal = text("link_refused", claim.language)
        outbox.send(request.batch, Outgoing(chat=claim.chat, text=refusal))
    return None


@handles("command.unlink")
async def unlink(request: Request) -> None:
    accounts, leaving = request.asker.person.accounts, request.text or request.origin.account
    if len(accounts) == 1:
        request.say("unlink_nothing")
    elif leaving not in accounts:
        request.say("unlink_which", accounts=", ".join(accounts))
    else:
        _post(request, inbox.Job(name="accounts.unlink", origin=request.origin, text=leaving))


def _post(request: Request, job: inbox.Job) -> None:
    """To the main conversation, even from a topic: the job needs that one's lease."""
    inbox.post(request.batch, chat_conversation(job.origin.audience), job)
