"""The model APIs, as far as the makers' own coding CLIs need them. Those use private extensions.

Each streams the next of `answers`, or else `answer`.
"""

import json

from aiohttp import web

from tests.standins.server import LoopbackServer


def _events(*events):
    lines = (
        f"event: {e.get('type')}\n" * ("type" in e) + f"data: {json.dumps(e)}\n\n" for e in events
    )
    return web.Response(text="".join(lines), content_type="text/event-stream")


class EngineApis(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.answer = "Hello from the stand-in."
        self.answers = []
        self.requests = []
        self.app.router.add_post("/v1/messages", self._anthropic)
        self.app.router.add_post("/v1/responses", self._responses)
        self.app.router.add_post("/v1beta/models/{model}:streamGenerateContent", self._gemini)

    async def _take(self, request, *required):
        body = await request.json()
        if missing := [name for name in required if name not in body]:
            raise web.HTTPBadRequest(text=f"{missing[0]}: Field required")
        self.requests.append(body)
        return self.answers.pop(0) if self.answers else self.answer

    async def _anthropic(self, request):
        text = await self._take(request, "model", "messages", "max_tokens")
        if json.dumps(self.requests[-1]).count('"cache_control"') > 4:
            raise web.HTTPBadRequest(
                text="A maximum of 4 blocks with cache_control may be provided."
            )
        usage = {"input_tokens": 100, "cache_read_input_tokens": 10_000, "output_tokens": 1}
        message = {"id": "msg_1", "type": "message", "role": "assistant", "content": []}
        return _events(
            {"type": "message_start", "message": {**message, "model": "claude", "usage": usage}},
            {
                "type": "content_block_start",
                "index": 0,
                "content_block": {"type": "text", "text": ""},
            },
            {
                "type": "content_block_delta",
                "index": 0,
                "delta": {"type": "text_delta", "text": text},
            },
            {"type": "content_block_stop", "index": 0},
            {
                "type": "message_delta",
                "delta": {"stop_reason": "end_turn"},
                "usage": {"output_tokens": 100},
            },
            {"type": "message_stop"},
        )

    async def _responses(self, request):
        content = [{"type": "output_text", "text": await self._take(request, "model", "input")}]
        item = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
        usage = {"input_tokens": 9, "output_tokens": 3, "total_tokens": 12}
        return _events(
            {"type": "response.created", "response": {"id": "resp_1"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "resp_1", "usage": usage}},
        )

    async def _gemini(self, request):
        content = {"role": "model", "parts": [{"text": await self._take(request, "contents")}]}
        usage = {"promptTokenCount": 9, "candidatesTokenCount": 3, "totalTokenCount": 12}
        return _events(
            {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}
        )
