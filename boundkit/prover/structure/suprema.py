"""Suprema: bounded at each point, attained, or taken at a likely maximiser."""

from collections.abc import Iterator
from functools import partial

from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import LeastBound, UpperBound, new_point
from boundkit.kernel.quantifiers import Attain
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.calculus import derivative, has_derivative
from boundkit.logic.contexts import Context
from boundkit.logic.expansion import Expansion, Options
from boundkit.logic.props import Rel, ge, gt
from boundkit.logic.solving import roots
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.numeric.sampling import cuts_of
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.merging import tangent
from boundkit.prover.structure.preparing import at_once
from boundkit.prover.structure.search import StructureSearch, atoms, ground, sides, with_atoms


def _suprema(*statements: props.Prop) -> list[Term]:
    return [atom for atom in atoms(*sides(*statements)) if atom.op == "sup"]


def bound_each_point(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """For a supremum on the smaller side."""
    if not goal.is_inequality:
        return None
    slack, unknown = goal.inequality.term, terms.var("t#")
    for supremum in _suprema(goal.conclusion):
        line = tangent(slack, [supremum])
        if line and line[2]:
            bounds = [-line[1] / line[0][supremum]] if goal.shows(gt(-line[0][supremum])) else []
        else:
            bounds = list(roots(with_atoms(slack, {supremum: unknown}), unknown.name))[:2]
        for bound in bounds:
            if proof := search.using(
                [LeastBound(supremum, bound)],
                goal,
                partial(close, search),
                sides=search.at_point(goal, depth),
            ):
                return proof
    return None


def attain(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Names the place of each maximum over a finite range."""
    for supremum in _suprema(goal.conclusion, *ground(goal)):
        conditions = binders.finite_range(supremum)
        is_named = any(
            isinstance(p, Rel) and p.op == "=" and supremum in atoms(p.term) for p in goal.hypotheses
        )
        line = tangent(goal.inequality.term, [supremum]) if goal.is_inequality else None
        is_larger = line and line[2] and goal.shows(ge(line[0][supremum]))
        is_assumed = any(supremum in _suprema(prop) and prop.op != ">=" for prop in ground(goal))
        if conditions and goal.shows(conditions[0]) and not is_named and (is_assumed or not is_larger):
            return search.by(Attain(supremum, new_point(goal).name), goal, search.at(depth))
    return None


def likely_maximisers(context: Context, supremum: Term, x: Term) -> Iterator[Term]:
    body, guard = binders.body_at(supremum, x), binders.membership(supremum, x)
    if has_derivative(body, x.name):
        yield from roots(derivative(body, x.name), x.name)
    yield from cuts_of(props.conjuncts(guard), x.name)
    yield from _along_a_vector(context, body, guard, x)
    if not any(part.name == "@in" for part in props.subterms_of([guard])):
        yield from (ZERO, ONE)


def _along_a_vector(context: Context, body: Term, guard: props.Prop, x: Term) -> Iterator[Term]:
    """For a body with an inner product in it: that direction, out to the edge or to a turning point."""
    t = terms.var("t#")
    for square in [atom for atom in atoms(*sides(guard)) if atom.op == "sum"][:1]:
        body = Expansion.given(context, Options(outermost=binders.range_of(square))).term(body)
    for atom in (atom for atom in atoms(body) if atom.op == "sum"):
        i, length = terms.unique_variable(), atom.args[2]
        other = binders.body_at(atom, i) / terms.at(x, i, length)
        if x.name in other.variables:
            continue
        square = binders.with_body(atom, i, other**2)
        own = binders.with_body(atom, i, terms.at(x, i, length) ** 2)
        on_ray = {atom: t * square, own: t**2 * square}
        height = with_atoms(body, on_ray)
        edges = [props.map_terms(part, partial(with_atoms, values=on_ray)) for part in props.conjuncts(guard)]
        turns = roots(derivative(height, t.name), t.name) if has_derivative(height, t.name) else ()
        for scale in (*turns, *cuts_of(edges, t.name), ZERO):
            if x.name not in scale.variables:
                yield terms.bind("tuple", i.name, scale * other, length)


def at_maximisers(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """For a supremum on the larger side."""
    for supremum in _suprema(goal.conclusion) if depth >= 1 else ():
        for value in dict.fromkeys(likely_maximisers(goal.context, supremum, new_point(goal))):
            if (binders.membership(supremum, value) != props.FALSE) and search.usable(
                [law := UpperBound(supremum, value)], goal, partial(at_once, search)
            ):
                then = partial(search.expanded, then=partial(close, search))
                if proof := search.using([law], goal, then):
                    return proof
    return None
