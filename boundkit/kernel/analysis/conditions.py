"""Intervals, and the side conditions that the laws of analysis share."""

from collections.abc import Iterator
from contextlib import contextmanager

from boundkit.kernel.calculus import End
from boundkit.kernel.goal import Goal, RuleError, require
from boundkit.kernel.laws import in_range
from boundkit.logic import binders, props, terms
from boundkit.logic.differentials import Differentiation, NoDerivativeError, gradients_in
from boundkit.logic.props import TRUE, Prop, all_of, ge, gt
from boundkit.logic.terms import Term, called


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


def are_defined(goal: Goal, *parts: Term | None) -> list[Goal]:
    return goal.in_turn(goal.needs(filter(None, parts)))


def is_defined_inside(goal: Goal, binder: Term, *ops: str) -> list[Goal]:
    require(binder.op in ops, "the law is not about such a binder")
    return [] if binder in goal.parts else are_defined(goal, terms.finite(binder))


def lies_within(goal: Goal, binder: Term, x: Term, low: Term | None, high: Term | None) -> list[Goal]:
    """That the binder's range lies in a closed interval."""
    bounds = (ge(x, low) if low else TRUE, ge(high, x) if high else TRUE)
    return [*are_defined(goal, low, high), *goal.assuming(binders.membership(binder, x)).in_turn(bounds)]


def spans(goal: Goal, area: Term, x: Term, low: Term | None, high: Term | None) -> list[Goal]:
    """That the range is the interval from low to high, with or without its ends."""
    return [*lies_within(goal, area, x, low, high), *in_range(goal.assuming(between(x, low, high)), area, x)]


@contextmanager
def differentiating(goal: Goal, x: Term) -> Iterator[Differentiation]:
    try:
        yield Differentiation(x.name, gradients_in(goal.hypotheses))
    except NoDerivativeError:
        raise RuleError("no derivative is known") from None


def is_regular(goal: Goal, term: Term, x: Term, region: Prop, smooth: bool) -> list[Goal]:
    """That a term is defined and continuous in x on a region or, with `smooth`, differentiable."""
    there = goal.assuming(region)
    with differentiating(goal, x) as rules:
        return there.in_turn([*there.needs([term]), *rules.conditions(term, smooth)])


def is_continuous(goal: Goal, term: Term, x: Term, low: End, high: End) -> list[Goal]:
    """That a term is continuous on an interval, in which an open end can be approached."""
    require((low.way, high.way) == (1, -1), "not an interval")
    is_proper = (
        (gt if low.is_open or high.is_open else ge)(high.place, low.place)
        if low.place and high.place
        else TRUE
    )
    return [
        *goal.in_turn([is_proper]),
        *is_regular(goal, term, x, all_of(low.admits(x), high.admits(x)), False),
    ]
