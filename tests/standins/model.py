"""A loopback OpenAI-compatible model that says what a test tells it to."""

import asyncio
import base64
import contextlib
import itertools
import json
import re
import time
import uuid
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web

from tests.standins.server import LoopbackServer

API_KEY = "sk-fake-key-for-the-loopback-model"


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # of (name, arguments); a string goes as it is
    word_delay: float = 0
    wait: asyncio.Event | None = None  # nothing is sent until it is set
    finish: str | None = None
    breaks_off: bool = False  # the connection drops after the text
    status: int = 200  # any other makes `text` an error message
    delta: dict = field(default_factory=dict)  # more fields for the first chunk
    tokens: tuple[int, int] | None = None  # usage, in and out
    # These are for the stand-ins in `providers`.
    body: dict | None = None  # of an error, in place of the provider's usual one
    headers: dict = field(default_factory=lambda: {"Retry-After-Ms": "1"})
    breaks_with: str = ""  # an error inside the stream, after the text
    endless: bool = False  # the text is repeated for ever

    def pieces(self):
        pieces = re.findall(r"\s*\S+|\s+" if self.word_delay else r"(?s).{1,200}", self.text)
        return itertools.cycle(pieces) if self.endless else pieces

    def __add__(self, other):
        return Reply(self.text + other.text, self.calls + other.calls)


def say(text, **how):
    return Reply(text, **how)


def call(tool, /, **arguments):
    """Add calls together to make them in one reply."""
    return Reply(calls=[(tool, arguments)])


def fail(status, message="The stand-in was told to fail.", **how):
    return Reply(message, status=status, **how)


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(p.get("text", "") for p in content)


@dataclass
class Request:
    body: dict
    headers: dict
    at: float = field(default_factory=time.monotonic)

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools") or []]

    def text(self, *roles):
        return "\n".join(text_of(m) for m in self.messages if not roles or m["role"] in roles)

    @property
    def said(self):
        """The person's last message, without what Recado put before it."""
        last = next(m for m in reversed(self.messages) if m["role"] == "user")
        return text_of(last).rpartition("</context>")[2].strip()

    @property
    def images(self):
        parts = (
            p for m in self.messages if isinstance(m.get("content"), list) for p in m["content"]
        )
        urls = (part["image_url"]["url"] for part in parts if part["type"] == "image_url")
        return [base64.b64decode(url.partition(",")[2]) for url in urls]

    @property
    def after_a_result(self):
        return self.messages[-1]["role"] == "tool"

    @property
    def results(self):
        return [text_of(m) for m in self.messages if m["role"] == "tool"]


def echo(request):
    """Repeats the person's message. After a receipt it has nothing to add."""
    if request.after_a_result and "get a receipt" in request.results[-1]:
        return say("")
    return say(f"You said: {request.said}")


class Model(LoopbackServer):
    """Replies come from `will`, in order, and after those from `script`.

    A request that one of `asides` answers (a background call, say) uses up no reply and is kept in
    `aside_requests`. Each is a function of the request that returns a Reply or None.
    """

    def __init__(self):
        super().__init__()
        self.script = echo
        self.asides = []
        self.judge = say("PASS: It is what was asked for.")  # or a function, as for `script`
        self.judged = []
        self.requests = []
        self.aside_requests = []
        self._planned = deque()
        self.app.router.add_get("/v1/models", self._models)
        self.app.router.add_post("/v1/chat/completions", self._complete)
        self.hears = ""  # the transcript of any recording
        self.recordings = []
        self.app.router.add_post("/v1/audio/transcriptions", self._transcribe)
        self.speaks = self.paints = b""  # the sound of any speech, and any picture
        self.spoken, self.painted = [], []
        self.app.router.add_post("/v1/audio/speech", self._speak)
        self.app.router.add_post("/v1/images/generations", self._paint)

    def will(self, *replies):
        """Each is a Reply, or a function from the request to one."""
        self._planned.extend(replies)

    @property
    def last(self):
        return self.requests[-1]

    async def _models(self, http):
        if http.headers.get("Authorization") != f"Bearer {API_KEY}":
            return _error(401, "Incorrect API key provided.")
        return web.json_response({"object": "list", "data": [{"id": "standin", "object": "model"}]})

    async def _complete(self, http):
        request = Request(await http.json(), dict(http.headers))
        if (key := http.headers.get("Authorization", "")) != f"Bearer {API_KEY}":
            return _error(401, f"Incorrect API key provided: {key.removeprefix('Bearer ')}")
        if problem := _malformed(request.messages):
            return _error(400, problem)
        reply = self._choose(request)
        if reply.wait:
            await reply.wait.wait()
        if reply.status != 200:
            return _error(reply.status, reply.text)
        return await _respond(http, request, reply)

    async def _transcribe(self, http):
        if http.headers.get("Authorization") != f"Bearer {API_KEY}":
            return _error(401, "Incorrect API key provided.")
        file = (await http.post())["file"]
        if not file.filename.endswith((".flac", ".m4a", ".mp3", ".mp4", ".ogg", ".wav", ".webm")):
            return _error(400, "Invalid file format.")
        with file.file:
            self.recordings.append((file.filename, file.file.read()))
        return web.json_response({"text": self.hears, "usage": {"type": "duration", "seconds": 60}})

    async def _speak(self, http):
        if http.headers.get("Authorization") != f"Bearer {API_KEY}":
            return _error(401, "Incorrect API key provided.")
        asked = await http.json()
        if not asked.get("voice") or not 0 < len(asked.get("input", "")) <= 4096:
            return _error(400, "It needs a voice, and an input of at most 4096 characters.")
        self.spoken.append(asked["input"])
        return web.Response(body=self.speaks, content_type="audio/ogg")

    async def _paint(self, http):
        if http.headers.get("Authorization") != f"Bearer {API_KEY}":
            return _error(401, "Incorrect API key provided.")
        asked = await http.json()
        if "response_format" in asked and asked["model"].startswith("gpt-image"):
            return _error(400, "Unknown parameter: 'response_format'.")
        self.painted.append(asked["prompt"])
        data = [{"b64_json": base64.b64encode(self.paints).decode()}]
        return web.json_response({"created": 1, "data": data})

    def _choose(self, request):
        if request.tools == ["wait"] and not self._planned:  # the set-up's check
            return call("wait", seconds=1)
        if request.text("system").startswith("You review one action"):
            self.judged.append(request)
            return self.judge(request) if callable(self.judge) else self.judge
        for aside in self.asides:
            if reply := aside(request):
                self.aside_requests.append(request)
                return reply
        self.requests.append(request)
        reply = self._planned.popleft() if self._planned else self.script
        return reply(request) if callable(reply) else reply


def _error(status, message):
    error = {"message": message, "type": "invalid_request_error", "code": None}
    return web.json_response({"error": error}, status=status, headers={"Retry-After-Ms": "1"})


def _malformed(messages):
    awaited = []
    for message in [*messages, {"role": "end"}]:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in awaited:
                return "Messages with role 'tool' must be a response to a preceding 'tool_calls'."
            awaited.remove(message["tool_call_id"])
        elif awaited:
            return "An assistant message with 'tool_calls' must be followed by tool messages."
        for made in message.get("tool_calls") or []:
            awaited.append(made["id"])
            try:
                json.loads(made["function"]["arguments"])
            except ValueError:
                return "The arguments of a tool call are not valid JSON."
    return None


async def _respond(http, request, reply):
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": 1, "model": request.body["model"]}
    read, written = reply.tokens or (len(json.dumps(request.body)) // 4, len(reply.text) // 4 + 1)
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    calls = [
        {
            "index": index,
            "id": f"call_{uuid.uuid4().hex[:24]}",
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for index, (name, a) in enumerate(reply.calls)
    ]
    finish = reply.finish or ("tool_calls" if calls else "stop")
    if not request.body.get("stream"):
        message = {"role": "assistant", "content": reply.text or None, "tool_calls": calls or None}
        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        body = {**head, "object": "chat.completion", "choices": choices, "usage": usage}
        return web.json_response(body)

    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})

    async def send(delta=None, finish_reason=None, **more):
        choices = (
            [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        )
        chunk = {**head, "object": "chat.completion.chunk", "choices": choices, **more}
        await response.write(f"data: {json.dumps(chunk)}\n\n".encode())

    with contextlib.suppress(ConnectionError):  # a client may hang up at any point
        await response.prepare(http)
        await send({"role": "assistant", "content": "", **reply.delta})
        for piece in reply.pieces():
            await send({"content": piece})
            await asyncio.sleep(reply.word_delay)
        if reply.breaks_off:
            http.transport.close()
            return response
        for made in calls:
            await send(
                {"tool_calls": [{**made, "function": {**made["function"], "arguments": ""}}]}
            )
            arguments = {"arguments": made["function"]["arguments"]}
            await send({"tool_calls": [{"index": made["index"], "function": arguments}]})
        await send({}, finish)
        if (request.body.get("stream_options") or {}).get("include_usage"):
            await send(usage=usage)
        await response.write(b"data: [DONE]\n\n")
    return response
