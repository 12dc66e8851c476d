"""The causes in error messages are raised in English, and read in the person's language."""

import ast
import errno
import os
import re
from pathlib import Path

import pytest
from cronsim.cronsim import FIELD_NAMES

from recado_core.schedules.cron import parse_cron
from recado_core.schedules.errors import BadSchedule
from recado_core.text.catalogue import cause, entries, label, languages, text
from recado_core.text.markdown import literal

ROOT = Path(__file__).parents[2]
CAUSES = {key: words for key, words in entries("en").items() if key.startswith("cause_")}
BLANK = re.compile(r"\{\w+\}")


def patterns_in_the_source():
    for folder in ("bot", "core", "features", "memory", "tools", "workers"):
        for file in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_text())):
                parts = node.values if isinstance(node, ast.JoinedStr) else [node]
                fixed = [
                    getattr(p, "value", None) if isinstance(p, ast.Constant) else None
                    for p in parts
                ]
                if sum(len(one) for one in fixed if isinstance(one, str)) > 7:
                    yield "".join(re.escape(one) if isinstance(one, str) else ".+" for one in fixed)


def test_every_entry_is_something_that_the_code_says():
    """Or rewording an error would silently end its translation."""
    said = re.compile("|".join({one for one in patterns_in_the_source() if len(one) < 150}))
    others = {*FIELD_NAMES, *map(os.strerror, errno.errorcode)}
    examples = {BLANK.sub("7: 7 7", words) for words in CAUSES.values()} - others
    assert [one for one in examples if not said.fullmatch(one)] == []


@pytest.mark.parametrize("language", languages())
def test_no_entry_hides_another(language):
    for key, english in CAUSES.items():
        blanks = dict.fromkeys(re.findall(r"\{(\w+)", english), "7")
        assert cause(english.format(**blanks), language) == label(key, language, **blanks)


def test_causes_nest_and_strangers_words_stay_text():
    assert cause("the speaker failed (no answer)", "es") == "la voz ha fallado (sin respuesta)"
    failing = "a/b is failing: its provider refused the key. c/d stands in"
    assert (
        cause(failing, "fr")
        == "a/b est en panne : son fournisseur a refusé la clé. c/d le remplace"
    )
    shown = text("file_not_sent", "de", name="x", reason="the site answered *{0}*")
    assert shown.endswith(literal("die Website antwortete mit *{0}*"))
    assert cause("Forbidden: bot was blocked", "ru") == "Forbidden: bot was blocked"
    with pytest.raises(BadSchedule) as refused:
        parse_cron("0 8 * * 9")
    assert "Wochentag" in refused.value.explain("de")
