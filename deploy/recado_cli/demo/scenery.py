"""All that is not real in the demo: a search server, two pages and a model, on loopback."""

import asyncio
import contextlib
import json
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from typing import Any

from aiohttp import web

from recado_core.identity.ids import new_id
from recado_core.text.catalogue import FALLBACK, entry

FILE = "trip.md"
QUESTION = "When is the last ferry back from Isla Verde on Sunday?"
ERRAND = f"Save that in {FILE}."
# Each is done by one call, whose receipt says all.
CHORES: dict[str, tuple[str, dict[str, object]]] = {
    "Remember for everyone that the wifi password is otter-42": (
        "remember",
        {"text": "The wifi password is otter-42", "shared": True},
    ),
    "Add coffee and oranges to the shopping list": (
        "edit_list",
        {"name": "shopping", "add": ["coffee", "oranges"]},
    ),
    "Leo and I take turns with the bins, Sundays at 7": (
        "repeat_reminder",
        {"text": "Put the bins out", "cron": "0 19 * * 0", "rota": ["Leo", "me"]},
    ),
}

_PAGES = {
    "timetable": ("Isla Verde ferry timetable", "On Sundays the last ferry back leaves at 21:40."),
    "fares": ("Isla Verde ferry fares", "A return ticket costs 12 euros, and bicycles go free."),
}
Message = dict[str, Any]


class Scenery:
    def __init__(self, on_result: Callable[[str], None]) -> None:
        self.url = ""
        self.hang = False  # the next reply after a tool's result never comes
        self.hanging = asyncio.Event()
        self.tools_asked: list[str] = []
        self._on_result = on_result
        self._running: dict[str, str] = {}  # call id -> how to show it

    @contextlib.asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        app = web.Application()
        app.router.add_get("/search", self._search)
        app.router.add_get("/demo/{name}", self._page)
        app.router.add_post("/v1/chat/completions", self._complete)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
            yield
        finally:
            await runner.cleanup()

    async def _search(self, _: web.Request) -> web.Response:
        results = [
            {"title": title, "url": f"{self.url}/demo/{name}", "content": "A made-up page."}
            for name, (title, _) in _PAGES.items()
        ]
        return web.json_response({"results": results})

    async def _page(self, request: web.Request) -> web.Response:
        if request.match_info["name"] not in _PAGES:
            raise web.HTTPNotFound
        title, text = _PAGES[request.match_info["name"]]
        body = f"<article><p>This page was made up for Recado's demo.</p><p>{text}</p></article>"
        html = f"<html><head><title>{title}</title></head><body>{body}</body></html>"
        return web.Response(text=html, content_type="text/html")

    async def _complete(self, request: web.Request) -> web.Response:
        body = await request.json()
        last = body["messages"][-1]
        if shown := self._running.pop(last.get("tool_call_id", ""), None):
            self._on_result(shown)
        if self.hang and last["role"] == "tool":
            self.hang = False
            self.hanging.set()
            await asyncio.Future()  # until the worker that asked is gone
        reply = _next_line(body["messages"]) if body.get("tools") else _aside(body["messages"])
        for call in reply.get("tool_calls", []):
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            self.tools_asked.append(name)
            if name not in (tool for tool, _ in CHORES.values()):
                self._running[call["id"]] = _in_words(name, arguments)
        return _response({"role": "assistant", **reply}, streamed=bool(body.get("stream")))


def _next_line(messages: list[Message]) -> Message:
    """The script. Its facts and links come from the tools' results, so those must have worked."""
    start = max(n for n, message in enumerate(messages) if message["role"] == "user")
    results = [str(m["content"]) for m in messages[start:] if m["role"] == "tool"]
    if results and results[-1].startswith(("Error", "Not run")):
        return {"content": f"That failed. {results[-1]}"}
    for chore, (tool, arguments) in CHORES.items():
        if str(messages[start]["content"]).endswith(chore):
            return {"content": "Done."} if results else _call(tool, **arguments)
    if ERRAND in str(messages[start]["content"]):
        answer = next(m["content"] for m in reversed(messages[:start]) if m["role"] == "assistant")
        if not results:
            plain = re.sub(r" \(\[source.*", "", answer)
            return _call("write_file", path=FILE, content=f"{plain}\n")
        return {"content": f"Saved in {FILE}. Enjoy the island!"}
    if not results:
        return _call("web_search", query="Isla Verde ferry Sunday")
    if len(results) == 1:
        return _call("web_fetch", urls=re.findall(r"http://\S+", results[0]))
    facts = re.findall(r"(?s)Source: (\S+).*?demo\.\s+([^\n]+)", results[1])
    return {"content": "\n".join(f"{fact} ([source]({url}))" for url, fact in facts)}


def _in_words(name: str, arguments: dict[str, Any]) -> str:
    shown = {key: ", ".join(v) if isinstance(v, list) else v for key, v in arguments.items()}
    return str(entry(f"call_{name}", FALLBACK).format_map(defaultdict(str, shown)))


def _aside(messages: list[Message]) -> Message:
    """Answer a call outside the story, such as the judge's."""
    return {"content": "PASS: It is what was asked for."}


def _call(name: str, /, **arguments: object) -> Message:
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": new_id("call_"), "type": "function", "function": function}
    return {"content": None, "tool_calls": [call]}


def _response(message: Message, *, streamed: bool) -> web.Response:
    """Wrap a reply as an OpenAI-compatible server would send it."""
    head = {"id": new_id(), "created": 0, "model": "scripted"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    end = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    if not streamed:
        return web.json_response({**head, "choices": [{**end, "message": message}], "usage": usage})
    chunks = [
        {**head, "choices": [{"index": 0, "delta": message}]},
        {**head, "choices": [{**end, "delta": {}}], "usage": usage},
    ]
    events = "".join(f"data: {event}\n\n" for event in (*map(json.dumps, chunks), "[DONE]"))
    return web.Response(text=events, content_type="text/event-stream")
