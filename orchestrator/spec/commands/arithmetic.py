"""The value of a shell's `$((…))`, where Python's arithmetic gives the same."""

import ast
import operator
from collections.abc import Callable

_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: lambda base, power: base ** min(power, 64),
    ast.LShift: lambda number, bits: number << min(bits, 64),
}
_LONGEST = 200


def value_of(expression: str) -> int | None:
    if len(expression) > _LONGEST:
        return None
    try:
        return _value(ast.parse(expression.strip(), mode="eval").body)
    except (SyntaxError, ValueError, ZeroDivisionError):
        return None


def _value(node: ast.expr) -> int:
    match node:
        case ast.Constant(int(number)):
            value = number
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            value = _OPERATORS[type(sign)](_value(left), _value(right))
        case _:
            raise ValueError
    # A shell rounds a negative quotient the other way, and wraps around.
    if not 0 <= value < 2**63:
        raise ValueError
    return value
