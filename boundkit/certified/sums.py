"""Ranges of sums with too many terms to add up."""

from collections.abc import Mapping

from flint import arb, fmpq

from boundkit.certified import balls
from boundkit.certified.intervals import Box, Interval, add, around, multiply
from boundkit.logic import calculus, props
from boundkit.logic.terms import Term

_BLOCKS = 150


def long_sum(term: Term, sides: Mapping[str, Interval], first: int, last: int) -> Interval:
    """By blocks of terms that grow geometrically. `sides` holds the free variables."""
    body, index = term.args[0], term.name
    is_smooth = props.all_of(*calculus.regularity(body, index, smooth=True))
    bend = None if is_smooth == props.FALSE else calculus.derivative(calculus.derivative(body, index), index)
    total, start = around(arb(0)), first
    growth = balls.exact((arb(last - first + 2).log() / _BLOCKS).expm1())
    while start <= last:
        count = min(last - start, int(((start - first) * growth).floor())) + 1
        block = Box({**sides, index: (around(arb(start))[0], around(arb(start + count - 1))[1])})
        if bend and count > 1 and block.shows(is_smooth):
            # Taylor's theorem about the middle, where the linear terms cancel.
            middle = Box({**sides, index: around(arb(start + fmpq(count - 1, 2)))})
            mean = add(middle.range(body), multiply(around(arb(fmpq(count**2 - 1, 24))), block.range(bend)))
        else:
            mean = block.range(body)
        total, start = add(total, multiply(around(arb(count)), mean)), start + count
    return total
