"""An error carries its text's key and values, so a person reads it in their language."""

import copy
import errno
import json

import pytest

from recado_core.errors import BadSchedule, Problem, Unreadable
from recado_core.schedules.cron import parse_cron
from recado_core.text.catalogue import Phrase, label, text
from recado_core.text.markdown import literal


def failed():
    who, why = Phrase("cause_speaker"), Phrase("cause_no_answer")
    return Unreadable.of("cause_failed", cause=who, second_cause=why)


def test_an_error_is_english_for_the_model():
    assert str(failed()) == "the speaker failed (no answer)"


def test_nested_causes_cross_to_another_process():
    arrived = Unreadable.load(json.loads(json.dumps(failed().dump())))
    assert arrived.explain("es") == "la voz ha fallado (sin respuesta)"


def test_a_copy_keeps_its_key():
    assert copy.deepcopy(str(failed())).key == "cause_failed"


def test_a_value_stays_text():
    error = Problem.of("cause_site_answered", value="*{0}*")
    shown = text("file_not_sent", "de", name="x", reason=error)
    assert shown.endswith(literal("die Website antwortete mit *{0}*"))


def test_english_is_not_matched():
    shown = label("file_not_sent", "de", name="x", reason=Problem("it is damaged"))
    assert shown.endswith("it is damaged")


def test_the_systems_error_is_translated_without_its_path():
    full = OSError(errno.ENOSPC, "whatever the system says", "/secret/path")
    assert label("file_not_sent", "de", name="x", reason=full).endswith(
        label("cause_no_space", "de")
    )


@pytest.mark.parametrize(("line", "field"), [("0 8 * * 9", "Wochentag"), ("0 25 * * *", "Stunde")])
def test_a_cron_line_is_refused_by_its_field(line, field):
    with pytest.raises(BadSchedule) as refused:
        parse_cron(line)
    assert field in refused.value.explain("de")
