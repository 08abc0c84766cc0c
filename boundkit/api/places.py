"""The values of the moving variable at which a comparison is tabulated."""

import math
from collections.abc import Sequence
from fractions import Fraction

from flint import arb

from boundkit.certified.point import Point
from boundkit.elaborate.lowering import Lowering
from boundkit.errors import BoundkitError
from boundkit.logic import terms
from boundkit.numeric.evaluate import constant
from boundkit.solver.solution import Solution

_ROWS, _LARGEST_EXPONENT = 12, 300


def place_of(value: object, name: str) -> Fraction:
    """An irrational number is rounded."""
    term = constant(value, name)
    number = arb(Point().value(term))
    if not (number.is_zero() or 10.0**-_LARGEST_EXPONENT <= abs(number) <= 10.0**_LARGEST_EXPONENT):
        raise BoundkitError(
            f"{name} must be 0, or from 1e-{_LARGEST_EXPONENT} to 1e{_LARGEST_EXPONENT}; got {value}."
        )
    return (
        Fraction(int(term.value.p), int(term.value.q))
        if term.op == "num"
        else Fraction(f"{float(number):.6g}")
    )


def _exponents_of_changes(solutions: Sequence[Solution]) -> list[float]:
    pieces = (piece for solution in solutions if solution.is_complete for piece in solution.answer.pieces)
    ends = (end for piece in pieces for end in (piece.low, piece.high) if end)
    logs = (Point().value(terms.log(Lowering().term(end))) for end in ends)
    return [float(size) / math.log(10) for size in logs if abs(size) < _LARGEST_EXPONENT] or [0]


def _range(
    solutions: Sequence[Solution], is_integer: bool, low: object, high: object
) -> tuple[Fraction, Fraction]:
    """An end that is not given is a power of ten beyond every change."""
    exponents, ten = _exponents_of_changes(solutions), Fraction(10)
    first = (
        ten ** (math.floor(min(exponents)) - (0 if is_integer else 2))
        if low is None
        else place_of(low, "low")
    )
    if high is None:
        margin = 2 if is_integer else 0
        last = ten ** (math.ceil(max(exponents)) + margin)
        if first > 0:
            last = max(last, ten ** (math.ceil(math.log10(first)) + 3 + margin))
    else:
        last = place_of(high, "high")
    if low is None and last > 0:
        first = min(first, ten ** (math.floor(math.log10(last)) - 3))
    if not first < last:
        raise BoundkitError(f"low must be below high; got {low} and {high}.")
    return first, last


def _by_decades(first: Fraction, last: Fraction) -> list[Fraction]:
    decades = range(math.floor(math.log10(first)), math.ceil(math.log10(last)) + 1)
    for leads in (range(1, 10), (1, 2, 5), (1, 3), (1,)):
        candidates = (lead * Fraction(10) ** decade for decade in decades for lead in leads)
        places = [place for place in candidates if first < place < last]
        if len(places) < _ROWS:
            break
    return places[:: len(places) // _ROWS + 1]


def _by_steps(first: Fraction, last: Fraction) -> list[Fraction]:
    least = (last - first) / _ROWS
    unit = Fraction(10) ** math.floor(math.log10(least))
    step = next(lead * unit for lead in (1, 2, 5, 10, 20) if lead * unit >= least)
    return [count * step for count in range(first // step + 1, math.ceil(last / step))]


def round_places(
    solutions: Sequence[Solution], is_integer: bool, low: object, high: object
) -> tuple[Fraction, ...]:
    """Round numbers, evenly spread in their logs or, from 0 or below, in themselves."""
    first, last = _range(solutions, is_integer, low, high)
    places = [first, *(_by_decades if first > 0 else _by_steps)(first, last), last]
    if is_integer:
        places = [Fraction(round(place)) for place in places if not 0 < place < 1]
    return tuple(dict.fromkeys(places))
