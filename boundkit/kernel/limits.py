"""Limits as a variable falls to 0 from above, by leading terms."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import prod
from typing import NamedTuple

from flint import fmpq

from boundkit.certified.point import Point
from boundkit.kernel.goal import RuleError
from boundkit.logic import calculus, props, terms
from boundkit.logic.normal import Normaliser
from boundkit.logic.props import ALLOWED, Junction, Prop, gt
from boundkit.logic.signs import Signs
from boundkit.logic.terms import ONE, PI, ZERO, Term

_BOUNDED = (fmpq(0), fmpq(0))
_MAX_DERIVATIVES = 4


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
        self.h = terms.var(h)
        self._derivatives = 0  # How many more may be taken of a sum whose leading terms cancel.

    @staticmethod
    def given(known: Sequence[Prop], *about: Term, guess: Callable[[Prop], bool] | None = None) -> "Limits":
        """In a variable that is new to some statements and terms. Only a search may `guess` signs."""
        h = terms.fresh_name(props.variables_of(*known).union(*(term.variables for term in about)), "h#")
        signs = Signs.given((*known, gt(terms.var(h))))

        def holds(prop: Prop) -> bool:
            if signs.shows(prop):
                return True
            if not (names := props.variables_of(prop)):
                return Point().glance(prop) is True
            return guess is not None and h not in names and guess(prop)

        return Limits(h, holds)

    def of(self, term: Term) -> Term:
        for derivatives in (0, _MAX_DERIVATIVES):
            self._derivatives = derivatives
            with suppress(RuleError):
                if (limit := self._leading(self._normal(term)).limit) is not None:
                    return limit
        raise RuleError("no finite limit was found")

    def eventually(self, prop: Prop) -> bool:
        """Whether a statement, whose terms are defined at all small h, is known to hold at all of them."""
        if self._holds(prop):
            return True
        if isinstance(prop, Junction):
            return (all if prop.op == "and" else any)(map(self.eventually, prop.parts))
        try:
            return self._sign(self._leading(self._normal(prop.term))) in ALLOWED.get(prop.op, ())
        except RuleError:
            return False

    def _by_slope(self, vanishing: Term) -> Leading | None:
        """L'Hôpital's rule: the leading term of what tends to 0 is the integral of that of its slope."""
        if not self._derivatives or not calculus.has_derivative(vanishing, self._h):
            return None
        self._derivatives -= 1
        try:
            if not all(map(self.eventually, calculus.regularity(vanishing, self._h, smooth=True))):
                return None
            coefficient, growth = self._leading(self._normal(calculus.derivative(vanishing, self._h)))
        except RuleError:
            return None
        finally:
            self._derivatives += 1
        if growth is None:
            return Leading(ZERO, None)
        return Leading(coefficient / (1 - growth[0]), (growth[0] - 1, growth[1])) if growth[0] < 1 else None

    def _sum(self, term: Term, parts: list[Leading]) -> Leading:
        top = max((part.growth for part in parts if part.growth), default=None)
        result = Leading(terms.add(*(part.coefficient for part in parts if part.growth == top)), top)
        if not self._derivatives or top is None or self._normal(result.coefficient) is not ZERO:
            return result
        # The leading terms cancel. Scaled by their size, what is left tends to 0.
        size = self.h ** -top[0] * (-terms.log(self.h)) ** top[1]
        if rest := self._by_slope(terms.add(*(part / size for part in term.args))):
            return Leading(
                rest.coefficient, rest.growth and (rest.growth[0] + top[0], rest.growth[1] + top[1])
            )
        return result

    def _is_falling_power(self, product: Term) -> bool:
        """Whether it is h^(p + o(1)) at most, for a positive p that has letters in it."""
        exponential = next((factor for factor in product.args if factor.op == "exp"), None)
        if exponential is None or (exponent := self._leading(exponential.args[0])).growth != (0, 1):
            return False
        rest = self._leading(product / exponential).growth
        return rest is None or self._holds(gt(-exponent.coefficient - rest[0]))

    def _geometric(self, base: Term, exponent: Leading) -> Leading:
        """A power of a constant that may be 0 or negative."""
        if base is terms.MINUS_ONE:
            return Leading(ZERO, (fmpq(0), fmpq(1)))
        is_small = self._holds(gt(1, abs(base))) or (self._holds(gt(1, base)) and self._holds(gt(base, -1)))
        if is_small and self._sign(exponent) > 0 and exponent.growth and exponent.growth[0] > 0:
            return Leading(ZERO, None)
        raise RuleError("no limit of the power")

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
        if term.op == "mul" and self._is_falling_power(term):
            return Leading(ZERO)
        parts = [self._leading(arg) for arg in term.args]
        growths = [part.growth for part in parts if part.growth]
        match term.op:
            case "add":
                return self._sum(term, parts)
            case "mul" if len(growths) < len(parts):
                return Leading(ZERO, None)
            case "mul":
                total = (sum(growth[0] for growth in growths), sum(growth[1] for growth in growths))
                return Leading(prod((part.coefficient for part in parts), start=ONE), total)
            case "pow" if term.args[1].op == "num":
                return self._power(parts[0], term.args[1].value)
            case "pow" if self.eventually(gt(term.args[0])):
                return self._leading(terms.exp(term.args[1] * terms.log(term.args[0])))
            case "pow" if self._h not in term.args[0].variables:
                return self._geometric(term.args[0], parts[1])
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
        if (limit := argument.limit) is ZERO and op in ("sin", "atan"):
            return argument
        if limit is not None:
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
