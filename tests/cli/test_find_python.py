"""What `make` checks before it installs anything."""

import platform
import runpy
import sys
from pathlib import Path

import pytest

SCRIPT = str(Path(__file__).parents[2] / "deploy/find_python.py")
LINUX = {"system": "Linux", "machine": "x86_64", "libc_ver": ("glibc", "2.36")}
MAC = {"system": "Darwin", "machine": "arm64", "mac_ver": ("15.1", (), "")}


@pytest.fixture
def find(monkeypatch, tmp_path):
    def find(**facts):
        for name, value in facts.items():
            monkeypatch.setattr(platform, name, lambda value=value: value)
        monkeypatch.setenv("PATH", str(tmp_path))
        runpy.run_path(SCRIPT, run_name="__main__")

    return find


@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        (LINUX | {"python_version": "3.10.12"}, "is CPython 3.10.12"),
        (LINUX | {"python_version": "3.15.0"}, "3.11 to 3.14"),
        (LINUX | {"machine": "armv7l"}, "64-bit"),
        (LINUX | {"libc_ver": ("", "")}, "another C library"),
        (LINUX | {"libc_ver": ("glibc", "2.9")}, "has glibc 2.9"),
        (MAC | {"machine": "x86_64"}, "Intel Mac"),
        (MAC | {"mac_ver": ("13.6", (), "")}, "macOS 14"),
        ({"system": "Windows"}, "WSL"),
    ],
)
def test_what_cannot_work_is_named(find, facts, reason):
    with pytest.raises(SystemExit, match=reason):
        find(**facts)


@pytest.mark.parametrize("facts", [LINUX, MAC])
def test_a_python_that_works_is_used(find, facts, capsys):
    find(**facts)
    assert capsys.readouterr().out == f"{sys.executable}\n"


def test_another_python_is_picked_in_place_of_one_that_is_too_new(find, tmp_path, capsys):
    (other := tmp_path / "python3.13").symlink_to(sys.executable)
    find(**LINUX, python_version="3.15.0")
    assert capsys.readouterr().out == f"{other}\n"
