"""A real browser, for pages that need a login, clicks or forms, and for screenshots."""

import base64
import dataclasses
import functools
from collections.abc import Callable
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.text.urls import loose
from recado_core.transcript import Mark, Provenance
from recado_tools import outgoing, seeing
from recado_tools.browser import logins, remote
from recado_tools.browser.remote import Target
from recado_tools.context import ToolContext
from recado_tools.gates.rule_of_two import found_in
from recado_tools.tool import Asking, Colour, Effect, Function, Tool, ToolError, Traffic, tool
from recado_tools.web import kept
from recado_tools.web.client import web_url

Ref = Annotated[str, Field(pattern=r"^(f\d+)?e\d+$")]

_browsing = functools.partial(
    tool, effect=Effect.STEPS, role=Role.MEMBER, family="browser", marks=[Mark.UNTRUSTED]
)
_looking = functools.partial(_browsing, Colour.GREEN, safe_to_repeat=True)
_moving = functools.partial(_browsing, Colour.GREEN)


class FormEntry(BaseModel):
    ref: Ref
    text: str


async def _ask(ctx: ToolContext, action: str, **request: Any) -> dict[str, Any]:
    who = {"conversation": ctx.origin.conversation, "account": ctx.origin.account}
    return await remote.ask(ctx.store, action, **who, **request)


async def _do(ctx: ToolContext, action: str, **request: Any) -> str:
    expected = (await ctx.store.redis.get(_shown_key(ctx)) or "").partition(" ")[0]
    seen = await _ask(ctx, action, expected=expected, **request)
    text: str = seen["text"]
    marks = frozenset([Mark.PRIVATE] if seen["private"] else [])
    ctx.learned |= Provenance(marks=marks, urls_retrieved=(loose(seen["url"]),))
    # A page can build a link out of what it was given, in any disguise.
    if not seen["typed"] and action != "screenshot":
        ctx.learned |= found_in(text, ctx.provenance, on_a_page=True)
        if not seen["private"]:  # what a login shows is not kept
            page = kept.Kept(url=seen["url"], title="", text=text)
            await kept.keep(ctx, {page.url: page}, kept.SHOWN)
    return text


def _shown_key(ctx: ToolContext) -> str:
    return f"browser:shown:{ctx.call}"


async def _target(ctx: ToolContext, arguments: dict[str, Any]) -> Target:
    """What the call would act on. The first look is the one that it is held to."""
    refs = [entry.ref for entry in arguments.get("fields", [])]
    refs += [arguments["ref"]] if "ref" in arguments else []
    target = Target(**await _ask(ctx, "target", refs=refs))
    seconds = round(ctx.settings.approval_timeout_seconds) + 7 * 86_400
    now = f"{target.fingerprint} {target.surroundings}"
    first = await ctx.store.redis.set(_shown_key(ctx), now, nx=True, get=True, ex=seconds) or now
    # What stands around it matters only if the person has had time to rely on that.
    if not first.startswith(now if ctx.approved else target.fingerprint):
        raise ToolError(remote.CHANGED)
    return target


async def _assess(ctx: ToolContext, declared: Tool, **arguments: Any) -> Tool:
    target, marks = await _target(ctx, arguments), {Mark.UNTRUSTED}
    colour, outward = Colour.YELLOW, True
    if declared.name == "browser_click":
        leaves = urlsplit(target.link).netloc not in ("", urlsplit(target.url).netloc)
        outward = target.submits or (leaves and target.typed)
        if not outward and (target.link or not target.private):
            colour = Colour.GREEN
    elif declared.name == "browser_dialog":
        outward = arguments["accept"] and bool(arguments["text"])
        colour = Colour.YELLOW if arguments["accept"] else Colour.GREEN
    marks |= {Mark.OUTWARD} if outward else set()
    marks |= {Mark.PRIVATE} if target.private else set()
    where = f"{target.label} on {urlsplit(target.url).netloc}"
    return dataclasses.replace(declared, colour=colour, marks=frozenset(marks), target=where)


async def _card(ctx: ToolContext, action: str, /, **arguments: Any) -> Question:
    target = await _target(ctx, arguments)
    lines = [target.label + (f" → {target.link}" if target.link else "")]
    match arguments:
        case {"fields": fields, "submit": submit}:
            labels = target.label.split("\n")
            lines = [f"{label}: {one.text}" for label, one in zip(labels, fields, strict=True)]
            action = "submit" if submit else action
        case {"script": script}:
            lines = [script]
        case {"options": options}:
            lines += options
        case {"key": given} | {"text": given}:
            lines.append(given)
    detail = "\n".join([target.url, "", *lines]).strip()
    return Question(title=ctx.label(f"ask_browser_{action}"), detail=detail)


def _acting(action: str) -> Callable[[Function], Tool]:
    async def plan(ctx: ToolContext, **arguments: Any) -> Question:
        return await _card(ctx, action, **arguments)

    marks = [Mark.UNTRUSTED, Mark.OUTWARD]  # at most: `_assess` says what holds for one call
    return _browsing(
        Colour.YELLOW,
        marks=marks,
        assess=_assess,
        asking=Asking(plan=plan),
        traffic=Traffic(clicks=action == "click"),
    )


@_looking(traffic=Traffic(opens=lambda url, **_: [url]))
async def browser_navigate(ctx: ToolContext, url: str, new_tab: bool = False) -> str:
    """Open a URL. Like most browser tools, it returns a snapshot whose refs the others take."""
    return await _do(ctx, "navigate", url=str(web_url(url)), new_tab=new_tab)


@_looking()
async def browser_snapshot(ctx: ToolContext, start: Annotated[int, Field(ge=0)] = 0) -> str:
    """Read the page as it is now, from character `start`."""
    return await _do(ctx, "snapshot", start=start)


@_moving()
async def browser_back(ctx: ToolContext) -> str:
    """Go back."""
    return await _do(ctx, "back")


@_acting("click")
async def browser_click(ctx: ToolContext, ref: Ref) -> str:
    """Click an element."""
    return await _do(ctx, "click", refs=[ref])


@_acting("type")
async def browser_type(
    ctx: ToolContext,
    fields: Annotated[list[FormEntry], Field(min_length=1, max_length=40)],
    submit: bool = False,
) -> str:
    """Fill in text fields, all of a form's in one call. `submit` presses Enter in the last."""
    refs, texts = [one.ref for one in fields], [one.text for one in fields]
    return await _do(ctx, "type_in", refs=refs, texts=texts, submit=submit)


@_acting("select")
async def browser_select(ctx: ToolContext, ref: Ref, options: list[str]) -> str:
    """Choose in a drop-down list."""
    return await _do(ctx, "select", refs=[ref], options=options)


@_acting("press")
async def browser_press(ctx: ToolContext, key: str) -> str:
    """Press a key, such as Enter, Escape or Control+A."""
    return await _do(ctx, "press", key=key)


@_acting("dialog")
async def browser_dialog(ctx: ToolContext, accept: bool, text: str = "") -> str:
    """Answer the open dialog."""
    return await _do(ctx, "answer_dialog", accept=accept, text=text)


@_acting("evaluate")
async def browser_evaluate(ctx: ToolContext, script: str) -> str:
    """Get the value of a JavaScript expression in the page."""
    return await _do(ctx, "evaluate", script=script)


@_looking()
async def browser_hover(ctx: ToolContext, ref: Ref) -> str:
    """Move the pointer over an element."""
    return await _do(ctx, "hover", refs=[ref])


@_looking()
async def browser_scroll(
    ctx: ToolContext,
    direction: Literal["up", "down", "left", "right"] = "down",
    ref: Ref | None = None,
) -> str:
    """Scroll the page, or the box around `ref`, by one screen."""
    return await _do(ctx, "scroll", direction=direction, refs=[ref] if ref else [])


@_looking()
async def browser_wait(
    ctx: ToolContext, text: str = "", seconds: Annotated[float, Field(gt=0, le=30)] = 10
) -> str:
    """Wait until `text` shows, or else for `seconds`."""
    return await _do(ctx, "wait", text=text, seconds=seconds)


@_moving()
async def browser_tabs(
    ctx: ToolContext, number: Annotated[int, Field(ge=1)] | None = None, close: bool = False
) -> str:
    """List the tabs, or switch to one, or close it."""
    return await _do(ctx, "tab", number=number, close=close)


@_moving()  # or research specialists, who get what is safe to repeat, could post pictures
async def browser_screenshot(ctx: ToolContext, full_page: bool = False, send: bool = True) -> str:
    """Look at the page as a picture. The person gets it too, unless `send` is false."""
    jpeg = base64.b64decode(await _do(ctx, "screenshot", full_page=full_page))
    await seeing.show(ctx, jpeg)
    if not send:
        return "The screenshot follows."
    await outgoing.send(ctx, "screenshot.jpg", jpeg)
    return "The screenshot was sent to the chat, and follows."


@_looking(marks=[])
async def browser_close(ctx: ToolContext, sign_out: bool = False) -> str:
    """Close the pages. `sign_out` also forgets every login."""
    await _ask(ctx, "close")
    if sign_out:
        logins.replace(ctx.batch, ctx.origin.audience, logins.Logins())
    return "Closed, and every login is forgotten." if sign_out else "Closed."
