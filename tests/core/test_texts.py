import re
import tomllib
from collections import Counter
from pathlib import Path
from string import Formatter

import pytest
from babel import Locale

import recado_core
from recado_core.installed import folders
from recado_core.text.catalogue import FALLBACK, entries, languages


def blanks(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def faults(language, texts):
    """The keys whose entries are missing, unknown, or unlike the fallback's."""
    wanted = entries(FALLBACK)
    fine = {key for key in {*wanted} & {*texts} if fits(language, texts[key], wanted[key])}
    return sorted({*wanted, *texts} - fine)


def fits(language, entry, original):
    if isinstance(entry, list) or isinstance(original, list):
        return type(entry) is type(original) and bool(entry) and all(entry)
    wanted = blanks(original["other"] if isinstance(original, dict) else original)
    if isinstance(entry, str):
        return isinstance(original, str) and blanks(entry) == wanted
    counts = Counter(map(Locale.parse(language).plural_form, (*range(1, 200), 1.5, 2.5)))
    counts["1"] = 1
    return {*counts} - {"1"} <= {*entry} <= {*counts} and all(
        # Only a form for a single number may leave it out: the Russian "one" is also 21.
        blanks(words) | ({"count"} if counts[form] <= 2 else set()) == wanted | {"count"}
        for form, words in entry.items()
    )


@pytest.mark.parametrize("language", languages())
def test_every_language_has_every_text_with_its_blanks_and_plural_forms(language):
    assert faults(language, entries(language)) == []


def test_that_check_finds_each_kind_of_fault():
    texts = dict(entries("ru"))
    del texts["approve"]
    texts["ask_delete"] = "{file}?"
    texts["research_votes"] = {"one": "{count}", "other": "{count}"}
    texts["research_read"] = texts["research_read"] | {"one": "1"}
    texts["forget_done"] = "{count}"
    assert faults("ru", texts) == [
        "approve", "ask_delete", "forget_done", "research_read", "research_votes"
    ]  # fmt: skip


@pytest.mark.parametrize("language", languages()[1:])
def test_a_translation_names_the_same_commands_and_settings(language):
    def named(entry):
        return set(re.findall(r"(?<![\w/:…}])/[a-z]+|RECADO_\w+|(?<=`)recado [a-z]+", str(entry)))

    own = entries(language)
    assert [
        key for key, entry in entries(FALLBACK).items() if named(entry) != named(own[key])
    ] == []


def test_no_two_files_word_the_same_key():
    roots = (Path(recado_core.__path__[0]), *folders())
    files = [file for root in roots for file in (root / "texts").rglob(f"{FALLBACK}.toml")]
    keys = Counter(key for file in files for key in tomllib.loads(file.read_text()))
    assert [key for key, count in keys.items() if count > 1] == []
