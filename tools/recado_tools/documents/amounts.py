"""Numbers and amounts of money, as people and banks write them."""

import re
import unicodedata
from collections.abc import Iterable

from recado_tools.documents.excel.reading import Cell

_CODES = (
    "AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES "
    "KRW KZT MXN MYR NGN NOK NZD PHP PKR PLN RON RSD RUB SAR SEK SGD THB TWD UAH USD VND ZAR"
)
_WORDS = r"kr|Kr|zł|Kč|Ft|lei|лв|руб|р|грн|Rs|Rp|RM|TL|S?Fr|[Ee]uros?|reais"
UNIT = re.compile(
    r"(?:\b(?:US|R|MX|AU?|CA?|NZ|HK|SG?|NT))?[$¢-¥\u20a0-\u20c0฿%円元원]"
    rf"|(?<![^\W\d])(?:(?:{_CODES.replace(' ', '|')})(?![^\W\d]|-\d+$)|(?:{_WORDS})(?![^\W\d])\.?)"
    r"|^R(?= ?[\d ,]+[.,]\d\d$)"
)
# A debit or a credit: in English, as Soll and Haben, or as Af and Bij.
BOOKED = re.compile(
    r"(?i)(?:(?:(?P<out>DR|DB)|CR)\.? (?P<after>\d.*))"
    r"|(?P<before>.*\d) ?(?:(?P<debit>DR|DB|Af|(?<=[.,]\d\d)[DS]|(?<=[.,]\d\d )[DS])"
    r"|CR|Bij|(?<=[.,]\d\d)[CH]|(?<=[.,]\d\d )[CH])\.?"
)
_SIGNS = {0xFEE0 + code: code for code in range(0x21, 0x7F)} | str.maketrans("−–‒▲△٫٬", "-----.,")
_WORDS_ONLY = re.compile(r"[^\W\d]{6}|\D*$")
_ALREADY_BARE = re.compile(r"-?[1-9][0-9.,]*")
_WITHOUT_GROUPS = {
    ".": str.maketrans("", "", ", '’"),
    ",": str.maketrans(",", ".", ". '’"),
}
_NUMBER = {
    decimal: re.compile(
        rf"[+-]?(?:(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}})"
        rf"(?:[{decimal}]\d+)?|[{decimal}]\d+)(?:[eE][+-]?\d{{1,2}})?",
        re.ASCII,
    )
    for decimal, group in (".,", ",.")
}
_MOST_DIGITS = 15  # a longer number is an identifier, and a float would round it


def _bare(text: str) -> str:
    """Give an amount without its unit, and with its sign in front."""
    if _ALREADY_BARE.fullmatch(text):
        return text
    if not text.isascii():  # digits of other scripts, such as Arabic
        text = re.sub(
            r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text.translate(_SIGNS)
        )
    text = re.sub(r"\s+", " ", UNIT.sub("", text)).strip()
    text = re.sub(r"(?<=\d)([.,])--?$", r"\g<1>00", text)  # a round sum, as in 12,-
    if booked := BOOKED.fullmatch(text):
        sign = "-" if booked["out"] or booked["debit"] else ""
        text = sign + (booked["before"] or booked["after"]).removeprefix(sign)
    elif negative := re.fullmatch(r"\((.+)\)|(.+)-|- (.+)", text):
        text = "-" + negative[negative.lastindex or 0].strip()
    elif positive := re.fullmatch(r"(.+)\+|\+ (.+)", text):
        text = "+" + positive[positive.lastindex or 0].strip()
    return re.sub(r"^([+-]?)0+(?=\d+[.,]\d\d$)", r"\1", text)  # padded to a fixed width


def number(text: str, decimal: str) -> int | float | None:
    """Read a number, or give None for what only looks like one, such as the postcode 08001."""
    if _WORDS_ONLY.match(text):
        return None  # quickly, since most cells are such
    if not _NUMBER[decimal].fullmatch(bare := _bare(text)):
        return None
    plain = bare.translate(_WITHOUT_GROUPS[decimal])
    if not plain.lstrip("+-").isdecimal():
        return float(plain)
    is_phone = bare.startswith("+") and len(plain) > 9
    return None if is_phone or len(plain) > _MOST_DIGITS else int(plain)


def decimal_mark(cells: Iterable[Cell]) -> str | None:
    """Give the mark that more of these need, to be numbers at all."""
    texts = [_bare(c) for c in set(cells) if isinstance(c, str) and ("." in c or "," in c)]
    point, comma = (sum(bool(_NUMBER[mark].fullmatch(t)) for t in texts) for mark in ".,")
    return None if point == comma else "." if point > comma else ","
