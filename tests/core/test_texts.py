import tomllib
from collections import Counter
from pathlib import Path
from string import Formatter

import pytest

import recado_core
from recado_core.feature import folders
from recado_core.text.catalogue import FALLBACK, entries, label, languages


def blanks(entry):
    if isinstance(entry, list):
        return "words"
    forms = entry.values() if isinstance(entry, dict) else [entry]
    return {name for form in forms for _, name, _, _ in Formatter().parse(form) if name}


@pytest.mark.parametrize("language", languages()[1:])
def test_every_language_has_every_text_with_the_same_blanks(language):
    wanted = {key: blanks(entry) for key, entry in entries(FALLBACK).items()}
    assert {key: blanks(entry) for key, entry in entries(language).items()} == wanted


def test_no_two_files_word_the_same_key():
    roots = (Path(recado_core.__path__[0]), *folders())
    files = [file for root in roots for file in (root / "texts").rglob(f"{FALLBACK}.toml")]
    keys = Counter(key for file in files for key in tomllib.loads(file.read_text()))
    assert [key for key, count in keys.items() if count > 1] == []


def test_a_count_chooses_the_plural():
    assert "1 thing is" in label("forget_done", "en", count=1)
    assert "2 things are" in label("forget_done", "en", count=2)
