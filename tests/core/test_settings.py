import os
from pathlib import Path

import pytest

from recado_core.errors import SetupError
from recado_core.settings import Settings, load_settings
from recado_core.text.zones import find_zone
from tests.support.settings_reference import PAGE, reference


@pytest.fixture(autouse=True)
def home(tmp_path, _own_environment):
    os.environ["RECADO_HOME"] = str(tmp_path / "home")
    (tmp_path / "home").mkdir()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "line",
    [
        "RECADO_MODEL=a/b",
        'export RECADO_MODEL="a/b"',
        "RECADO_MODEL = 'a/b' # ñ",
        "RECADO_MODEL=“a/b”",
    ],
)
def test_an_env_file_as_people_save_it(line, encoding):
    Path(".env").write_bytes(
        f"{line}\r\n\r\nRECADO_ALLOW=telegram:1, *,\r\nRECADO_OWNERS=".encode(encoding)
    )
    settings = load_settings()
    assert (settings.model, settings.allow, settings.owners) == ("a/b", ["telegram:1", "*"], [])


def test_the_environment_comes_first_then_here_then_the_home():
    os.environ["RECADO_MAX_STEPS"] = "1"
    Path(".env").write_text("RECADO_MAX_STEPS=2\nRECADO_WORKERS=2")
    Path("home/.env").write_text("RECADO_WORKERS=3\nOPENROUTER_API_KEY=k${x}")
    settings = load_settings()
    assert (settings.max_steps, settings.workers) == (1, 2)
    assert os.environ["OPENROUTER_API_KEY"] == "k${x}"


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("RECADO_OWNERS=1001", "telegram:1001"),
        ("RECADO_TIMEZONE=Europe/Madird", "Europe/Madrid"),
        ("RECADO_MODEL_PRICE=cheap", "0.1,0.4"),
        ("RECADO_TELEGRAM_TOKEN=hush", "@BotFather"),
        ("RECADO_TELEGRAM_API_URL=localhost", "http://"),
        ("RECADO_ALLOWED_DIRECTORIES=missing", "not a folder"),
        ("RECADO_APPROVE_WRITES=maybe", "true or false"),
        ("RECADO_MAX_STEPS=0", "greater than 0"),
    ],
)
def test_a_wrong_setting_gets_one_line_with_its_name_and_the_fix(line, fix):
    Path(".env").write_text(line)
    with pytest.raises(SetupError) as raised:
        load_settings()
    [message] = str(raised.value).splitlines()
    assert message.startswith(line.partition("=")[0])
    assert fix in message
    assert "hush" not in message


def test_a_broken_line_is_named():
    Path(".env").write_text('A=1\n\nRECADO_MODEL="a/b\n')
    with pytest.raises(SetupError, match="line 3"):
        load_settings()


def test_a_long_home_still_gets_a_short_socket(tmp_path):
    assert len(str(Settings(home=tmp_path / ("x" * 120)).run_dir / "redis.sock")) <= 100


@pytest.mark.parametrize(
    ("given", "zone"),
    [("são paulo", "America/Sao_Paulo"), ("GMT+8", "Etc/GMT-8"), ("utc", "UTC"), ("../x", None)],
)
def test_zones_as_people_type_them(given, zone):
    assert find_zone(given) == zone


def test_the_reference_page_is_current():
    assert PAGE.read_text() == reference(), "run `make docs`"
