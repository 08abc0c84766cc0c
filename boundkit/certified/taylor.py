"""Ranges by Taylor's theorem, which stay tight where the parts of a term nearly cancel."""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import add, mul

from flint import arb, arb_series, ctx

from boundkit.certified import intervals
from boundkit.certified.intervals import REALS, Box, Interval
from boundkit.logic import terms
from boundkit.logic.terms import Term

ORDER = 10

_ENTIRE: Mapping[str, Callable[[arb_series], arb_series]] = {
    "exp": arb_series.exp,
    "erfc": arb_series.erfc,
    "atan": arb_series.atan,
    "sin": arb_series.sin,
    "cos": arb_series.cos,
}


class _NotSmoothError(Exception):
    pass


def _expansion(term: Term, x: str, place: arb) -> list[arb]:
    """Balls around the Taylor coefficients up to ORDER, at every x in `place`."""
    found: dict[Term, arb_series] = {}
    for part in terms.subterms([term]):
        if x not in part.variables:
            low, high = Box({}).range(part) if part.op != "num" else (arb(part.value),) * 2
            found[part] = arb_series([low.union(high)], prec=ORDER + 1)
        elif part.op == "var":
            found[part] = arb_series([place, 1], prec=ORDER + 1)
        else:
            found[part] = _operation(part, [found[arg] for arg in terms.children(part)])
        if not found[part][0].is_finite() or found[part].prec <= ORDER:
            raise _NotSmoothError
    return [found[term][degree] for degree in range(ORDER + 1)]


def _operation(term: Term, args: list[arb_series]) -> arb_series:
    match term.op, args:
        case "add" | "mul", _:
            return reduce(add if term.op == "add" else mul, args)
        case "pow", [base, _] if term.args[1].is_whole_number and abs(term.args[1].value) < 1000:
            return _whole_power(base, int(term.args[1].value))
        case "pow", [base, exponent] if base[0] > 0:
            return (exponent * base.log()).exp()
        case "log", [argument] if argument[0] > 0:
            return argument.log()
        case "logfact", [argument] if argument[0] > -1:
            return (argument + 1).lgamma()
        case "abs", [argument] if argument[0] > 0 or argument[0] < 0:
            return argument if argument[0] > 0 else -argument
        case op, [argument] if op in _ENTIRE:
            return _ENTIRE[op](argument)
    raise _NotSmoothError


def _whole_power(base: arb_series, count: int) -> arb_series:
    """By squaring, since Arb has no power of a series that starts with a ball around 0."""
    if count < 0:
        if not (base[0] > 0 or base[0] < 0):
            raise _NotSmoothError
        return _whole_power(1 / base, -count)
    if count == 1:
        return base
    half = _whole_power(base, count // 2)
    return half * half * base if count % 2 else half * half


def taylor_range(term: Term, x: str, side: Interval) -> Interval:
    """The polynomial about the middle of the side, with Lagrange's remainder. Call it within `precision`."""
    if not (side[0].is_finite() and side[1].is_finite()):
        return REALS
    centre = ((side[0] + side[1]) / 2).mid()
    previous, ctx.cap = ctx.cap, ORDER + 1
    try:
        anywhere = _expansion(term, x, side[0].union(side[1]).union(centre))
        central = _expansion(term, x, centre)
    except _NotSmoothError:
        return REALS
    finally:
        ctx.cap = previous
    radius = max((side[1] - centre).abs_upper(), (centre - side[0]).abs_upper())
    low, high = REALS
    polynomial = intervals.around(central[0])
    # The remainder of each order gives a range, and on a wide side a low order may give the best.
    for degree in range(1, ORDER + 1):
        reach = (radius**degree).upper()
        powers = (-reach if degree % 2 else arb(0), reach)
        bound = intervals.add(polynomial, intervals.multiply(intervals.around(anywhere[degree]), powers))
        low, high = max(low, bound[0]), min(high, bound[1])
        polynomial = intervals.add(polynomial, intervals.multiply(intervals.around(central[degree]), powers))
    return low, high
