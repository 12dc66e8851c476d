"""The set-up, typed into a real pseudo-terminal. Every address that it knows is a stand-in's."""

import stat

import pytest

from recado_core.settings.envfile import read_env_file
from tests.standins.model import API_KEY, call, fail, say
from tests.standins.ollama import Ollama
from tests.standins.providers import Providers
from tests.standins.telegram import TOKEN
from tests.standins.web import TINYFISH_KEY, TinyFish
from tests.support.terminal import Terminal
from tests.support.waiting import until


@pytest.fixture
def more_settings():
    chosen = ("model", "model_api_base", "model_api_key", "model_price", "telegram_token")
    return dict.fromkeys((*chosen, "owners", "timezone"))


@pytest.fixture
async def ollama():
    async with Ollama() as server:
        yield server


@pytest.fixture
async def providers():
    async with Providers() as server:
        yield server


@pytest.fixture
async def start(installation, ollama, model):
    async with TinyFish() as tinyfish:
        installation.values["tinyfish_search_url"] = tinyfish.url
        env = {"OLLAMA_API_BASE": ollama.url, "OPENROUTER_API_BASE": f"{model.url}/v1"}
        yield lambda command: Terminal(installation, env | {"TERM": "dumb"}, command)


@pytest.fixture
def env_file(tmp_path):
    return tmp_path / "home" / ".env"


@pytest.mark.slow
async def test_from_nothing_to_an_answer_despite_mistakes_and_ctrl_c(
    start, env_file, telegram, model, ada, bea, eve
):
    terminal = start("run")
    await terminal.answers(("Which provider", "9"), ("Which provider", ""), ("Model", "a/b"))
    await terminal.answers(("Key", "sk-a-wrong-key"))
    await terminal.sees("refused that key")
    await terminal.answers(("Key", f' "{API_KEY}" '), ("Price", "cheap"), ("Price", "$1, 4"))
    await terminal.answers(("Your city", "Madird"))
    await terminal.sees("Europe/Madrid")
    await terminal.answers(("Your city", "bilbao"), ("Where", "1"), ("Bot token", "nonsense"))
    await terminal.sees("not a bot token")
    await terminal.answers(("Bot token", "1:wrong"))
    await terminal.sees("Telegram refused that token")
    await terminal.answers(("Bot token", TOKEN))
    first_code = await terminal.code()
    ada.says("an early question")
    bea.says("a member's question")
    eve.says("AAAAAAAA")
    await until(lambda: not telegram.pending)  # Telegram has now forgotten them
    terminal.child.sendintr()
    assert await terminal.status() == 130
    assert "RECADO_OWNERS" not in read_env_file(env_file)
    for secret in (API_KEY, TOKEN, "sk-a-wrong-key"):
        assert secret not in terminal.screen.getvalue()

    terminal = start("run")
    code = await terminal.code()
    eve.says(first_code)
    telegram.say(eve.user, code, chat=-100)
    seen_by_others, code = code, await terminal.code()
    eve.says(seen_by_others)
    ada.says(f"/start {code.lower()}")
    eve.says(code)
    await terminal.answers(("At what time", "breakfast"))
    await terminal.sees("7:30am")
    await terminal.answers(("At what time", "6.45"))
    await terminal.sees("Recado is set up")
    await ada.sees("You said: an early question")
    await bea.sees("You said: a member's question")
    await eve.sees("")
    await ada.asks("hello", "You said: hello")
    terminal.child.sendintr()
    assert await terminal.status() == 0
    assert read_env_file(env_file) == {
        "RECADO_MODEL": "openrouter/a/b",
        "OPENROUTER_API_KEY": API_KEY,
        "RECADO_MODEL_PRICE": "1,4",
        "RECADO_TIMEZONE": "Europe/Madrid",
        "RECADO_TELEGRAM_TOKEN": TOKEN,
        "RECADO_OWNERS": ada.account,
        "RECADO_OWNER_DIGEST": "06:45",
    }
    assert stat.S_IMODE(env_file.stat().st_mode) == 0o600
    assert not any(code in request.text().upper() for request in model.requests)


async def test_ollama_is_offered_first_and_is_free(start, ollama, tmp_path):
    ollama.models = {"embed:latest": ["embedding"], "qwen3:8b": ["completion", "tools"]}
    (tmp_path / "deploy/recado_cli").mkdir(parents=True)  # as in a clone
    terminal = start("init")
    await terminal.answers(("Which provider", ""), ("Which model", ""), ("Your city", "UTC"))
    await terminal.sees(r"(\d)\. Not now")
    await terminal.answers(("Where", terminal.child.match[1]))
    assert await terminal.status() == 0
    assert read_env_file(tmp_path / ".env") == {
        "RECADO_MODEL": "ollama_chat/qwen3:8b",
        "RECADO_MODEL_API_BASE": ollama.url,
        "RECADO_MODEL_PRICE": "0,0",
        "RECADO_TIMEZONE": "UTC",
    }


@pytest.mark.parametrize(
    ("provider", "answers", "listed", "chosen"),
    [
        (
            "openrouter",
            [("Which provider", "1"), ("Model", ""), ("Key", API_KEY)],
            ["a/b", *(f"anthropic/claude-sonnet-{v}" for v in ("4.5", "5.5", "5"))],
            "openrouter/anthropic/claude-sonnet-5.5",
        ),
        (
            "gemini",
            [("Which provider", "2"), ("Model", "3"), ("Key", API_KEY), ("Model", "")],
            ["gemini-embedding-001", "gemini-3.8-flash"],
            "gemini/gemini-3.8-flash",
        ),
    ],
)
async def test_a_model_comes_from_the_providers_list_and_must_use_a_tool(
    installation, ollama, providers, env_file, provider, answers, listed, chosen
):
    providers.listed = listed
    providers.will(say("I would rather not."), call("wait", seconds=1))
    base = {f"{provider.upper()}_API_BASE": providers.base(provider)}
    terminal = Terminal(installation, base | {"OLLAMA_API_BASE": ollama.url}, "init")
    await terminal.answers(*answers, ("anyway", "n"), *answers)
    await terminal.sees("Your city")
    assert "did not use the tool" in terminal.screen.getvalue()
    assert "sonnet-4.5" not in terminal.screen.getvalue()  # it is retired
    assert read_env_file(env_file) == {
        "RECADO_MODEL": chosen,
        f"{provider.upper()}_API_KEY": API_KEY,
    }
    assert "8192" in str(providers.last.body) and providers.refused == []


@pytest.mark.slow
async def test_running_it_again_changes_one_thing(start, model, tmp_path):
    async def change(what, *answers):
        terminal = start("init")
        number = (await terminal.sees(rf"(\d+)\. {what}"))[1]
        await terminal.answers(("change", number), *answers)
        assert await terminal.status() == 0
        return terminal.screen.getvalue()

    file = tmp_path / ".env"
    kept = f"# Mine\nOTHER='a b'\n\nRECADO_MODEL_API_BASE={model.url}/v1\n"
    kept += f"RECADO_MODEL_API_KEY={API_KEY}\n"
    before = f"{kept}RECADO_MODEL=openai/old\nRECADO_TIMEZONE=Mars"
    file.write_text(before, encoding="utf-8-sig", newline="\r\n")

    assert "“Mars” is not a time zone" in await change("Time zone", ("Your city", "new york"))
    model.will(fail(404), fail(402))
    same = [("Endpoint", ""), ("Key", "")]
    screen = await change(
        "Model",
        *[("Which provider", "2"), ("Model", "openai/typo"), *same],
        *[("Which provider", "2"), ("Model", "openai/new"), *same],
        *[("anyway", "y"), ("Price", "")],
    )
    assert "no such model" in screen and "out of credit" in screen
    keys = [("TinyFish key", "wrong"), ("TinyFish key", TINYFISH_KEY)]
    assert "401" in await change("Web search", ("Search with", "1"), *keys)
    assert file.read_text() == (
        f"{kept}RECADO_MODEL=openai/new\nRECADO_TIMEZONE=America/New_York\n"
        f"TINYFISH_API_KEY={TINYFISH_KEY}\n"
    )


async def test_no_code_is_shown_while_a_gateway_holds_the_bot(start, installation, store):
    installation.values |= {"model": "openai/standin", "telegram_token": TOKEN}
    await store.redis.set("lease:gateway:telegram", "a running gateway")
    terminal = start("init")
    await terminal.answers(("change", (await terminal.sees(r"(\d+)\. Owners"))[1]))
    await terminal.sees("Stop it, and try again")
    assert await terminal.status() == 1


@pytest.mark.slow
async def test_with_no_terminal_init_says_what_to_do_and_run_still_starts(installation, ada):
    ran = await installation.command("init")
    assert (ran.status, ".env.example" in ran.err) == (1, True)

    installation.values |= {"telegram_token": TOKEN, "owners": ada.account}
    await installation.start(wait=False)
    await ada.asks("hi", "RECADO_MODEL")
    assert "Run `recado init`, or set RECADO_MODEL" in installation.log
