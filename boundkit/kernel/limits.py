"""Limits as a variable falls to 0 from above, by leading terms."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

from flint import fmpq

from boundkit.kernel.goal import RuleError
from boundkit.logic import terms
from boundkit.logic.normal import Normaliser
from boundkit.logic.props import Prop, gt
from boundkit.logic.terms import ONE, PI, ZERO, Term

_BOUNDED = (fmpq(0), fmpq(0))


class Leading(NamedTuple):
    """The term is (coefficient + o(1)) * (1/h)^growth[0] * log(1/h)^growth[1].

    Without a growth, it falls faster than every power of h.
    """

    coefficient: Term
    growth: tuple[fmpq, fmpq] | None = _BOUNDED

    @property
    def limit(self) -> Term | None:
        if self.growth is None or self.growth < _BOUNDED:
            return ZERO
        return self.coefficient if self.growth == _BOUNDED else None


class Limits:
    """For terms that are defined at all small h > 0. `holds` vouches for signs at every h > 0."""

    def __init__(self, h: str, holds: Callable[[Prop], bool]) -> None:
        self._h, self._holds = h, holds
        self._normal = Normaliser(holds)

    def of(self, term: Term) -> Term:
        if (limit := self._leading(self._normal(term)).limit) is None:
            raise RuleError("no finite limit was found")
        return limit

    def _sign(self, leading: Leading) -> int:
        for sign in (1, -1):
            if leading.growth and self._holds(gt(sign * leading.coefficient)):
                return sign
        raise RuleError("the sign of a leading term is not known")

    def _leading(self, term: Term) -> Leading:
        if self._h not in term.variables:
            return Leading(term)
        if term.op == "var":
            return Leading(ONE, (fmpq(-1), fmpq(0)))
        if term.op in terms.SERIES or not term.is_scalar:
            raise RuleError("no limit of a sum")
        parts = [self._leading(arg) for arg in term.args]
        growths = [part.growth for part in parts if part.growth]
        match term.op:
            case "add":
                top = max(growths, default=None)
                return Leading(terms.add(*(part.coefficient for part in parts if part.growth == top)), top)
            case "mul" if len(growths) < len(parts):
                return Leading(ZERO, None)
            case "mul":
                total = (sum(growth[0] for growth in growths), sum(growth[1] for growth in growths))
                return Leading(prod((part.coefficient for part in parts), start=ONE), total)
            case "pow" if term.args[1].op == "num":
                return self._power(parts[0], term.args[1].value)
            case "abs":
                return Leading(abs(parts[0].coefficient), parts[0].growth)
            case "log":
                return self._log(term.args[0], parts[0])
            case "exp" | "erfc" | "atan" | "sin" | "cos":
                return self._function(term.op, parts[0])
        raise RuleError(f"no limit of {term.op}")

    def _power(self, base: Leading, exponent: fmpq) -> Leading:
        if exponent < 0:
            self._sign(base)
        growth = base.growth and (base.growth[0] * exponent, base.growth[1] * exponent)
        return Leading(base.coefficient**exponent, growth)

    def _log(self, argument: Term, leading: Leading) -> Leading:
        if self._sign(leading) < 0 or not leading.growth:
            raise RuleError("the logarithm is not defined")
        if leading.growth != _BOUNDED:
            return Leading(terms.num(leading.growth[0]), (fmpq(0), fmpq(1)))
        if leading.coefficient is ONE and (excess := self._leading(self._normal(argument - 1))).limit is ZERO:
            return excess  # log(1 + u) = u*(1 + o(1))
        return Leading(terms.log(leading.coefficient))

    def _function(self, op: str, argument: Leading) -> Leading:
        if (limit := argument.limit) is not None:
            return Leading(terms.CONSTRUCTORS[op](limit))
        if op in ("sin", "cos"):
            return Leading(ZERO, (fmpq(0), fmpq(1)))
        sign = self._sign(argument)
        if op == "atan":
            return Leading(sign * PI / 2)
        if (op, sign) in (("exp", -1), ("erfc", 1)):
            return Leading(ZERO, None if argument.growth and argument.growth[0] > 0 else _BOUNDED)
        if op == "erfc":
            return Leading(terms.num(2))
        raise RuleError("the exponential grows without bound")
