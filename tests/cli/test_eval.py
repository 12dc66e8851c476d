from recado_cli.evals import running
from tests.standins.model import call, say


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
