"""Where an inequality is tight."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from boundkit.certified.point import Point
from boundkit.kernel.goal import Goal
from boundkit.logic import terms
from boundkit.logic.calculus import derivative, has_derivative
from boundkit.logic.normal import Normaliser
from boundkit.logic.props import Prop, all_of, domain, eq, instantiate
from boundkit.logic.ring import TooLargeError
from boundkit.logic.solving import roots
from boundkit.logic.terms import ZERO, Term
from boundkit.numeric.sampling import cuts_of
from boundkit.prover.search import samples
from boundkit.prover.tactics.sliding import GUESSES

_MOST = 3


def _is_tight_at(goal: Goal, point: Point) -> bool:
    statements = (*domain(goal.parts), *goal.hypotheses, eq(goal.inequality.term))
    return point.is_real() and all(map(point.decide, statements))


def _places(goal: Goal, x: str) -> list[Term]:
    term = goal.inequality.term
    turns = roots(derivative(term, x), x) if has_derivative(term, x) else ()
    others = map(terms.var, sorted(term.variables - {x}))
    return list(dict.fromkeys([*others, *GUESSES, *cuts_of(goal.known, x), *roots(term, x), *turns]))


def _moved(goal: Goal, x: str, place: Term) -> Iterator[Point]:
    return (Point(point.values | {x: terms.substitute(place, point.values)}) for point in samples(goal)[:8])


def likely_minima(goal: Goal) -> Iterator[Point]:
    """Points at which one variable is at a turning point or a boundary. They may be outside the domain."""
    for x in sorted(goal.inequality.term.variables) if goal.is_inequality else ():
        yield from (
            point for place in _places(goal, x) for point in _moved(goal, x, place) if point.is_real()
        )


def _curves(goal: Goal) -> Iterator[Prop]:
    """Each x = place that makes the slack vanish identically, and that the hypotheses allow somewhere."""
    term = goal.inequality.term
    seen: list[list[Point]] = []
    for x in sorted(term.variables):
        for place in _places(goal, x):
            tight = [point for point in _moved(goal, x, place) if _is_tight_at(goal, point)]
            if not tight or any(all(p.decide(eq(terms.var(x), place)) for p in old) for old in seen):
                continue
            there = Goal.of((instantiate(p, {x: place}) for p in goal.known), eq(ZERO))
            if Normaliser(there.signs.shows)(terms.substitute(term, {x: place})) is ZERO:
                seen.append(tight)
                yield eq(terms.var(x), place)


def equality_cases(goal: Goal) -> list[Prop]:
    """Some certified cases: curves if there are any, and otherwise a point."""
    if goal.conclusion.op != ">=" or not goal.inequality.term.variables:
        return []
    with suppress(TooLargeError):
        if curves := list(islice(_curves(goal), _MOST)):
            return curves
    names = sorted(goal.variables)
    grid = (Point(dict(zip(names, values, strict=True))) for values in product(GUESSES, repeat=len(names)))
    tight = (point for point in (*islice(grid, 250), *samples(goal)) if _is_tight_at(goal, point))
    return [all_of(*(eq(terms.var(x), p.values[x]) for x in names)) for p in islice(tight, 1)]
