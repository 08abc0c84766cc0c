"""Sides of the same shape: go inside their means, sums and suprema before the normal form takes them apart.

E||a + b||^2 <= 2E||a||^2 + 2E||b||^2 is a short goal at one outcome, but a long one once multiplied out.
"""

from collections.abc import Iterator
from functools import partial

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Integrate, LeastBound, UpperBound, new_point
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, terms
from boundkit.logic.props import Rel, eq, ge, gt
from boundkit.logic.terms import ZERO, Term
from boundkit.prover.search import DIRECT, first
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.matrices.arrays import has_matrix
from boundkit.prover.structure.merging import tangent
from boundkit.prover.structure.search import (
    StructureSearch,
    atoms,
    ground,
    integrals_by_range,
    is_over_coordinates,
    sides,
)

_GOALS = 150  # What is true at a point is seldom hard there.


def is_operator_norm(term: Term) -> bool:
    """Two of them are seldom compared at one vector."""
    return term.op == "sup" and term.args[0].op == "pow" and has_matrix(term.args[0])


def _laws(goal: Goal, claim: Rel) -> Iterator[Integrate]:
    """For integrals that have structure inside, and that the slack is a combination of."""
    spoken_of = set(atoms(*sides(*(prop for prop in ground(goal) if prop.op == "="))))
    for group in integrals_by_range(claim.term):
        is_nested = len(group) > 1 and any(integral.height > 1 for integral in group)
        if is_nested and spoken_of.isdisjoint(group) and not any(map(is_over_coordinates, group)):
            line = tangent(claim.term, group)
            if line and line[2] and (line[1] is ZERO or (group[0].op == "mean" and line[1].is_scalar)):
                yield Integrate(tuple(line[0].items()), line[1], claim.op)


def _under_suprema(search: StructureSearch, goal: Goal, claim: Rel, depth: int) -> Proof | None:
    """sup f <= sup g + sup h, from f <= g + h at each point."""
    suprema = [atom for atom in atoms(claim.term) if atom.op == "sup" and atom.height > 1]
    is_alike = len(set(map(binders.range_of, suprema))) == 1 and not all(map(is_operator_norm, suprema))
    line = tangent(claim.term, suprema) if is_alike else None
    if not line or not line[2]:
        return None
    larger = [each for each, share in line[0].items() if goal.shows(ge(share))]
    smaller = [each for each, share in line[0].items() if goal.shows(gt(-share))]
    if not larger or len(smaller) != 1 or len(larger) + 1 != len(line[0]):
        return None
    bound = terms.add(line[1], *(line[0][each] * each for each in larger)) / -line[0][smaller[0]]
    x = new_point(goal, smaller[0], bound)
    laws = [UpperBound(each, x) for each in larger]
    bodies = terms.add(line[1], *(share * binders.body_at(each, x) for each, share in line[0].items()))

    def at_point(inner: Goal) -> Proof | None:
        if x.name not in inner.variables:
            return search.prove(inner, DIRECT)
        finish = partial(search.using, laws, then=partial(close, search), depth=DIRECT)
        return search.by(rules.Have(ge(bodies)), inner, search.at(depth), finish, sides=search.at(DIRECT))

    return search.using([LeastBound(smaller[0], bound)], goal, partial(close, search), sides=at_point)


def _with_mean_outside(total: Term) -> Term | None:
    """E[sum of c_i X_i], for the sum of c_i E[X_i]."""
    i, w = terms.unique_variable(), terms.unique_variable()
    body = binders.body_at(total, i)
    means = [factor for factor in terms.factors(body) if factor.op == "mean"]
    if len(means) != 1 or i.name in binders.range_of(means[0]).variables:
        return None
    inside = binders.with_body(total, i, body / means[0] * binders.body_at(means[0], w))
    return binders.with_body(means[0], w, inside)


def _with_means_outside(search: StructureSearch, goal: Goal, claim: Rel, depth: int) -> Proof | None:
    """Where one side has a sum under a mean and the other a mean under a sum."""
    found = atoms(claim.term)
    ranges = {binders.range_of(atom) for atom in found if atom.op == "mean" and atom.height > 1}
    for total in (atom for atom in found if atom.op in ("sum", "total") and ranges):
        if (mean := _with_mean_outside(total)) and binders.range_of(mean) in ranges:
            rest = partial(search.replacing, [(total, mean)], partial(by_descent, search, depth=depth))
            by_linearity = partial(search.expanded, then=search.at(DIRECT))
            return search.by(rules.Have(eq(total, mean)), goal, by_linearity, rest, sides=search.at(DIRECT))
    return None


def by_descent(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    claim = goal.conclusion
    if depth == DIRECT or not isinstance(claim, Rel) or claim.op != ">=":
        return None
    with search.limited(_GOALS * (1 + 2 * depth)):
        at_point = search.at_point(goal, depth)
        laws = _laws(goal, claim)
        proof = first(search.using([law], goal, partial(close, search), sides=at_point) for law in laws)
        return (
            proof
            or _under_suprema(search, goal, claim, depth)
            or _with_means_outside(search, goal, claim, depth)
        )
    return None
