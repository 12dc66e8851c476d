import re

import pytest

from recado_cli.evals import running
from recado_cli.evals.trial import local
from tests.standins.model import call, say
from tests.support.connections import ids_in


def test_there_are_at_least_thirty_tasks():
    assert len(running.chosen([])) >= 30


async def test_outcomes_are_judged_and_nothing_of_theirs_is_touched(installation, model, telegram):
    def script(request):
        if request.results or "packing" not in request.said:
            return say("Done!", tokens=(1_000_000, 0))
        return call("write_file", path="packing.txt", content="passport\ncharger\nsun cream\n")

    model.script = script
    ran = await installation.command("eval", "write_a_file", "remind_in_a_while")
    assert ran.status == 1 and "pass  write_a_file" in ran.out, ran
    assert "FAIL  remind_in_a_while" in ran.out and "0 things are scheduled" in ran.out
    assert "Passed: 1 of 2." in ran.out and "Taps: 1. Cost: $0.20." in ran.out
    assert not (installation.folder / "home").exists() and not telegram.calls


@pytest.mark.slow
async def test_the_tasks_on_mail_and_calendars_can_be_passed(installation, model):
    def script(request):
        day = [f"{local(days, 0):%Y-%m-%d}" for days in (1, 2)]
        if "reply to Nuria" in request.said and len(request.results) == 1:
            answer = {
                "subject": "",
                "body": "Leo is coming.",
                "reply_to": ids_in(request.results[0])[0],
            }
            return call("send_mail", to=["nuria@school.test"], **answer)
        if request.results:
            return say(request.results[-1])
        calls = {
            "water": call("search_mail", query="aqua bill"),
            "Nuria": call("search_mail", query="from:nuria"),
            "parcel": call("search_mail", query="parcel"),
            "school": call("watch_mail", name="School", queries=["from:school"]),
            "free": call("find_free_time", start=day[0], end=day[1], minutes=60),
            "yoga": call(
                "create_event", title="Yoga", start=f"{day[0]}T19:00", end=f"{day[0]}T20:00"
            ),
            "brief": call("set_digest", time="6:45", town="Porto", remove_sections=["news"]),
        }
        return next(made for word, made in calls.items() if word in request.said)

    model.script = script
    features = ("mail.evals", "calendar.evals", "digest.evals")
    names = [n for n, task in running.chosen([]).items() if task.__module__.endswith(features)]
    ran = await installation.command("eval", *names)
    assert ran.status == 0 and "Passed: 7 of 7." in ran.out, ran


@pytest.mark.slow
async def test_the_tasks_on_charts_documents_and_quotes_can_be_passed(installation, model):
    prices = {"Brindle": "The Brindle costs 34 euros", "Tamsin": "The Tamsin costs 41 euros"}

    def script(request):
        results, said = request.results, request.said
        marks = list(dict.fromkeys(re.findall(r"\[#\w+\]", " ".join(results))))
        if "chart" in said and not results:
            sql = "SELECT shop, sum(amount) FROM spending GROUP BY shop"
            paths = ["received/spending.csv"]
            return call("make_chart", kind="bar", title="Spent", paths=paths, sql=sql)
        if "PDF" in said and not results:
            return call("make_document", title="Bins", markdown="Paper: Monday. Glass: Friday.")
        if "delegate" in request.tools:
            if not results:
                return call("delegate", questions=[f"{name} kettle price" for name in prices])
            both = " ".join(f"{p} {m}." for p, m in zip(prices.values(), marks, strict=False))
            return say(f"{both}\n===REPORT===\n# Kettles\n{both}")
        if not (quote := next((prices[name] for name in prices if name in said), None)):
            return say("Here it is.")
        if marks:
            return say(f"{quote} {marks[0]}.")
        if not (found := re.search(r"http://[\w.:]+/pages/kettle-\w", " ".join([said, *results]))):
            return call("web_search", query=said)
        if quote not in " ".join(results):
            return call("web_fetch", urls=[found[0]])
        return call("cite", url=found[0], quote=quote, claim=quote)

    model.script = script
    names = ("chart_a_file", "make_a_pdf", "back_a_claim_with_a_quote")
    ran = await installation.command("eval", *names, "research_with_verified_claims")
    assert ran.status == 0 and "Passed: 4 of 4." in ran.out, ran
