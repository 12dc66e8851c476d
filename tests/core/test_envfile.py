from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from recado_core.settings import load_settings, unknown_names
from recado_core.settings.envfile import read_env_file, update_env_file


@given(value=st.text("ab'\"\\#$= ñ{}n").map(str.strip))
def test_any_value_reads_back_and_its_neighbours_stay(tmp_path, value):
    file = tmp_path / ".env"
    file.write_text("A='1'\nexport B=old\nGONE=x\nB=older\nC='3'")
    update_env_file(file, {"B": value, "GONE": None, "D": "4 4"})
    assert read_env_file(file) == {"A": "1", "B": value, "C": "3", "D": "4 4"}


def test_a_linked_file_stays_linked(tmp_path):
    (link := tmp_path / ".env").symlink_to(tmp_path / "real")
    update_env_file(link, {"A": "1"})
    assert (tmp_path / "real").read_text() == "A=1\n"


def test_the_example_loads_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setenv("RECADO_HOME", str(tmp_path))
    (tmp_path / ".env").write_text((Path(__file__).parents[2] / ".env.example").read_text())
    assert load_settings().model
    assert unknown_names(read_env_file(tmp_path / ".env")) == []
