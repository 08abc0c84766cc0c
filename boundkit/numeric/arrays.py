"""Terms over NumPy arrays, in floating point. Products of powers are taken in logs, against overflow."""

from collections.abc import Mapping
from functools import lru_cache, reduce
from typing import Any, TypeAlias

import numpy as np
from flint import arb
from numpy.typing import NDArray
from scipy import special

from boundkit.certified.point import MAX_SUMMANDS, Point
from boundkit.errors import BoundkitError
from boundkit.logic import terms
from boundkit.logic.props import Junction, Prop
from boundkit.logic.terms import ONE, Term
from boundkit.numeric.floats import FUNCTIONS, ROUNDING, Floats, binomial_inverse, log_binomial

Logged: TypeAlias = tuple[Any, Any]  # The sign, and the log of the size.


@lru_cache(maxsize=4096)
def _is_wide(term: Term) -> bool:
    """Whether the term can be out of a float's range while its log is not."""
    if term.op == "pow":
        base, exponent = term.args
        return exponent.op != "num" or abs(exponent.value) > 4 or _is_wide(base)
    if not term.variables:
        return not 1e-100 < abs(arb(Point().value(term))) < 1e100
    return term.op in ("exp", "binomial", "erfc", *terms.SERIES) or (
        term.op in ("add", "mul", "abs") and any(map(_is_wide, term.args))
    )


def _add_logged(first: Logged, second: Logged) -> Logged:
    top = np.nan_to_num(np.maximum(first[1], second[1]), neginf=0.0)
    total = first[0] * np.exp(first[1] - top) + second[0] * np.exp(second[1] - top)
    return np.sign(total), top + np.log(np.abs(total))


def _multiply_logged(first: Logged, second: Logged) -> Logged:
    return first[0] * second[0], first[1] + second[1]


class Grid:
    """Arrays for the variables. Call it with NumPy's floating-point warnings off."""

    def __init__(self, arrays: Mapping[str, Floats]) -> None:
        self._arrays = arrays
        self._values: dict[Term, Floats] = {}

    def value(self, term: Term) -> Floats:
        if term not in self._values:
            self._values[term] = np.asarray(self._value(term), dtype=float)
        return self._values[term]

    def _value(self, term: Term) -> Any:
        if not term.variables:
            return float(arb(Point(summands=MAX_SUMMANDS, bits=1024).value(term)))
        match term.op, term.args:
            case "var", _:
                return self._arrays[term.name]
            case "add", (first, second) if first.op == "num" and (second / -first).op == "exp":
                return self.value(-first) * np.expm1(self.value((second / -first).args[0]))
            case "add", (first, second) if first.op == "num" and (second / -first).op == "pow":
                sign, size = self._logged(second / -first)
                return self.value(-first) * np.where(sign > 0, np.expm1(size), -np.exp(size) - 1)
            case "add", args:
                return reduce(np.add, map(self.value, args))
            case "log", (argument,):
                return self._logged(argument)[1]
            case "exp", (argument,):
                return np.exp(self.value(argument))
            case "binomial_inverse", (n, k, level):
                return binomial_inverse(self.value(n), self.value(k), self._logged(level)[1])
            case op, args if op in FUNCTIONS:
                return FUNCTIONS[op](*map(self.value, args))
            case "mul", args if not _is_wide(term):
                return reduce(np.multiply, map(self.value, args))
            case "pow", (base, exponent) if not _is_wide(term):
                return self.value(base) ** float(exponent.value)
        sign, size = self._logged(term)
        return sign * np.exp(size)

    def _logged(self, term: Term) -> Any:
        if not term.variables:
            number = arb(Point(summands=MAX_SUMMANDS, bits=1024).value(term))
            return float(number.sgn()), -np.inf if number == 0 else float(abs(number).log())
        match term.op, term.args:
            case "exp", (argument,):
                return 1.0, self.value(argument)
            case "mul", args if _is_wide(term):
                return reduce(_multiply_logged, map(self._logged, args))
            case "pow", (base, exponent):
                (sign, size), count = self._logged(base), self.value(exponent)
                return sign**count, np.where(count == 0, 0.0, count * size)
            case "binomial", args:
                return 1.0, log_binomial(*map(self.value, args))
            case "erfc", (argument,):
                return 1.0, np.log(2) + special.log_ndtr(-np.sqrt(2) * self.value(argument))
            case "abs", (argument,):
                return 1.0, self._logged(argument)[1]
            case "sum" | "product", _:
                return self._series(term)
            case "add", args if _is_wide(term):
                return reduce(_add_logged, map(self._logged, args))
            case "add", (first, *_) if first is ONE:
                excess = self.value(term - 1)
                return np.sign(1 + excess), np.log1p(np.where(excess < -1, -2 - excess, excess))
        return np.sign(self.value(term)), np.log(np.abs(self.value(term)))

    def _series(self, term: Term) -> Any:
        body, (first, last) = term.args[0], map(self.value, term.args[1:])
        if np.max(last) - np.min(first) >= MAX_SUMMANDS:
            raise BoundkitError(f"A sum or product has more than {MAX_SUMMANDS:,} terms, and no closed form.")
        combine, total = (_add_logged, (0.0, -np.inf)) if term.op == "sum" else (_multiply_logged, (1.0, 0.0))
        for index in range(int(np.min(first)), int(np.max(last)) + 1):
            part = Grid({**self._arrays, term.name: np.asarray(float(index))})._logged(body)
            inside = (first <= index) & (index <= last)
            total = tuple(
                np.where(inside, new, old) for new, old in zip(combine(total, part), total, strict=True)
            )  # type: ignore[assignment]
        return total

    def holds(self, prop: Prop) -> NDArray[np.bool_]:
        """A relation that fails only by rounding counts as holding."""
        if isinstance(prop, Junction):
            combine = np.logical_and if prop.op == "and" else np.logical_or
            return reduce(combine, map(self.holds, prop.parts), np.asarray(prop.op == "and"))
        if prop.op == "integer":
            return np.asarray(self.value(prop.term) == np.rint(self.value(prop.term)))
        if _is_wide(prop.term) and prop.term.op != "add":
            sign, size = self._logged(prop.term)
            value, margin = sign * (size > -np.inf), np.zeros(())
        else:
            value = self.value(prop.term)
            margin = (
                ROUNDING * np.abs(self.value(terms.summands(prop.term)[0]))
                if prop.term.op == "add"
                else np.zeros(())
            )
        tests = {">": np.greater, "!=": np.not_equal, "=": np.equal}
        return np.asarray(value >= -margin if prop.op == ">=" else tests[prop.op](value, 0))
