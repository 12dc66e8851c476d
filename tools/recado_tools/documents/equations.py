"""Office's equations, as one line of text."""

import re
from typing import Any

from recado_tools.documents import notation
from recado_tools.documents.packages import attribute, tag

_ONE_TERM = re.compile(r"\d+(?:[.,]\d+)?|[^\W\d]|\([^()]*\)")


def written(element: Any) -> str:
    """Write an equation, or a part of one. An unknown construct keeps its parts apart."""

    def part(name: str) -> str:
        return " ".join(map(written, element.iterfind(f"{{*}}{name}")))

    def sign(name: str, otherwise: str) -> str:
        return attribute(element.find(f"{{*}}{tag(element)}Pr/{{*}}{name}"), "val", otherwise)

    def scripts() -> str:
        power = part("sup")
        is_letter = power.isalpha() and power != "n"  # `raised` would take some for an ornament
        return notation.lowered(part("sub")) + (
            f"^({power})" if is_letter else notation.raised(power)
        )

    match name := tag(element):
        case "t":
            return str(element.text or "")
        case "f" if sign("type", "") == "noBar":
            return f"{part('num')} choose {part('den')}"
        case "f":
            return f"{_term(part('num'))}/{_term(part('den'))}"
        case "sSup" | "sSub" | "sSubSup":
            return _term(part("e")) + scripts()
        case "sPre":
            return scripts() + _term(part("e"))
        case "rad":
            return f"{notation.raised(part('deg'))}√({part('e')})"
        case "d":
            inner = sign("sepChr", "|").join(map(written, element.iterfind("{*}e")))
            return f"{sign('begChr', '(')}{inner}{sign('endChr', ')')}"
        case "nary":
            return f"{sign('chr', '∫')}{scripts()} {part('e')}"
        case "func":
            return f"{part('fName')} {_term(part('e'))}"
        case "limLow" | "limUpp":
            return f"{part('e')}{'_' if name == 'limLow' else '^'}({part('lim')})"
        case "acc" | "bar":
            return _term(part("e")) + sign("chr", "\u0302" if name == "acc" else "\u0305")
        case "m" | "eqArr" | "oMathPara":
            rows = "; ".join(filter(None, map(written, element)))
            return f"[{rows}]" if name == "m" else rows
        case "mr":
            return ", ".join(map(written, element))
    return "" if name == "del" else _in_a_row(element)


def _in_a_row(element: Any) -> str:
    text, last = "", ""
    for child in element:
        if part := written(child):
            # 1 and 3/4 must not become 13/4.
            is_apart = "f" in (last, tag(child)) and text[-1:].isalnum() and part[0].isalnum()
            text, last = f"{text} {part}" if is_apart else text + part, tag(child)
    return text


def _term(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) or not text else f"({text})"
