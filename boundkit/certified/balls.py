"""Each operation on exact rationals and Arb balls. A ball that is not finite means: no information."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from math import comb, prod
from typing import TypeAlias

from flint import arb, ctx, fmpq

Value: TypeAlias = fmpq | arb

NO_VALUE = arb.nan()
_MAX_GAMMA_BITS = 1024
_MAX_RATIONAL_BITS = 20_000
_NEAR_ONE = fmpq(3, 4), fmpq(5, 4)
_POWERS_OF_ZERO: Mapping[int | None, fmpq] = {1: fmpq(0), 0: fmpq(1)}  # By the sign of the exponent.
_precision_lock = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Arb's precision is shared by all threads, so they take turns."""
    with _precision_lock:
        previous, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = previous


def is_known(value: Value) -> bool:
    return type(value) is fmpq or bool(value.is_finite())


def sign(value: Value) -> int | None:
    """None if the ball does not settle it."""
    if value > 0:
        return 1
    if value < 0:
        return -1
    return 0 if value == 0 else None  # Not is_zero(), which is False for the rational 0.


def exact(ball: arb) -> fmpq:
    """The midpoint of a finite ball of moderate size."""
    mantissa, exponent = ball.mid().man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def is_whole(value: Value) -> bool:
    return type(value) is fmpq and value.q == 1


def _power(base: Value, exponent: Value) -> Value:
    if type(base) is fmpq and not base:
        return _POWERS_OF_ZERO.get(sign(exponent), NO_VALUE)
    if is_whole(exponent):
        count = int(exponent)
        if type(base) is fmpq and base.height_bits() * abs(count) <= _MAX_RATIONAL_BITS:
            return base**count
        if count > 0 and sign(base) is None:
            # Arb has no power of a ball around 0.
            return arb(0, (base.abs_upper() ** exponent.p).upper())
        return arb(base) ** exponent.p
    if not base > 0:
        return NO_VALUE
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q <= 64:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return _power(root, fmpq(exponent.p))
    return arb(base) ** arb(exponent)


def _floor(value: Value) -> Value:
    if type(value) is fmpq:
        return fmpq(value.floor())
    result = value.floor()
    is_small = abs(result) < arb(2) ** _MAX_RATIONAL_BITS
    return fmpq(result.unique_fmpz()) if is_small and result.is_exact() else result


def _maximum(first: Value, second: Value) -> Value:
    if first >= second:
        return first
    return second if second >= first else arb(first).max(arb(second))


def _log_factorial(value: Value) -> Value:
    # More bits take milliseconds for each value. With fewer, the ball is only wider.
    with ctx.workprec(min(ctx.prec, _MAX_GAMMA_BITS)):
        return arb(value + 1).lgamma() if value >= 0 else NO_VALUE


def _binomial(top: Value, bottom: Value) -> Value:
    is_countable = is_whole(top) and is_whole(bottom) and top >= 0 and bottom >= 0
    if is_countable and min(bottom, top - bottom) * top.height_bits() <= _MAX_RATIONAL_BITS:
        return fmpq(comb(int(top.p), int(bottom.p)))
    return arb(_log_factorial(top) - _log_factorial(bottom) - _log_factorial(top - bottom)).exp()


def _exp(value: Value) -> Value:
    return fmpq(1) if value == 0 else arb(value).exp()


def _log(value: Value) -> Value:
    if type(value) is fmpq and _NEAR_ONE[0] < value < _NEAR_ONE[1]:
        return fmpq(0) if value == 1 else arb(value - 1).log1p()
    return arb(value).log()


OPERATIONS: Mapping[str, Callable[..., Value]] = {
    "add": lambda *values: sum(values),
    "mul": lambda *values: prod(values),
    "pow": _power,
    "pi": arb.pi,
    "exp": _exp,
    "log": _log,
    "abs": abs,
    "max": lambda *values: reduce(_maximum, values),
    "floor": _floor,
    "logfact": _log_factorial,
    "binomial": _binomial,
    "erfc": lambda value: arb(value).erfc(),
    "atan": lambda value: arb(value).atan(),
    "sin": lambda value: arb(value).sin(),
    "cos": lambda value: arb(value).cos(),
}
