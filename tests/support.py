"""Oracles and generators that share no arithmetic with the package."""

import json
import operator
from fractions import Fraction
from functools import reduce
from pathlib import Path

import mpmath

from boundkit.certified.point import Point
from boundkit.elaborate.display import term_tree
from boundkit.elaborate.lowering import Lowering
from boundkit.kernel.goal import Goal
from boundkit.logic.terms import num
from boundkit.syntax.reading import read, read_hypotheses

ROOT = Path(__file__).parents[1]
mp = mpmath.mp.clone()
mp.dps = 120
TIE = mp.mpf(10) ** -50


def cases(name):
    return [
        json.loads(line) for line in (ROOT / "tests" / "cases" / f"{name}.jsonl").read_text().splitlines()
    ]


class NoValue(Exception):
    """The formula is undefined here."""


class TooClose(Exception):
    """Floating point cannot tell."""


def real(value):
    return mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


def sign(value):
    if not isinstance(value, Fraction) and abs(value) < TIE:
        raise TooClose
    return (value > 0) - (value < 0)


def _need(condition):
    if not condition:
        raise NoValue


def _floor(value):
    if not isinstance(value, Fraction):
        sign(value - mp.nint(value))
    return Fraction(int(mp.floor(value)) if not isinstance(value, Fraction) else value.__floor__())


def _is_whole(value):
    return _floor(value) == value if isinstance(value, Fraction) else not sign(value - mp.nint(value))


def _power(base, exponent):
    if abs(exponent) > 200:
        raise TooClose
    if sign(base) == 0:
        _need(sign(exponent) >= 0)
        return Fraction(sign(exponent) == 0)
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        return base ** int(exponent)
    _need(base > 0 or _is_whole(exponent))
    return real(base) ** real(exponent)


def _log(value, base=None):
    _need(sign(value) > 0)
    return (
        mp.log(real(value))
        if base is None
        else _divide(_log(value), Fraction(0) if base == 1 else _log(base))
    )


def _factorial(value):
    _need(sign(value) >= 0)
    return mp.gamma(real(value) + 1)


def _binomial(top, bottom):
    _need(sign(top) >= 0 and sign(bottom) >= 0)
    _need(sign(_mixed(operator.sub, top, bottom)) >= 0 or (_is_whole(top) and _is_whole(bottom)))
    return mp.binomial(real(top), real(bottom))


def _mixed(operation, a, b):
    return operation(a, b) if type(a) is type(b) else operation(real(a), real(b))


def _divide(a, b):
    _need(sign(b))
    return _mixed(operator.truediv, a, b)


def _lambert(value, branch=0):
    _need(sign(real(value) + 1 / mp.e) > 0 and (branch == 0 or sign(value) < 0))
    return mp.lambertw(real(value), int(branch)).real


def _kl(p, q):
    _need(0 <= p <= 1 and 0 < q < 1)
    return sum(real(a) * mp.log(real(a) / real(b)) for a, b in ((p, q), (1 - p, 1 - q)) if a) + mp.zero


def _binomial_tail(n, k, p):
    _need(_is_whole(n) and _is_whole(k) and n >= 0 and k >= 0 and 0 <= p <= 1)
    return mp.fsum(
        mp.binomial(int(n), i) * real(p) ** i * (1 - real(p)) ** (int(n) - i)
        for i in range(int(min(n, k)) + 1)
    )


def _last_where(holds, is_defined):
    """The end of the part of [0, 1] where something holds, by bisection."""
    _need(is_defined)
    low, high = mp.zero, mp.one
    for _ in range(170):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


def _series(node, values):
    body, (index, first, last) = node.args[0], node.args[2].args
    first, last = oracle(first, values), oracle(last, values)
    _need(_is_whole(first) and _is_whole(last) and last + 1 >= first)
    parts = [oracle(body, values | {index.text: Fraction(i)}) for i in range(int(first), int(last) + 1)]
    operation, unit = (operator.add, 0) if node.text == "sum" else (operator.mul, 1)
    return reduce(lambda a, b: _mixed(operation, a, b), parts, Fraction(unit))


_FUNCTIONS = {
    "log": _log,
    "sqrt": lambda x: _power(x, Fraction(1, 2)),
    "abs": abs,
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "min": lambda *xs: min(xs, key=real),
    "max": lambda *xs: max(xs, key=real),
    "factorial": _factorial,
    "binomial": _binomial,
    "lambertw": _lambert,
    "kl": _kl,
    "kl_inverse": lambda p, level: _last_where(
        lambda q: q <= real(p) or _kl(p, q) <= real(level), 0 <= p <= 1 and level >= 0
    ),
    "binomial_tail": _binomial_tail,
    "binomial_inverse": lambda n, k, level: _last_where(
        lambda p: _binomial_tail(n, k, p) >= real(level), 0 < level <= 1
    ),
}
_ALLOWED = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


def oracle(node, values):
    """A formula's value or truth, with fractions where they suffice and mpmath elsewhere."""
    if node.kind == "bind" and node.text in ("sum", "product"):
        return _series(node, values)
    args = [oracle(arg, values) for arg in node.args]
    if any(abs(arg) > 1e25 for arg in args) and node.kind != "relation":
        raise TooClose
    match node.kind:
        case "number":
            return Fraction(node.text)
        case "name":
            return values[node.text]
        case "defined":
            return args[0]
        case "constant":
            return +getattr(mp, node.text)
        case "add" | "multiply":
            return reduce(
                lambda a, b: _mixed(operator.add if node.kind == "add" else operator.mul, a, b), args
            )
        case "negate":
            return -args[0]
        case "divide":
            return _divide(*args)
        case "power":
            return _power(*args)
        case "relation":
            return sign(_mixed(operator.sub, *args)) in _ALLOWED[node.text]
        case "integer":
            return _is_whole(args[0])
        case "and":
            return all(args)
    return _FUNCTIONS[node.text](*args) if node.text in _FUNCTIONS else getattr(mp, node.text)(real(args[0]))


def term_oracle(term, values):
    return real(oracle(term_tree(term), values))


def close(a, b):
    return abs(real(a) - real(b)) <= mp.mpf(10) ** -30 * (1 + abs(real(a)))


VALUES = [
    *map(Fraction, range(-2, 5)),
    *map(Fraction, ["1/2", "-1/2", "1/3", "-3/2", "5/2", "0.7", "0.01", "-7/3"]),
]
SMOOTH = ["exp", "log", "sqrt", "abs", "erfc", "atan", "sin", "cos"]
_UNARY = [*SMOOTH, "log", "sqrt", "floor", "ceil", "erf", "tanh", "cosh", "factorial"]


def random_formula(choices, depth, names="xy", functions=_UNARY):
    """Text that is often undefined somewhere, and often simplifies."""
    if depth == 0 or choices.random() < 0.1:
        return choices.choice([*names, *names, *names, "1", "2", "3", "(1/2)", "0", "(-1)", "e"])
    a, b = (
        random_formula(choices, choices.choice([depth - 1, max(0, depth - 2)]), names, functions)
        for _ in "ab"
    )
    exponent = choices.choice(["2", "3", "(-1)", "(-2)", "(1/2)", "(3/2)", "(-1/2)", "(1/3)", b])
    shapes = [
        f"({a} + {b})",
        f"({a} - {b})",
        f"({a}*{b})",
        f"({a}/{b})",
        f"({a})^{exponent}".replace(f"^{b}", f"^({b})"),
    ] * 2
    shapes += [f"{choices.choice(functions)}({a})"] * 5
    if functions is _UNARY:
        shapes += [f"{choices.choice(['min', 'max', 'binomial'])}({a}, {b})"]
    return choices.choice(shapes)


def random_values(choices, names="xy"):
    return {name: choices.choice(VALUES) for name in names}


def point_at(values):
    return Point({name: num(value.numerator, value.denominator) for name, value in values.items()})


def term(text):
    return Lowering().term(read(text))


def prop(text):
    return Lowering().statement(read(text))


def goal(claim, given=(), integers=""):
    from boundkit.logic.props import is_integer

    whole = [is_integer(term(name)) for name in integers.split()]
    return Goal.of([*map(Lowering().statement, read_hypotheses(given)), *whole], prop(claim))


def as_fractions(witness):
    return {
        name: Fraction(v.p, v.q) if v.is_Rational else mp.mpf(str(v.evalf(130)))
        for name, v in witness.items()
    }
