"""That a supremum, an integral or a series is finite."""

from dataclasses import dataclass

from boundkit.kernel.analysis.conditions import (
    are_defined,
    exists,
    is_continuous,
    is_defined_inside,
    lies_within,
)
from boundkit.kernel.calculus import End
from boundkit.kernel.goal import Goal, require
from boundkit.kernel.laws import in_range, new_point
from boundkit.logic import binders, terms
from boundkit.logic.props import TRUE, Prop, ge, gt
from boundkit.logic.terms import ZERO, Term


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
            *is_defined_inside(goal, supremum, "sup"),
            *are_defined(goal, self.bound),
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
        conditions = [
            *is_defined_inside(goal, binder, "area", "series", "sup"),
            *are_defined(goal, *self.powers),
        ]
        if binder.op == "series":
            require(not low.is_open and low.place and high == End(None, -1, True), "not the ends of a series")
        else:
            conditions += lies_within(goal, binder, x, low.place, high.place)
            conditions += is_continuous(goal, binders.body_at(binder, x), x, low, high)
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
            *is_defined_inside(goal, whole, "area", "series"),
            *are_defined(goal, majorant),
            *in_range(inside, majorant, x),
            # A Lebesgue integral exists only if that of the absolute value does.
            inside.asking(ge(abs(bound) if whole.op == "area" else bound, abs(binders.body_at(whole, x)))),
        ]
