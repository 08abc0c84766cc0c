"""The laws of integrals over intervals."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from boundkit.kernel.analysis.conditions import (
    are_defined,
    between,
    differentiating,
    exists,
    integral,
    integrand,
    is_continuous,
    is_defined_inside,
    is_regular,
    spans,
)
from boundkit.kernel.calculus import End
from boundkit.kernel.goal import Goal, require
from boundkit.kernel.laws import Split, in_range, new_point
from boundkit.logic import binders, props, terms
from boundkit.logic.props import Prop, all_of, conjuncts, eq, ge, gt
from boundkit.logic.terms import ZERO, Term, called


@dataclass(frozen=True)
class Linear:
    """If the body is a linear combination of the bodies of integrals or series that exist, over the same
    range, then the whole exists and is that combination of them. With no `shares`, the range is empty.

    The first `skipped` terms of a series stand apart, and the range is that of the others.
    """

    whole: Term
    shares: tuple[tuple[Term, Term], ...]
    skipped: int = 0

    @cached_property
    def _head_and_tail(self) -> tuple[Term, Term]:
        if not self.skipped:
            return ZERO, self.whole
        require(self.whole.op == "series" and self.skipped > 0, "no terms can be skipped")
        return Split(self.whole, self.whole.args[1] + self.skipped - 1).parts

    @property
    def value(self) -> Term:
        return terms.add(self._head_and_tail[0], *(share * part for part, share in self.shares))

    @property
    def statement(self) -> Prop:
        return all_of(exists(self.whole), eq(self.whole, self.value))

    def conditions(self, goal: Goal) -> list[Goal]:
        tail, everything = self._head_and_tail[1], [term for pair in self.shares for term in pair]
        require(
            all(binders.range_of(p) is binders.range_of(tail) for p, _ in self.shares), "the ranges differ"
        )
        x = new_point(goal, self.whole, *everything)
        combination = terms.add(*(share * binders.body_at(part, x) for part, share in self.shares))
        agree = eq(binders.body_at(tail, x), combination) if self.shares else props.FALSE
        return [
            *is_defined_inside(goal, self.whole, "area", "series"),
            *are_defined(goal, *everything),
            goal.asking(agree, binders.membership(tail, x)),
        ]


@dataclass(frozen=True)
class Cut:
    """An integral is the sum of those between some points, in order from one end of its range to the other.

    They exist if it does. With `from_parts`, it exists if they do.
    """

    area: Term
    points: tuple[Term | None, ...]
    from_parts: bool = False

    @cached_property
    def parts(self) -> list[Term]:
        return [integral(integrand(self.area), low, high) for low, high in pairwise(self.points)]

    @property
    def statement(self) -> Prop:
        return all_of(*map(exists, (self.area, *self.parts)), eq(self.area, terms.add(*self.parts)))

    def conditions(self, goal: Goal) -> list[Goal]:
        points = self.points
        require(len(points) >= 2 and None not in points[1:-1], "an inner point is infinite")
        x = new_point(goal, self.area, *filter(None, points))
        return [
            *is_defined_inside(goal, self.area, "area"),
            *are_defined(goal, *points),
            *goal.in_turn(ge(high, low) for low, high in pairwise(points) if low and high and points[2:]),
            *spans(goal, self.area, x, points[0], points[-1]),
            *are_defined(goal, *(self.parts if self.from_parts else [self.area])),
        ]


@dataclass(frozen=True)
class Fundamental:
    """The fundamental theorem of calculus. `values` are those of the primitive at the ends, or its limits.

    The integral must exist, unless `sign` is 1 or -1 and the integrand never has the other sign.
    """

    area: Term
    primitive: Term
    low: End
    high: End
    values: tuple[Term, Term]
    sign: int = 0

    @property
    def statement(self) -> Prop:
        return all_of(exists(self.area), eq(self.area, self.values[1] - self.values[0]))

    def conditions(self, goal: Goal) -> list[Goal]:
        area, low, high = self.area, self.low, self.high
        x = new_point(goal, area, self.primitive, *self.values, low.place or ZERO, high.place or ZERO)
        primitive, body = called(self.primitive, x), binders.body_at(area, x)
        open_interval = between(x, low.place, high.place)
        with differentiating(goal, x) as rules:
            inside = goal.assuming(open_interval, *rules.conditions(primitive, smooth=True))
            has_slope = inside.asking(eq(rules.slope(primitive), body))
        ends = [end.value(goal, primitive, x.name) for end in (low, high)]
        return [
            *is_defined_inside(goal, area, "area"),
            *spans(goal, area, x, low.place, high.place),
            *is_continuous(goal, primitive, x, low, high),
            *is_regular(goal, primitive, x, open_interval, smooth=True),
            *goal.in_turn([*goal.needs([*ends, *self.values]), *map(eq, ends, self.values)]),
            *(inside.in_turn([ge(self.sign * body)]) if self.sign else are_defined(goal, area)),
            has_slope,
        ]


@dataclass(frozen=True)
class Substitute:
    """A change of variable, by a differentiable map of the interval from low to high onto the range.

    `inverse` undoes it, and `slope` is its derivative.
    """

    area: Term
    change: Term
    slope: Term
    inverse: Term
    low: Term | None
    high: Term | None

    @cached_property
    def result(self) -> Term:
        u = terms.unique_variable()
        body = binders.body_at(self.area, called(self.change, u)) * abs(called(self.slope, u))
        return binders.area(u.name, between(u, self.low, self.high), body)

    @property
    def statement(self) -> Prop:
        return all_of(exists(self.result), eq(self.area, self.result))

    def conditions(self, goal: Goal) -> list[Goal]:
        area, low, high = self.area, self.low, self.high
        require(area.op == "area", "not an integral")
        x = new_point(goal, area, self.change, self.slope, self.inverse, low or ZERO, high or ZERO)
        image, origin, slope = (called(function, x) for function in (self.change, self.inverse, self.slope))
        new, old = goal.assuming(between(x, low, high)), goal.assuming(binders.membership(area, x))
        there, back = called(self.inverse, image), called(self.change, origin)
        with differentiating(goal, x) as rules:
            has_slope = eq(rules.slope(image), slope)
        return [
            *are_defined(goal, area, low, high),
            *is_regular(goal, image, x, between(x, low, high), smooth=True),
            *in_range(new, area, image),
            *old.in_turn([*old.needs([origin]), *conjuncts(between(origin, low, high)), eq(back, x)]),
            *new.in_turn([*new.needs([slope]), has_slope, eq(there, x)]),
        ]


@dataclass(frozen=True)
class Rectangles:
    """A sum against the integral of `function`. Its ith term belongs to the cell from edge(i) to edge(i + 1).

    The sum is the smaller if `way` is 1 and each term is at most the cell's width times every value inside
    it, and the larger if -1 and at least. The edges rise if `direction` is 1, and fall if -1.
    """

    total: Term
    function: Term
    edge: Term
    way: int
    direction: int = 1

    @cached_property
    def area(self) -> Term:
        ends = [called(self.edge, index) for index in (self.total.args[1], self.total.args[2] + 1)]
        return integral(self.function, *ends[:: self.direction])

    @property
    def statement(self) -> Prop:
        return ge(self.way * (self.area - self.total))

    def conditions(self, goal: Goal) -> list[Goal]:
        total, way = self.total, self.way
        require(total.op == "sum" and {way, self.direction} <= {1, -1}, "no sum, or no direction")
        i = new_point(goal, total, self.function, self.edge)
        x = new_point(goal, total, self.function, self.edge, i)
        low, high = [called(self.edge, index) for index in (i, i + 1)][:: self.direction]
        term, each = binders.body_at(total, i), goal.assuming(binders.membership(total, i))
        edges = goal.assuming(binders.between(i, total.args[1], total.args[2] + 1))
        return [
            *are_defined(goal, total),
            *are_defined(edges, called(self.edge, i)),
            *each.in_turn([ge(high, low)]),
            *are_defined(goal, self.area),
            *([] if each.shows(gt(high, low)) else [each.asking(ge(-way * term), eq(high, low))]),
            each.asking(ge(way * ((high - low) * called(self.function, x) - term)), between(x, low, high)),
        ]


@dataclass(frozen=True)
class Euler:
    """The integral of x^power*exp(-rate*x) over x > 0 is power!/rate^(power + 1)."""

    power: Term
    rate: Term

    @cached_property
    def area(self) -> Term:
        x = terms.unique_variable()
        return binders.area(x.name, gt(x), x**self.power * terms.exp(-self.rate * x))

    @property
    def value(self) -> Term:
        return terms.exp(terms.log_factorial(self.power)) / self.rate ** (self.power + 1)

    @property
    def statement(self) -> Prop:
        return all_of(exists(self.area), eq(self.area, self.value))

    def conditions(self, goal: Goal) -> list[Goal]:
        return goal.in_turn([*goal.needs([self.power, self.rate]), ge(self.power), gt(self.rate)])


@dataclass(frozen=True)
class Tonelli:
    """An integral of means of what is never negative is the mean of its integrals.

    `body` is a function of the variable of integration, whose value is a function of the outcome. At each
    outcome, `mean` has the integral of that.
    """

    area: Term
    body: Term
    mean: Term

    @property
    def statement(self) -> Prop:
        return eq(self.area, self.mean)

    def conditions(self, goal: Goal) -> list[Goal]:
        area, mean = self.area, self.mean
        require(area.op == "area" and mean.op == "mean", "not an integral and a mean")
        x = new_point(goal, area, self.body, mean)
        outcome = new_point(goal, area, self.body, mean, x)
        body = called(called(self.body, x), outcome)
        is_inside, is_outcome = binders.membership(area, x), binders.membership(mean, outcome)
        at_x, at_outcome, at_both = map(goal.assuming, (is_inside, is_outcome, all_of(is_inside, is_outcome)))
        inner_mean, inner_area = binders.with_body(mean, outcome, body), binders.with_body(area, x, body)
        return [
            *are_defined(goal, area, mean),
            *at_both.in_turn([*at_both.needs([body]), ge(body)]),
            *at_x.in_turn([*at_x.needs([inner_mean]), eq(binders.body_at(area, x), inner_mean)]),
            *at_outcome.in_turn([exists(inner_area), eq(inner_area, binders.body_at(mean, outcome))]),
        ]
