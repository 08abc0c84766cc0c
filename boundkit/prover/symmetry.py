"""Degrees of homogeneous terms, and the point at which a symmetric inequality is likely to be tight."""

from functools import lru_cache

from flint import arb, fmpq

from boundkit.certified.point import Point
from boundkit.kernel.goal import Goal
from boundkit.logic import terms
from boundkit.logic.props import Rel, domain
from boundkit.logic.solving import roots
from boundkit.logic.terms import ONE, Term
from boundkit.numeric.sampling import seems_true


@lru_cache(maxsize=4096)
def degree_of(term: Term) -> fmpq | None:
    """The power of t by which the term is multiplied when every variable is, if there is one."""
    if not term.variables or term.op == "var":
        return fmpq(len(term.variables))
    base, exponent = terms.split_exponent(term)
    if base is not term:
        return None if (inner := degree_of(base)) is None else inner * exponent
    degrees = [degree_of(arg) for arg in term.args]
    if None in degrees:
        return None
    if term.op == "mul":
        return sum(filter(None, degrees), fmpq(0))
    is_kept = term.op in ("add", "abs", "max") or degrees[0] == 0
    return degrees[0] if is_kept and len(set(degrees)) == 1 else None


@lru_cache(maxsize=1024)
def centre_of(goal: Goal) -> dict[str, Term] | None:
    """Of the points with all variables equal, one on the edge of the hypotheses, or else at 1."""
    if degree_of(goal.inequality.term) is not None:
        return dict.fromkeys(goal.variables, ONE)
    t = terms.var(goal.fresh("t"))
    diagonal = dict.fromkeys(goal.variables, t)
    ties = [p.term for p in goal.hypotheses if isinstance(p, Rel) and len(p.term.variables) > 1]
    edges = (goal.signs.normal(terms.substitute(term, diagonal)) for term in (*ties, goal.inequality.term))
    places = [ONE, *(root for edge in edges for root in roots(edge, t.name)), terms.num(1, len(diagonal) + 1)]
    best: tuple[arb, dict[str, Term]] | None = None
    for place in places:
        point = Point(dict.fromkeys(goal.variables, place))
        if all(seems_true(point, prop) for prop in (*domain(goal.parts), *goal.hypotheses)):
            slack = arb(point.value(goal.inequality.term))
            if slack.is_finite() and (best is None or slack < best[0]):
                best = slack, point.values
    return best[1] if best else None
