"""Points of an infinite range at which a "for all" may fail, or a supremum may be attained."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from boundkit.logic import terms
from boundkit.logic.terms import Term
from boundkit.refuter.check.ranges import leaves
from boundkit.refuter.check.values import Value, conjuncts, negated
from boundkit.refuter.search.evolution import Landscape, Population
from boundkit.refuter.search.floats import Floats, ranges_of
from boundkit.refuter.search.shrinking import as_fraction, greedily
from boundkit.refuter.search.unknowns import Unknowns

_CLIMBS = 4


def exactly(ratio: Fraction) -> Term:
    return terms.num(ratio.numerator, ratio.denominator)


def suggestions(binder: Term) -> Iterator[Value]:
    yield from _maximisers(binder) if binder.op == "sup" else _failures(binder)


def _maximisers(binder: Term) -> Iterator[Value]:
    x = terms.var(binder.name)
    with np.errstate(all="ignore"):
        best = {leaf: float(np.ravel(at)[0]) for leaf, at in Floats({}, {}).best_member(binder)[1].items()}
    if all(map(np.isfinite, best.values())):
        for denominator in (12, 200, 10**6):
            yield _assembled(
                x, {leaf: exactly(Fraction(y).limit_denominator(denominator)) for leaf, y in best.items()}
            )
    yield from (kink for span in ranges_of(binder) for kink in span.kinks)


def _failures(binder: Term) -> Iterator[Value]:
    """The quantifiers inside get values too, but only that of the outermost is reported."""
    unknowns, guards, body = Unknowns(), list[Term](), binder
    outermost: dict[Term, Term] = {}
    x = terms.var("%member")
    while body.op == "forall":
        is_first = body is binder
        body, guard = terms.opened(body, x)
        is_whole = terms.truth("integer", x) in conjuncts(guard)
        plain = {leaf: unknowns.new(is_whole=is_whole) for leaf in leaves(x, body, guard)}
        body, outermost = terms.replace(body, plain), plain if is_first else outermost
        guards += conjuncts(terms.replace(guard, plain))
    landscape = Landscape(unknowns, {}, guards, [], negated(body))
    population = Population(landscape, 0)
    for _ in range(_CLIMBS):
        if population.best[0] > 0:
            population.climb()
    if population.best[0] <= 0:
        point = greedily(population.best[1], lambda points: landscape.fitness(landscape.scores(points)) <= 0)
        found = {
            name: exactly(as_fraction(y)) for name, y in zip(landscape.names, point.tolist(), strict=True)
        }
        yield _assembled(
            x, {leaf: found.get(unknown.name, terms.ZERO) for leaf, unknown in outermost.items()}
        )


def _assembled(whole: Term, known: dict[Term, Term]) -> Value:
    """A number or a tuple, from the values of some of its coordinates."""
    for leaf in known:
        while leaf.op == "at":
            if leaf.args[0] is whole:
                places = map(terms.num, range(1, int(leaf.args[2].value) + 1))
                return tuple(_assembled(terms.at(whole, i, leaf.args[2]), known) for i in places)
            leaf = leaf.args[0]
    return known.get(whole, terms.ZERO)
