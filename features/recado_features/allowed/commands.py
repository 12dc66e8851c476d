"""/allowed"""

from recado_core.mailbox.taps import Tap
from recado_core.oversight import audit, standing
from recado_core.oversight.standing import STANDING, StandingApproval
from recado_core.text.catalogue import FALLBACK, label, text
from recado_core.text.markdown import literal
from recado_features.allowed import ALLOWED
from recado_workers.runtime.jobs import JobContext, handles

_PAGE, _IN_A_ROW = 12, 3


async def _theirs(ctx: JobContext) -> list[StandingApproval]:
    """List the standing approvals that the asker may withdraw.

    In a group, an owner can withdraw anyone's.
    """
    return await (ctx.data(STANDING).all() if ctx.asker.is_owner else standing.of_asker(ctx))


def _show(ctx: JobContext, found: list[StandingApproval], **fields: object) -> None:
    language, page = ctx.origin.language, list(enumerate(found[:_PAGE], 1))
    lines: list[str] = [text("allowed_list" if found else "allowed_nothing", language), ""]
    lines += [f"{number}. {literal(one.permission.wording(language))}" for number, one in page]
    buttons = [
        WithdrawTap(approval=one.id).button(label("allowed_withdraw", language, number=number))
        for number, one in page
    ]
    rows = [buttons[start : start + _IN_A_ROW] for start in range(0, len(buttons), _IN_A_ROW)]
    if len(found) > _PAGE:
        lines += ["", text("allowed_more", language, count=len(found) - _PAGE)]
    ctx.reply("\n".join(lines).strip(), buttons=rows, **fields)


@handles(ALLOWED)
async def allowed(ctx: JobContext) -> None:
    """Words after the command choose the sites that have them."""
    wanted = ctx.job.text.strip().lower()
    _show(ctx, [one for one in await _theirs(ctx) if wanted in STANDING.wording(one)])


class WithdrawTap(Tap, kind="allowed"):
    approval: str


@handles(WithdrawTap)
async def withdraw(ctx: JobContext, tap: WithdrawTap) -> None:
    theirs = await _theirs(ctx)
    if (chosen := next((one for one in theirs if one.id == tap.approval), None)) is None:
        return ctx.say("button_outdated")
    ctx.data(STANDING).remove(chosen)
    audit.note(ctx.batch, ctx.origin, "approval", "withdrawn", chosen.permission.wording(FALLBACK))
    _show(ctx, [one for one in theirs if one is not chosen], rewrites=ctx.origin.message_id)
