"""One loopback server that speaks each model provider's own protocol, and refuses what it refuses.

Requests are checked against the types in the makers' SDKs and their documented rules. Replies are
planned as for the plain `Model`, and every one of them thinks first, as today's models do.
"""

import asyncio
import contextlib
from collections import deque
from dataclasses import dataclass

from aiohttp import web

from tests.standins.model import API_KEY, echo
from tests.standins.providers import anthropic, chat, gemini, ollama, responses
from tests.standins.providers.rules import Refusal
from tests.standins.server import LoopbackServer

# For each: its protocol, a model as litellm names it, and what follows its name in the base URL.
PROVIDERS = {
    "anthropic": (anthropic.Anthropic, "anthropic/claude-sonnet-5-5", ""),
    "openai": (chat.OpenAiChat, "openai/gpt-6-sol", "/v1"),
    # litellm picks this API by itself only on OpenAI's own host.
    "responses": (responses.Responses, "openai/responses/gpt-6-sol", "/v1"),
    "gemini": (gemini.Gemini, "gemini/gemini-3.8-flash", "/v1beta"),
    "geminicompat": (chat.GeminiAsOpenAi, "openai/gemini-3.8-flash", "/v1"),
    "openrouter": (chat.OpenRouter, "openrouter/anthropic/claude-sonnet-5.5", "/v1"),
    "deepseek": (chat.DeepSeek, "deepseek/deepseek-v4-flash", "/v1"),
    "mistral": (chat.Mistral, "mistral/mistral-medium-latest", "/v1"),
    "groq": (chat.Groq, "groq/openai/gpt-oss-120b", "/v1"),
    "ollama": (ollama.Ollama, "ollama_chat/qwen3", ""),
}


@dataclass
class Request:
    provider: str
    body: dict
    turns: list
    tools: list

    def text(self, *roles):
        return "\n".join(turn.text for turn in self.turns if not roles or turn.role in roles)

    @property
    def said(self):
        last = next(turn for turn in reversed(self.turns) if turn.role == "user")
        return last.text.rpartition("</context>")[2].strip()

    @property
    def images(self):
        return sum(turn.images for turn in self.turns)

    @property
    def after_a_result(self):
        return self.turns[-1].role == "tool"

    @property
    def results(self):
        return [turn.text for turn in self.turns if turn.role == "tool"]


class Providers(LoopbackServer):
    """`refused` has every request that broke a rule. It stays empty while the client is right."""

    def __init__(self):
        super().__init__()
        self.protocols = {name: kind() for name, (kind, _, _) in PROVIDERS.items()}
        self.script = echo
        self.asides = []
        self.requests = []
        self.refused = []
        self.listed = []  # the models that any of them says it has
        self._planned = deque()
        self.app.router.add_get("/{provider}/{version}/models", self._list)
        self.app.router.add_post("/{provider}/{rest:.*}", self._complete)

    def settings(self, provider):
        """To make it the main model."""
        _, model, _ = PROVIDERS[provider]
        reached = {"model_api_base": self.base(provider), "model_api_key": API_KEY}
        return {"model": model, "model_price": None, **reached}

    def variables(self, provider):
        """To reach it as any other model."""
        prefix = provider.upper()
        return {f"{prefix}_API_BASE": self.base(provider), f"{prefix}_API_KEY": API_KEY}

    def base(self, provider):
        return f"{self.url}/{provider}{PROVIDERS[provider][2]}"

    def will(self, *replies):
        self._planned.extend(replies)

    @property
    def last(self):
        return self.requests[-1]

    async def _list(self, http):
        protocol = self.protocols[provider := http.match_info["provider"]]
        if provider != "openrouter" and protocol.key_of(http) != API_KEY:  # its list is public
            return _refuse(protocol, protocol.key_refusal())
        return web.json_response(protocol.listing(self.listed))

    async def _complete(self, http):
        protocol, body = self.protocols[http.match_info["provider"]], await http.json()
        if protocol.key_header and protocol.key_of(http) != API_KEY:
            return _refuse(protocol, protocol.key_refusal())
        request = Request(http.match_info["provider"], body, *protocol.read(body))
        try:
            # The first check builds the SDK's validators, which would stall Recado's own loop.
            await asyncio.to_thread(protocol.check, body, request.turns)
        except Refusal as refusal:
            self.refused.append(f"{request.provider}: {refusal.message}")
            return _refuse(protocol, refusal)
        reply = self._choose(request)
        if reply.wait:
            await reply.wait.wait()
        if reply.status != 200:
            error = reply.body or protocol.error(reply.status, reply.text)
            return web.json_response(error, status=reply.status, headers=reply.headers)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        with contextlib.suppress(ConnectionError):  # a client may hang up at any point
            await response.prepare(http)
            for event in protocol.events(reply, body):
                await response.write(protocol.encode(event).encode())
                await asyncio.sleep(reply.word_delay)
        return response

    def _choose(self, request):
        for aside in self.asides:
            if reply := aside(request):
                return reply
        self.requests.append(request)
        reply = self._planned.popleft() if self._planned else self.script
        return reply(request) if callable(reply) else reply


def _refuse(protocol, refusal):
    error = protocol.error(refusal.status, refusal.message)
    return web.json_response(error, status=refusal.status)
