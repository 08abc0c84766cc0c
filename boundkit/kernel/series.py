"""The rules for sums, and for what happens far out."""

from dataclasses import dataclass

from boundkit.certified import balls
from boundkit.certified.expansions import LEAST_START, Tail
from boundkit.certified.point import QUICK_BITS
from boundkit.kernel.boxes import outer_box
from boundkit.kernel.goal import Goal, require
from boundkit.logic import props, terms
from boundkit.logic.props import ge, gt, is_integer
from boundkit.logic.terms import Term


@dataclass(frozen=True)
class Dominate:
    """An asymptotic expansion shows the conclusion wherever x, or with `inverse` 1/x, is at least `start`."""

    x: str
    start: int
    inverse: bool = False
    order: int = 2

    def premises(self, goal: Goal) -> list[Goal]:
        x = terms.var(self.x)
        require(self.x in goal.variables and self.start >= LEAST_START, "no such tail")
        require(all(part.is_scalar for part in goal.parts), "not a goal about plain numbers")
        conclusion = props.instantiate(goal.conclusion, {self.x: 1 / x} if self.inverse else {})
        others = {name: side for name, side in outer_box(goal).sides.items() if name != self.x}
        with balls.precision(QUICK_BITS):
            require(Tail(self.x, self.start, self.order, others).shows(conclusion), "no term dominates")
        return goal.in_turn([gt(x), ge(1, x * self.start)] if self.inverse else [ge(x, self.start)])


@dataclass(frozen=True)
class Telescope:
    """Bounds a sum or a product by `partial`, a formula for it up to the index `j`, by induction on j.

    The bound is from above if `way` is 1, and from below if -1. With `way` 0 it is an equation. The
    induction starts from no terms, or with `skip` from one.
    """

    series: Term
    partial: Term
    j: str
    way: int
    skip: bool = False

    def premises(self, goal: Goal) -> list[Goal]:
        require(self.series in goal.parts and self.series.op in terms.SERIES, "the series does not occur")
        require(
            self.j not in goal.variables and self.partial.variables <= {self.j, *goal.variables},
            "j is not new",
        )
        require(self.way in (1, 0, -1), "no such direction")
        (body, first, last), j, is_sum = self.series.args, terms.var(self.j), self.series.op == "sum"

        def at(place: Term) -> Term:
            return terms.substitute(self.partial, {self.j: place})

        def bounded(value: Term, bound: Term) -> props.Prop:
            return ge(self.way * (bound - value)) if self.way else props.eq(bound, value)

        start, term = first - 1 + int(self.skip), terms.substitute(body, {self.series.name: j})
        opening = (
            terms.substitute(body, {self.series.name: first}) if self.skip else terms.num(int(not is_sum))
        )
        ranged = goal.assuming(is_integer(first), is_integer(last), ge(last + 1, first))
        reached = ranged.assuming(is_integer(j), ge(j, start), ge(last, j))
        step = reached.assuming(ge(j - 1, start))
        return [
            *ranged.in_turn([ge(last, start)]),
            *reached.in_turn(reached.needs([self.partial])),
            *step.in_turn([ge(term)] * (not is_sum and self.way != 0)),
            ranged.asking(bounded(opening, at(start)), ge(last, start)),
            step.asking(bounded(at(j - 1) + term if is_sum else at(j - 1) * term, at(j))),
            ranged.assuming(bounded(self.series, at(last))),
        ]


@dataclass(frozen=True)
class Tilt:
    """The sum of binomial(n, i) for i from 0 to d is at most (1 + t)^n/t^d, for whole n and 0 < t <= 1."""

    series: Term
    t: Term

    def premises(self, goal: Goal) -> list[Goal]:
        require(self.series in goal.parts and self.series.op == "sum", "the sum does not occur")
        (body, first, d), t = self.series.args, self.t
        require(body.op == "binomial" and first is terms.ZERO, "not a sum of binomials")
        n, index = body.args
        require(index is terms.var(self.series.name) and index.name not in n.variables, "not a row of them")
        conditions = goal.in_turn([*goal.needs([n, d, t]), is_integer(n), ge(n), gt(t), ge(1, t)])
        return [*conditions, goal.assuming(ge((1 + t) ** n / t**d, self.series))]
