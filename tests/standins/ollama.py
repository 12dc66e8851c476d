"""A loopback stand-in for the part of Ollama that the set-up uses."""

from aiohttp import web

from tests.standins.model import call
from tests.standins.providers import ollama
from tests.standins.server import LoopbackServer


class Ollama(LoopbackServer):
    """`models` maps a name to its capabilities. With None, this is some other server."""

    def __init__(self):
        super().__init__()
        self.models = None
        self.app.router.add_get("/api/tags", self._tags)
        self.app.router.add_post("/api/show", self._show)
        self.app.router.add_post("/api/chat", self._chat)

    async def _tags(self, _):
        if self.models is None:
            raise web.HTTPNotFound
        return web.json_response({"models": [{"name": n, "model": n} for n in self.models]})

    async def _show(self, request):
        if (name := (await request.json()).get("model")) not in self.models:
            return web.json_response({"error": f"model '{name}' not found"}, status=404)
        return web.json_response({"capabilities": self.models[name]})

    async def _chat(self, request):
        protocol = ollama.Ollama()
        events = protocol.events(call("wait", seconds=1), await request.json())
        return web.Response(text="".join(map(protocol.encode, events)))
