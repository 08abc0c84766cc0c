"""Checks on the numbers that describe a model."""

from flint import fmpq

from boundkit.errors import BoundkitError
from boundkit.numeric.evaluate import constant

MAX_ROUNDS = 10_000
_LEAST_GAMMA = fmpq(1, 10**15)


def rational(source: object, name: str) -> fmpq:
    term = constant(source, name)
    if term.op != "num":
        raise BoundkitError(f"{name} must be a rational number, such as 1/10; got {source}.")
    return term.value


def whole(source: object, name: str, most: int, least: int = 1) -> int:
    if type(source) is int and least <= source <= most:
        return source
    value = rational(source, name)
    if value.q != 1 or not least <= value <= most:
        raise BoundkitError(f"{name} must be a whole number from {least} to {most:,}; got {source}.")
    return int(value.p)


def error_floor(source: object) -> fmpq:
    gamma = rational(source, "gamma")
    if not 0 < gamma <= fmpq(1, 2):
        raise BoundkitError(f"gamma, the floor on a round's error, needs 0 < gamma <= 1/2; got {source}.")
    if gamma < _LEAST_GAMMA:
        raise BoundkitError(
            f"gamma must be at least 1e-15, which floats can tell from 0 in 1 - gamma; got {source}."
        )
    return gamma


def probability(source: object, name: str, *, is_open: bool = False) -> fmpq:
    value = rational(source, name)
    if not (0 < float(min(max(value, 0), 1)) < 1 if is_open else 0 <= value <= 1):
        span = "above 0 and below 1" if is_open else "from 0 to 1"
        raise BoundkitError(f"{name} must be a number {span}; got {source}.")
    return value
