"""A number as its cell's format shows it: with its currency, its percent sign or its zeros."""

import functools
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
    r"|(?P<digits>(?i:General)|[#0?.,]*[#0?][#0?.,]*(?:[eE][+-]0+)?)|(?P<sign>.)"
)
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


@dataclass(frozen=True)
class _Pattern:
    before: str = ""
    digits: str = ""
    after: str = ""
    is_percent: bool = False


@functools.lru_cache(1000)
def _pattern(code: str) -> _Pattern:
    """Read how a format writes positive numbers. One that is not understood adds nothing."""
    parts, numbers, is_percent = [""], [], False
    for token in _TOKEN.finditer(code):
        if token["sign"] == ";":
            break
        if token["digits"]:
            numbers.append(token["digits"])
            parts.append("")
        elif token.lastgroup:
            parts[-1] += token[token.lastgroup]
            is_percent |= token["sign"] == "%"
    if len(numbers) != 1 or numbers[0].endswith(","):  # a fraction, say, or thousands as "k"
        return _Pattern()
    return _Pattern(parts[0].lstrip(), numbers[0], parts[1].rstrip(), is_percent)


def unit_of(code: str) -> str:
    pattern = _pattern(code)
    return f"{pattern.before.strip()}{pattern.after.strip()}".strip("+-()")


def shown(value: float, code: str) -> str:
    """Write a number in a format. What that would round away follows in brackets."""
    pattern = _pattern(code)
    exact = rounded = Decimal(f"{abs(value):.15g}") * (100 if pattern.is_percent else 1)
    figure = f"{exact.normalize():f}"
    if re.fullmatch(r"[#0?.,]+", pattern.digits):
        whole, _, fraction = pattern.digits.partition(".")
        rounded = exact.quantize(Decimal(1).scaleb(-len(fraction)), context=_ROUNDING)
        figure = f"{rounded:,f}" if "," in whole else f"{rounded:f}"
        figure = "0" * (whole.count("0") - len(figure.partition(".")[0])) + figure
    sign = "-" if value < 0 else ""
    text = f"{sign}{pattern.before}{figure}{pattern.after}"
    return text if rounded == exact else f"{text} (exactly {sign}{exact.normalize():f})"
