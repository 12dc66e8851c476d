"""Text as search terms. English and Spanish are stemmed; other languages match word for word."""

import functools
import re
import threading
import unicodedata
from datetime import UTC, datetime

import Stemmer

_ENGLISH = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by
    can could d did didn do does doesn doing don during each for from had has have having he her
    here hers him his how i if in into is isn it its just ll m me more most my no nor not of off on
    once only or other our out over re s she should so some such t than that the their them then
    there these they this those through to too until up us ve very was wasn we were what when where
    which while who whom whose why will with would you your yours""".split()  # noqa: SIM905
)
_SPANISH = frozenset(
    """a al algo como con cual cuales cuando cuanto de del desde donde e el ella ellas ellos en
    entre era eres es esa ese eso esta estaba estan este esto estoy fue ha han has hasta hay he la
    las le les lo los mas me mi mis muy ni no nos o para pero por porque que quien se ser si
    sin sobre soy su sus tambien te ti tu tus un una unas uno unos y ya yo""".split()  # noqa: SIM905
)
_MONTHS = """january enero, february febrero, march marzo, april abril, may mayo, june junio,
    july julio, august agosto, september septiembre, october octubre, november noviembre,
    december diciembre""".split(",")  # noqa: SIM905
# English forms that no stemmer brings back to their first.
_IRREGULAR = {
    form: forms[0]
    for line in """begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn, drink drank,
    drive drove driven, eat ate eaten, feel felt, find found, fly flew flown, forget forgot,
    get got gotten, give gave given, go went gone, grow grew grown, hear heard, hold held,
    keep kept, know knew known, lend lent, lose lost, make made, meet met, pay paid, ride rode,
    run ran, say said, see saw seen, sell sold, send sent, sing sang sung, sleep slept,
    speak spoke spoken, spend spent, swim swam, take took taken, teach taught, tell told,
    think thought, throw threw thrown, wear wore worn, win won, write wrote written""".split(",")  # noqa: SIM905
    for forms in [line.split()]
    for form in forms[1:]
}
_TELLS_WHEN = re.compile(
    r"\b(ago|last|next|recently|tomorrow|tonight|\w+day|week(end)?|month|years?"
    r"|ayer|anoche|hoy|mañana|semana|finde|mes|años?|pasad[oa]|próxim[oa])\b",
    re.IGNORECASE,
)

_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese
_WORD = re.compile(f"([{_UNSPACED}]+)|((?:[^\\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])+)")
_stemmers = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("spanish", 0)
_one_at_a_time = threading.Lock()


def words(text: str) -> list[str]:
    """Without case or accents. A script that has no spaces gives pairs of characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    found = []
    for run, word in _WORD.findall(text.casefold()):
        found += [run[n : n + 2] for n in range(max(len(run) - 1, 1))] if run else [word]
    return found


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in _ENGLISH and word not in _SPANISH]


@functools.lru_cache(20_000)
def stems(word: str) -> tuple[str, str]:
    """As an English word, and as a Spanish one. The mark keeps the two kinds apart."""
    with _one_at_a_time:
        return _stemmers[0].stemWord(_IRREGULAR.get(word, word)), "~" + _stemmers[1].stemWord(word)


def terms(text: str) -> tuple[list[str], int]:
    """What to index a text under, and its length in words. Its language picks the stems."""
    found = words(text)
    lean = sum((word in _SPANISH) - (word in _ENGLISH) for word in found)
    sides = (0,) if lean < 0 else (1,) if lean > 0 else (0, 1)
    content = [word for word in found if word not in _ENGLISH and word not in _SPANISH]
    return [stems(word)[side] for word in content for side in sides], len(content)


def date_terms(at: float) -> list[str]:
    day = datetime.fromtimestamp(at, UTC)
    return [stems(word)[0] for word in f"{day.day} {_MONTHS[day.month - 1]} {day.year}".split()]


def tells_when(text: str) -> bool:
    return _TELLS_WHEN.search(text, 0, 500) is not None


def names(text: str) -> frozenset[str]:
    """The capitalised words: mostly people, places and things."""
    capitalised = (word for word in re.findall(r"\w{2,}", text) if word[0].isupper())
    return frozenset(content_words(" ".join(capitalised)))
