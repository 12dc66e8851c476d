"""Arithmetic in decimal. The expression is parsed and never run, and no number can grow for long."""

import ast
import decimal
import math
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from recado_tools.tool import ToolError

_CONTEXT = decimal.Context(prec=100, Emax=9999, Emin=-9999, rounding=decimal.ROUND_HALF_UP)
_SHOWN_DIGITS = 20
_SPELLINGS = str.maketrans(
    {"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "π": "pi", "\n": " "}
)


def _floor_divide(a: Decimal, b: Decimal) -> Decimal:
    return (a / b).to_integral_value(decimal.ROUND_FLOOR)


def _factorial(n: Decimal) -> int:
    if n != n.to_integral_value() or not 0 <= n <= 1000:
        raise ToolError("factorial takes a whole number from 0 to 1000.")
    return math.factorial(int(n))


def _of_floats(function: Callable[[float], float]) -> Callable[[Decimal], str]:
    return lambda x: f"{round(function(float(x)), 15):.15g}"


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: _floor_divide,
    ast.Mod: lambda a, b: a - b * _floor_divide(a, b),
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_CONSTANTS = {"pi": Decimal("3.14159265358979323846264338327950288"), "e": _CONTEXT.exp(1)}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "round": lambda x, places=0: x.quantize(Decimal(1).scaleb(-places)),
    "floor": math.floor,
    "ceil": math.ceil,
    "min": min,
    "max": max,
    "sqrt": Decimal.sqrt,
    "exp": Decimal.exp,
    "ln": Decimal.ln,
    "log": lambda x, base=None: x.ln() if base is None else x.ln() / base.ln(),
    "log10": Decimal.log10,
    "log2": lambda x: x.ln() / Decimal(2).ln(),
    "factorial": _factorial,
    **{
        name: _of_floats(getattr(math, name))
        for name in ("sin", "cos", "tan", "asin", "acos", "atan", "radians", "degrees")
    },
}
_HELP = (
    "write numbers with a decimal point and no thousands separators, and 15% as 0.15. "
    f"There are + - * / // % ** and pi, e, {', '.join(_FUNCTIONS)}."
)


def evaluate(expression: str) -> str:
    source = expression.translate(_SPELLINGS).strip()
    try:
        with decimal.localcontext(_CONTEXT):
            result = _value(ast.parse(source, mode="eval").body, source)
    except ZeroDivisionError:
        raise ToolError("that divides by zero.") from None
    except (decimal.Overflow, OverflowError):
        raise ToolError("the result is too large.") from None
    except (ArithmeticError, ValueError):
        raise ToolError("the result is not defined.") from None
    except (SyntaxError, TypeError, RecursionError, MemoryError):
        raise ToolError(f"that is not arithmetic: {_HELP}") from None
    exact = result == result.to_integral_value() and result.adjusted() < _CONTEXT.prec
    shown = result.normalize(decimal.Context(prec=_CONTEXT.prec if exact else _SHOWN_DIGITS))
    return f"{shown:f}" if exact or abs(shown.adjusted()) < _SHOWN_DIGITS else f"{shown:e}"


def _value(node: ast.expr, source: str) -> Decimal:
    match node:
        case ast.Constant(value=int() as whole) if not isinstance(whole, bool):
            result: Any = whole
        case ast.Constant(value=float()):
            result = ast.get_source_segment(source, node)  # as written: 0.1 is no float
        case ast.Name(id=name) if name in _CONSTANTS:
            result = _CONSTANTS[name]
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            result = _OPERATORS[type(op)](_value(operand, source))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            result = _OPERATORS[type(op)](_value(left, source), _value(right, source))
        case ast.Call(func=ast.Name(id=name), args=given, keywords=[]) if name in _FUNCTIONS:
            result = _FUNCTIONS[name](*(_value(one, source) for one in given))
        case _:
            raise SyntaxError
    if not (number := +Decimal(result)).is_finite():
        raise ValueError
    return number
