"""Quadratic claims about vectors and random variables, in as many coordinates as there are of them."""

from collections.abc import Callable, Iterator
from functools import partial

from flint import fmpq, fmpq_mat

from boundkit.kernel.coordinates import Coordinates
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import new_point
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.props import ge
from boundkit.logic.terms import HALF, ONE, Term
from boundkit.prover.structure.closing import by_algebra
from boundkit.prover.structure.search import (
    StructureSearch,
    ground,
    integrals_by_range,
    is_about_vectors,
    sides,
)

_MAX_FUNCTIONS = 6


def _square_root(monomial: Term) -> Term | None:
    """Of a product of even powers, exponentials and indicators."""
    halves = []
    for factor in terms.factors(monomial):
        base, exponent = terms.split_exponent(factor)
        if factor.op in terms.TRUTHS or factor is ONE:
            halves.append(factor)
        elif factor.op == "exp" or (exponent / 2).q == 1:
            halves.append(factor**HALF if factor.op == "exp" else base ** (exponent / 2))
        else:
            return None
    return terms.mul(*halves)


def _bases(goal: Goal, group: list[Term], x: Term) -> Iterator[tuple[Term, list[Term]]]:
    """A weight, and functions whose products with it are the integrands."""
    bodies = [binders.body_at(integral, x) for integral in group]
    inside = goal.context.assuming(binders.membership(group[0], x))
    common = (factor for body in bodies for factor in terms.factors(body) if inside.shows(ge(factor)))
    weights = [
        w
        for w in dict.fromkeys(common)
        if w.op in ("apply", "exp") and sum(w in terms.factors(b) for b in bodies) > 1
    ]
    for weight in (ONE, *weights[:2]):
        reduced = [body / weight for body in bodies]
        functions = dict.fromkeys(filter(None, map(_square_root, reduced)))
        for body in reduced:
            factors = terms.factors(body)
            if len(factors) == 2 and all(factor.op == "at" for factor in factors):
                functions |= dict.fromkeys(factors)
        if any(body in functions for body in reduced) and (weight is not ONE or binders.mass(group[0])):
            functions[ONE] = None
        # An absolute value has the square of what is inside it.
        for body in reduced:
            for factor in terms.factors(body):
                if factor.op == "abs" and factor.args[0] in functions:
                    yield weight, [factor if f is factor.args[0] else f for f in functions]
        if len(functions) > 1:
            yield weight, list(functions)


def _forms(term: Term) -> Iterator[dict[Term, fmpq]]:
    """The parts of a term that are linear in atoms with numbers for their shares."""
    forms: dict[Term, dict[Term, fmpq]] = {}
    for summand in terms.summands(multiplied_out(term)):
        share, rest = terms.split_coefficient(summand)
        for base, exponent in map(terms.split_exponent, terms.factors(rest)):
            if base.op in binders.INTEGRALS:
                forms.setdefault(rest / base if exponent == 1 else rest, {})[base] = share
            elif base.op not in terms.STRUCTURED:
                yield from (
                    form for arg in ((base,) if base.op == "add" else base.args) for form in _forms(arg)
                )
    yield from forms.values()


def _fewest(functions: list[Term], product: Callable[[Term, Term], Term], whole: list[Term]) -> list[Term]:
    """Fewer functions that span all that is asked, as u - w and v - w do for the distances of u, v and w."""
    places = {product(f, g): (i, j) for i, f in enumerate(functions) for j, g in enumerate(functions)}
    rows = []
    for form in (form for term in whole for form in _forms(term)):
        matrix = [[fmpq(0)] * len(functions) for _ in functions]
        for (i, j), share in ((places[integral], form[integral]) for integral in form if integral in places):
            matrix[i][j] += share
            matrix[j][i] += share
        rows += matrix
    if not rows:
        return functions
    reduced, rank = fmpq_mat(rows).rref()
    return [
        terms.add(*(f * reduced[row, column] for column, f in enumerate(functions))) for row in range(rank)
    ]


def in_coordinates(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    x, whole = new_point(goal), sides(goal.conclusion, *ground(goal))
    stem = terms.fresh_name({name.partition("@")[0] for name in goal.variables}, "c#") + "@"
    asked = {binders.range_of(group[0]) for group in integrals_by_range(*sides(goal.conclusion))}
    for group in integrals_by_range(*whole):
        if depth < 1 and binders.range_of(group[0]) not in asked and not any(map(is_about_vectors, group)):
            continue
        for weight, functions in _bases(goal, group, x):

            def product(f: Term, g: Term, over: Term = group[0], weight: Term = weight) -> Term:
                return binders.with_body(over, x, weight * f * g)

            fewest = functions if ONE in functions else _fewest(functions, product, whole)
            if 0 < len(fewest) <= _MAX_FUNCTIONS:
                rule = Coordinates(group[0], x.name, tuple(fewest), stem, weight)
                if proof := search.by(
                    rule, goal, partial(search.expanded, then=partial(_close, search, stem))
                ):
                    return proof
    return None


def _close(search: StructureSearch, stem: str, goal: Goal) -> Proof | None:
    definitions = [p for p in goal.hypotheses if any(name.startswith(stem) for name in props.variables_of(p))]
    return by_algebra(search, goal, definitions)
