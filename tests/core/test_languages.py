"""Each language's dates, plurals and typed words, and that none spoils another's."""

from datetime import UTC, date, datetime, time

import pytest

from recado_core.schedules import times, wording
from recado_core.text.catalogue import label, means
from recado_core.text.spotting import written_in
from recado_features.preferences.changing import language_named
from recado_features.research.citing import figures
from recado_memory import words

A_MONDAY = datetime(2030, 3, 4, 6, tzinfo=UTC)


@pytest.mark.parametrize(
    ("language", "yes", "no", "day", "intervals"),
    [
        ("en", "Yes", "no", "Fri 8 Mar", "every hour|every 2 hours|every 5 hours|every 21 hours"),
        ("es", "sí", "No", "el vie 8 mar", "cada hora|cada 2 horas|cada 5 horas|cada 21 horas"),
        ("de", "Ja", "nein", "Fr., 8. März", "jede Stunde|alle 2 Stunden|alle 5 Stunden|alle 21 Stunden"),
        ("fr", "oui", "Non", "ven. 8 mars",
         "toutes les heures|toutes les 2 heures|toutes les 5 heures|toutes les 21 heures"),
        ("pt", "Sim", "nao", "sex., 8 de mar.", "a cada hora|a cada 2 horas|a cada 5 horas|a cada 21 horas"),
        ("ru", "Да", "НЕТ", "пт, 8 марта", "каждый час|каждые 2 часа|каждые 5 часов|раз в 21 час"),
    ],
)  # fmt: skip
def test_yes_no_dates_and_plurals(language, yes, no, day, intervals):
    for agrees, refuses in (("approve", "deny"), ("yes", "no")):
        assert (means(agrees, yes), means(refuses, yes)) == (True, False)
        assert (means(agrees, no), means(refuses, no)) == (False, True)
    assert wording.day(date(2030, 3, 8), A_MONDAY.date(), language) == day
    assert "|".join(wording.interval(n * 3600, language) for n in (1, 2, 5, 21)) == intervals
    assert wording.rhythm("0 8 1 1,7 *", language) != label("rhythm_other", language)


def test_a_rhythm_reads_as_one_would_say_it():
    assert wording.rhythm("0 18 * * 0", "ru") == "по воскресеньям в 18:00"
    assert wording.rhythm("0 10 1 * *", "de") == "am 1. des Monats um 10:00"


@pytest.mark.parametrize(
    ("workdays", "two_days", "tomorrow", "friday"),
    [
        ("weekdays", "mon and wed", "tomorrow at 7pm", "friday 19:00"),
        ("de lunes a viernes", "lunes y miércoles", "mañana a las 19", "viernes 19h"),
        ("Mo-Fr", "montags und mittwochs", "morgen um 19 Uhr", "Freitag 19 Uhr"),
        ("du lundi au vendredi", "le lundi et le mercredi", "demain à 19h", "vendredi 19 heures"),
        ("de segunda-feira a sexta-feira", "seg, qua", "amanhã às 19h", "sexta-feira às 19"),
        ("с понедельника по пятницу", "по понедельникам и средам", "завтра в 19", "пт 19:00"),
    ],
)
def test_typed_days_and_times(workdays, two_days, tomorrow, friday):
    assert (times.parse_days(workdays), times.parse_days(two_days)) == ("1,2,3,4,5", "1,3")
    for given, day in ((tomorrow, 5), (friday, 8)):
        expected = datetime.combine(date(2030, 3, day), time(19), UTC)
        assert times.parse_moment(given, A_MONDAY) == expected


@pytest.mark.parametrize(
    ("language", "messages"),
    [
        ("en", ["remind me to call the bank", "did the war start in May?",
                "add pain au chocolat to the list"]),
        ("es", ["recuérdame llamar al banco mañana", "añade leche a la lista de la compra"]),
        ("de", ["Setz Milch auf die Einkaufsliste", "Wie wird das Wetter morgen?"]),
        ("fr", ["ajoute du lait à la liste", "Quel temps fera-t-il demain ?"]),
        ("pt", ["me lembre de ligar para o banco amanhã", "coloque leite na lista de compras"]),
        ("ru", ["добавь молоко в список", "какая завтра погода?"]),
        (None, [
            "ok", "ja", "merci beaucoup", "Jürgen Müller Köln", "la la land", "https://de.example/und/der/die",
            "translate: Ich habe das nicht gewusst", "“je ne sais pas” means?",
            "ricordami di comprare il latte per la cena di domani", "нагадай мені завтра купити хліб",
            "Das ist ein langer Artikel. " * 30,
        ]),
    ],
)  # fmt: skip
def test_the_language_of_a_message(language, messages):
    assert {one: written_in(one) for one in messages} == dict.fromkeys(messages, language)


def test_a_language_is_named_in_any_of_them():
    names = ("Deutsch", "русский", "Francais", "pt-BR", "немецкий", "anglais", "Spanisch", "xx")
    assert list(map(language_named, names)) == ["de", "ru", "fr", "pt", "de", "en", "es", None]


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("we bought the tickets", "buy"),
        ("compré las entradas", "entrada"),
        ("ich habe die Häuser gesehen", "Haus"),
        ("les chaussures que j'ai achetées", "acheter"),
        ("as reuniões da escola", "reunião"),
        ("у меня новый велосипед", "новая"),
        ("позвонить врачу", "врач"),
    ],
)
def test_recall_finds_another_form_of_a_word(said, asked):
    assert {*words.terms(said)[0]} & {*words.stems(*words.words(asked))}


def test_a_word_of_one_language_does_not_hijack_another():
    english = "die war gift hat tag pain car son chat man bin den pour comment plus mit"
    for text in (english, f"the {english}"):
        assert words.content_words(text) == english.split()
    assert words.content_words("Die Katze ist bei der Nachbarin") == ["katze", "nachbarin"]
    assert {*figures.of("3 out of 5 set a fee of one cent")} == {"3", "5"}
    assert {*figures.of("das ist eine Billion")} == {*figures.of("that is a trillion")}


@pytest.mark.parametrize(
    "message",
    [
        "add crème fraîche, pâté, purée",
        "add pain au chocolat, crème de marrons",
        "grab crème brûlée, gruyère, café au lait",
        "buy jalapeños, piña, jamón de bellota",
        "play Die Zauberflöte für Kinder",
        "need açaí, pão de queijo, maçã",
    ],
)
def test_borrowed_words_are_not_their_language(message):
    assert written_in(message) in ("en", None)
