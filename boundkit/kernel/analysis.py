"""The laws of integrals over intervals and of series, and those by which they and suprema exist.

A "function" binder gives each formula in the running variable. Every function is taken to be measurable.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from boundkit.kernel.calculus import End
from boundkit.kernel.goal import Goal, RuleError, require
from boundkit.kernel.known_series import KNOWN_SERIES
from boundkit.kernel.laws import Split, in_range, new_point
from boundkit.logic import binders, props, terms
from boundkit.logic.differentials import Differentiation, NoDerivativeError, gradients_in
from boundkit.logic.props import TRUE, Prop, all_of, conjuncts, eq, ge, gt
from boundkit.logic.terms import ONE, ZERO, Term, called

_X = terms.var("x")
# Where each of the known series converges.
CONVERGENT: dict[str, Prop] = {
    **dict.fromkeys(["exp", "cosh", "cos", "sin", "zeta.2", "zeta.4"], TRUE),
    "log": all_of(ge(_X, -1), gt(1, _X)),
    "atan": all_of(ge(_X, -1), ge(1, _X)),
}


def exists(binder: Term) -> Prop:
    return props.statement(terms.finite(binder))


def between(x: Term, low: Term | None, high: Term | None) -> Prop:
    """That x is in an open interval. An end that is None is infinite."""
    return all_of(gt(x, low) if low else TRUE, gt(high, x) if high else TRUE)


def integral(function: Term, low: Term | None, high: Term | None) -> Term:
    x = terms.unique_variable()
    return binders.area(x.name, between(x, low, high), called(function, x))


def integrand(binder: Term) -> Term:
    x = terms.unique_variable()
    return binders.function([x.name], binders.body_at(binder, x))


def _defined(goal: Goal, *parts: Term | None) -> list[Goal]:
    return goal.in_turn(goal.needs(filter(None, parts)))


def _inside_defined(goal: Goal, binder: Term, *ops: str) -> list[Goal]:
    require(binder.op in ops, "the law is not about such a binder")
    return [] if binder in goal.parts else _defined(goal, terms.finite(binder))


def _within(goal: Goal, binder: Term, x: Term, low: Term | None, high: Term | None) -> list[Goal]:
    """That the binder's range lies in a closed interval."""
    bounds = (ge(x, low) if low else TRUE, ge(high, x) if high else TRUE)
    return [*_defined(goal, low, high), *goal.assuming(binders.membership(binder, x)).in_turn(bounds)]


def _spans(goal: Goal, area: Term, x: Term, low: Term | None, high: Term | None) -> list[Goal]:
    """That the range is the interval from low to high, with or without its ends."""
    return [*_within(goal, area, x, low, high), *in_range(goal.assuming(between(x, low, high)), area, x)]


@contextmanager
def _differentiating(goal: Goal, x: Term) -> Iterator[Differentiation]:
    try:
        yield Differentiation(x.name, gradients_in(goal.hypotheses))
    except NoDerivativeError:
        raise RuleError("no derivative is known") from None


def _regular(goal: Goal, term: Term, x: Term, region: Prop, smooth: bool) -> list[Goal]:
    """That a term is defined and continuous in x on a region or, with `smooth`, differentiable."""
    there = goal.assuming(region)
    with _differentiating(goal, x) as rules:
        return there.in_turn([*there.needs([term]), *rules.conditions(term, smooth)])


def _continuous(goal: Goal, term: Term, x: Term, low: End, high: End) -> list[Goal]:
    """That a term is continuous on an interval, in which an open end can be approached."""
    require((low.way, high.way) == (1, -1), "not an interval")
    is_proper = (
        (gt if low.is_open or high.is_open else ge)(high.place, low.place)
        if low.place and high.place
        else TRUE
    )
    return [
        *goal.in_turn([is_proper]),
        *_regular(goal, term, x, all_of(low.admits(x), high.admits(x)), False),
    ]


@dataclass(frozen=True)
class Bounded:
    """A supremum exists if its body has a bound and its range a member: `member`, or else any."""

    supremum: Term
    bound: Term
    member: Term | None

    @property
    def statement(self) -> Prop:
        return exists(self.supremum)

    def conditions(self, goal: Goal) -> list[Goal]:
        supremum, x = self.supremum, new_point(goal, self.supremum, self.bound)
        return [
            *_inside_defined(goal, supremum, "sup"),
            *_defined(goal, self.bound),
            *_has_member(goal, supremum, x, self.member),
            goal.asking(ge(self.bound, binders.body_at(supremum, x)), binders.membership(supremum, x)),
        ]


def _has_member(goal: Goal, binder: Term, x: Term, member: Term | None) -> list[Goal]:
    if member:
        return in_range(goal, binder, member)
    return goal.in_turn([binders.exists(x.name, TRUE, binders.membership(binder, x))])


@dataclass(frozen=True)
class Converges:
    """An integral, a series or a supremum exists if its range lies in an interval on which its body is
    continuous, and the body is small enough towards each open end. A supremum needs a member too.

    Small enough is that `scaled` has a finite limit, for that end's power p. It must be below 1 at a finite
    end, and above 1 at an infinite one. The body of a series need not be continuous.
    """

    binder: Term
    low: End
    high: End
    powers: tuple[Term, Term] = (ZERO, ZERO)
    member: Term | None = None

    @property
    def statement(self) -> Prop:
        return exists(self.binder)

    def scaled(self, x: Term, end: End, power: Term) -> Term:
        body = binders.body_at(self.binder, x)
        if self.binder.op == "sup":
            return body if power is ZERO else terms.exp(body)
        return body * (end.way * (x - end.place if end.place else -x)) ** power

    def conditions(self, goal: Goal) -> list[Goal]:
        binder, low, high = self.binder, self.low, self.high
        x = new_point(goal, binder, *self.powers, low.place or ZERO, high.place or ZERO)
        conditions = [*_inside_defined(goal, binder, "area", "series", "sup"), *_defined(goal, *self.powers)]
        if binder.op == "series":
            require(not low.is_open and low.place and high == End(None, -1, True), "not the ends of a series")
        else:
            conditions += _within(goal, binder, x, low.place, high.place)
            conditions += _continuous(goal, binders.body_at(binder, x), x, low, high)
        if binder.op == "sup":
            conditions += _has_member(goal, binder, x, self.member)
            # Unlike an integral, it feels the value at an end.
            conditions += goal.assuming(binders.membership(binder, x)).in_turn(
                [low.admits(x), high.admits(x)]
            )
        for end, power in zip((low, high), self.powers, strict=True):
            if end.is_open or end.place is None:
                end.value(goal, self.scaled(x, end, power), x.name)
                is_enough = gt(1, power) if end.place else gt(power, 1)
                conditions += [] if binder.op == "sup" else goal.in_turn([is_enough])
        return conditions


@dataclass(frozen=True)
class Dominated:
    """An integral or a series exists if one that exists bounds the size of its body, over all its range."""

    whole: Term
    majorant: Term

    @property
    def statement(self) -> Prop:
        return exists(self.whole)

    def conditions(self, goal: Goal) -> list[Goal]:
        whole, majorant, x = self.whole, self.majorant, new_point(goal, self.whole, self.majorant)
        require(whole.op == majorant.op, "they are not of one kind")
        inside, bound = goal.assuming(binders.membership(whole, x)), binders.body_at(majorant, x)
        return [
            *_inside_defined(goal, whole, "area", "series"),
            *_defined(goal, majorant),
            *in_range(inside, majorant, x),
            # A Lebesgue integral exists only if that of the absolute value does.
            inside.asking(ge(abs(bound) if whole.op == "area" else bound, abs(binders.body_at(whole, x)))),
        ]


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
            *_inside_defined(goal, self.whole, "area", "series"),
            *_defined(goal, *everything),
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
            *_inside_defined(goal, self.area, "area"),
            *_defined(goal, *points),
            *goal.in_turn(ge(high, low) for low, high in pairwise(points) if low and high and points[2:]),
            *_spans(goal, self.area, x, points[0], points[-1]),
            *_defined(goal, *(self.parts if self.from_parts else [self.area])),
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
        with _differentiating(goal, x) as rules:
            inside = goal.assuming(open_interval, *rules.conditions(primitive, smooth=True))
            has_slope = inside.asking(eq(rules.slope(primitive), body))
        ends = [end.value(goal, primitive, x.name) for end in (low, high)]
        return [
            *_inside_defined(goal, area, "area"),
            *_spans(goal, area, x, low.place, high.place),
            *_continuous(goal, primitive, x, low, high),
            *_regular(goal, primitive, x, open_interval, smooth=True),
            *goal.in_turn([*goal.needs([*ends, *self.values]), *map(eq, ends, self.values)]),
            *(inside.in_turn([ge(self.sign * body)]) if self.sign else _defined(goal, area)),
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
        with _differentiating(goal, x) as rules:
            has_slope = eq(rules.slope(image), slope)
        return [
            *_defined(goal, area, low, high),
            *_regular(goal, image, x, between(x, low, high), smooth=True),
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
            *_defined(goal, total),
            *_defined(edges, called(self.edge, i)),
            *each.in_turn([ge(high, low)]),
            *_defined(goal, self.area),
            *([] if each.shows(gt(high, low)) else [each.asking(ge(-way * term), eq(high, low))]),
            each.asking(ge(way * ((high - low) * called(self.function, x) - term)), between(x, low, high)),
        ]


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
        conditions = _inside_defined(goal, series, "series")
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
            conditions += _defined(goal, series)
        return [
            *conditions,
            *_defined(each, bound),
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


AnalysisLaw = (
    Bounded
    | Converges
    | Dominated
    | Linear
    | Cut
    | Fundamental
    | Substitute
    | Rectangles
    | PartialSums
    | KnownSum
)
