"""A scripted coordinator and specialists, who know only what their tools return."""

import asyncio

from tests.standins.model import Reply, call, echo, say
from tests.support.web import links_in

QUESTIONS = ["Price of the Alpha", "Price of the Bravo", "Price of the Cosmo"]


class Researchers:
    def __init__(self, model, site, searxng):
        self.review = site.page("/review", "The Alpha costs 700 euros.", "text/plain")
        self.invented = f"{site.url}/invented"
        searxng.hits = [("Review", self.review, "Three laptops")]
        self.go_on = asyncio.Event()  # each specialist waits for it after its search
        self.go_on.set()
        self.waiting = set()
        self.overrides = {}  # a question -> what its specialist's model does instead
        self.coordinator = []  # its requests
        model.script = self._script

    def _script(self, request):
        system, done = request.text("system"), len(request.results)
        if "research coordinator" in system:
            self.coordinator.append(request)
            if not request.after_a_result:
                return call("delegate", questions=QUESTIONS)
            real = links_in(request.results[-1])[0]
            return say(
                f"Buy the Alpha, says {real} and {self.invented}\n"
                "===REPORT===\n# Laptops\nIt has a quokka hinge."
            )
        if "research specialist" not in system:
            return echo(request)
        question = next(q for q in QUESTIONS if q in request.text("user"))
        if question in self.overrides:
            return self.overrides[question](request)
        if done == 0:
            return call("web_search", query=question)
        if done == 1:
            self.waiting.add(question)
            return Reply(
                calls=[("web_fetch", {"urls": links_in(request.results[0])})], wait=self.go_on
            )
        return say(request.results[-1])
