"""Narrowing an interval on which a function changes sign."""

from collections.abc import Callable

from flint import arb, fmpq

from boundkit.certified import balls
from boundkit.certified.balls import Value

_MAX_STEPS = 4_000
_PATIENCE = 3


def magnitude(value: fmpq) -> int:
    """About log2 of a number's size."""
    return int(value.p.bit_length() - value.q.bit_length())


def _is_lopsided(low: fmpq, high: fmpq) -> bool:
    return bool(4 * low < high if low >= 0 else 4 * high > low)


def middle(low: fmpq, high: fmpq) -> fmpq:
    """A point strictly between, halfway in the exponent if the ends are of different sizes."""
    if low < 0 < high:
        return fmpq(0)
    if not _is_lopsided(low, high):
        return (low + high) / 2
    if high <= 0:
        return -middle(-high, -low)
    size = magnitude(high)
    if not low:
        return fmpq(1) if high > 1 else fmpq(2) ** (2 * size - 2)
    point = fmpq(2) ** ((magnitude(low) + size) // 2)
    return point if low < point < high else (low + high) / 2


def narrow(value_at: Callable[[fmpq], Value], low: fmpq, high: fmpq, bits: int | None) -> tuple[fmpq, fmpq]:
    """Ends at which the function is still certainly negative and positive, or one exact zero twice.

    It must be negative at or just after `low`, and positive at or just before `high`. The ends come to
    agree in `bits` bits, or without `bits` to be neighbouring integers, if the signs can be told.
    """
    ends, values = [low, high], [balls.NO_VALUE, balls.NO_VALUE]
    last_side, stalled, width = None, 0, high - low
    for _ in range(_MAX_STEPS):
        low, high = ends
        step = fmpq(1) if bits is None else min(abs(low), abs(high)) / fmpq(2) ** bits
        if high - low <= step:
            break
        stalled, width = (0, high - low) if 2 * (high - low) <= width else (stalled + 1, width)
        share = (values[0] / (values[0] - values[1])).mid()
        if stalled >= _PATIENCE or _is_lopsided(low, high) or not 2.0**-1000 < share <= 1:
            guess = middle(low, high)
        else:
            guess = min(max(low + (high - low) * balls.exact(share), low + step / 2), high - step / 2)
        if bits is None:
            guess = min(max(fmpq(guess.floor()), low + 1), high - 1)
        elif step:
            unit = fmpq(2) ** (magnitude(step) - 4)
            guess = (guess / unit).round() * unit
        for point in (guess, guess - step / 2, guess + step / 2)[: 1 if bits is None else 3]:
            value = value_at(point) if low < point < high else balls.NO_VALUE
            if (sign := balls.sign(value)) is not None:
                break
        else:
            break
        if not sign:
            return point, point
        side = int(sign > 0)
        if side == last_side:
            values[1 - side] /= 2  # The Illinois rule, which makes the far end move too.
        ends[side], values[side], last_side = point, arb(value), side
    return ends[0], ends[1]
