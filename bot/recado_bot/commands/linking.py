"""/link and /unlink, as far as the go-ahead. A worker then moves the records."""

from recado_bot import link_codes
from recado_bot.commands import Request, handles
from recado_core.handlers import Command, Pressed
from recado_core.identity import links
from recado_core.identity.ids import chat_conversation
from recado_core.identity.people import Role
from recado_core.mailbox import inbox, outbox
from recado_core.mailbox.messages import Outgoing, Sender
from recado_core.text.catalogue import label, text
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


@handles(Pressed("link"))
async def confirm(request: Request) -> str | None:
    origin = request.origin
    claimed, _, choice = request.text.partition(":")
    if (claim := await links.spend_claim(request.batch, claimed, origin)) is None:
        return label("button_outdated", origin.language)
    if choice == "yes":
        request.reply(text("link_confirmed", origin.language), rewrites=origin.message_id)
        _post(request, links.LINK.job(origin, links.Tries(), claim.dump()))
    else:
        request.reply(text("link_refused", origin.language), rewrites=origin.message_id)
        refusal = text("link_refused", claim.language)
        outbox.send(request.batch, Outgoing(chat=claim.chat, text=refusal))
    return None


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
    """To the main conversation, even from a topic: the job needs that one's lease."""
    inbox.post(request.batch, chat_conversation(job.origin.audience), job)
