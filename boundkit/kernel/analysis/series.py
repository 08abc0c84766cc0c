"""A series is the limit of its partial sums."""

from dataclasses import dataclass
from functools import cached_property

from boundkit.kernel.analysis.conditions import are_defined, exists, is_defined_inside
from boundkit.kernel.calculus import End
from boundkit.kernel.goal import Goal, require
from boundkit.kernel.known_series import KNOWN_SERIES
from boundkit.kernel.laws import new_point
from boundkit.logic import binders, props, terms
from boundkit.logic.props import TRUE, Prop, all_of, conjuncts, eq, ge, gt
from boundkit.logic.terms import ONE, Term, called

_X = terms.var("x")
# Where each of the known series converges.
CONVERGENT: dict[str, Prop] = {
    **dict.fromkeys(["exp", "cosh", "cos", "sin", "zeta.2", "zeta.4"], TRUE),
    "log": all_of(ge(_X, -1), gt(1, _X)),
    "atan": all_of(ge(_X, -1), ge(1, _X)),
}


@dataclass(frozen=True)
class PartialSums:
    """If each partial sum, up to j, is at most bound(j), the series is at most the bound's `limit`.

    With `way` -1 it is at least, and with 0 equal. The series must exist, unless `way` is 0 or, with
    `is_monotone`, its terms never have the sign opposite to `way`.
    """

    series: Term
    bound: Term
    limit: Term
    way: int
    is_monotone: bool = False

    def _compared(self, value: Term, bound: Term) -> Prop:
        return ge(self.way * (bound - value)) if self.way else eq(bound, value)

    @property
    def statement(self) -> Prop:
        return all_of(exists(self.series), self._compared(self.series, self.limit))

    def conditions(self, goal: Goal) -> list[Goal]:
        series, j = self.series, new_point(goal, self.series, self.bound, self.limit)
        conditions = is_defined_inside(goal, series, "series")
        each, bound, i = (
            goal.assuming(binders.membership(series, j)),
            called(self.bound, j),
            new_point(goal, series, j),
        )
        partial = terms.bind("sum", i.name, *terms.opened(series, i), j)
        limit = End(None, -1).value(goal, bound, j.name) if j.name in bound.variables else bound
        if self.is_monotone:
            conditions += each.in_turn([ge(self.way * binders.body_at(series, j))])
        elif self.way:
            conditions += are_defined(goal, series)
        return [
            *conditions,
            *are_defined(each, bound),
            *goal.in_turn([*goal.needs([limit, self.limit]), eq(limit, self.limit)]),
            each.asking(self._compared(partial, bound)),
        ]


@dataclass(frozen=True)
class KnownSum:
    """One of the known series, at x, where it converges."""

    name: str
    x: Term = ONE

    @cached_property
    def series(self) -> Term:
        known, i = KNOWN_SERIES[self.name], terms.unique_variable()
        return terms.bind(
            "series", i.name, terms.substitute(known.term, {"x": self.x, "i": i}), terms.num(known.first)
        )

    @property
    def value(self) -> Term:
        return terms.substitute(KNOWN_SERIES[self.name].total, {"x": self.x})

    @property
    def statement(self) -> Prop:
        return all_of(exists(self.series), eq(self.series, self.value))

    def conditions(self, goal: Goal) -> list[Goal]:
        require(self.name in CONVERGENT, "no such series")
        converges = props.instantiate(CONVERGENT[self.name], {"x": self.x})
        return goal.in_turn([*goal.needs([self.x]), *conjuncts(converges)])
