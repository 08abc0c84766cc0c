"""Quadratic claims about vectors and random variables, in as many coordinates as there are of them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import TypeAlias

from flint import fmpq, fmpq_mat

from boundkit.kernel.coordinates import Coordinates
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import new_point
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.expansion import SPLIT, Expansion
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.props import ge
from boundkit.logic.terms import HALF, ONE, Term
from boundkit.prover.search import DIRECT
from boundkit.prover.structure.closing import by_algebra
from boundkit.prover.structure.search import (
    StructureSearch,
    atoms,
    ground,
    integrals_by_range,
    is_about_vectors,
    is_opened,
    sides,
    with_atoms,
)

_MAX_FUNCTIONS = 6

Nest: TypeAlias = tuple[tuple[Term, str], ...]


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


def _flattened(goal: Goal, integral: Term) -> tuple[Nest, Term]:
    """The ranges of an integral and of one inside it, and the integrand under them."""
    x = new_point(goal)
    y, body = new_point(goal, x), binders.body_at(integral, x)
    inner = [factor for factor in terms.factors(body) if factor.op in SPLIT]
    if len(inner) != 1 or x.name in binders.range_of(inner[0]).variables:
        return ((binders.range_of(integral), x.name),), body
    nest = (binders.range_of(integral), x.name), (binders.range_of(inner[0]), y.name)
    return nest, body / inner[0] * binders.body_at(inner[0], y)


def _families(goal: Goal, group: list[Term]) -> dict[Nest, list[Term]]:
    """The integrands of a group as they stand, and those of its double integrals."""
    x = new_point(goal)
    families: dict[Nest, list[Term]] = {
        ((group[0], x.name),): [binders.body_at(integral, x) for integral in group]
    }
    for nest, body in (_flattened(goal, integral) for integral in group):
        if len(nest) > 1:
            families.setdefault(((group[0], x.name), nest[1]), []).append(body)
    return families


def _bases(goal: Goal, nest: Nest, bodies: list[Term]) -> Iterator[tuple[Term, list[Term]]]:
    """A weight, and functions whose products with it are the integrands."""
    inside = goal.context.assuming(
        props.all_of(*(binders.membership(over, terms.var(x)) for over, x in nest))
    )
    common = (factor for body in bodies for factor in terms.factors(body) if inside.shows(ge(factor)))
    weights = [
        w
        for w in dict.fromkeys(common)
        if w.op in ("apply", "exp") and sum(w in terms.factors(b) for b in bodies) > 1
    ]
    for first, second in combinations((body for body in bodies if inside.shows(ge(body))), 2):
        # A third integrand may be the geometric mean of two that are no squares.
        roots = [terms.mul(*(factor**HALF for factor in terms.factors(body))) for body in (first, second)]
        if not _square_root(first) and Expansion.given(inside).term(roots[0] * roots[1]) in bodies:
            yield ONE, roots
    for weight in (ONE, *weights[:2]):
        reduced = [body / weight for body in bodies]
        functions = dict.fromkeys(filter(None, map(_square_root, reduced)))
        for body in reduced:
            factors = terms.factors(body)
            if len(factors) == 2 and all(factor.op == "at" for factor in factors):
                functions |= dict.fromkeys(factors)
        if any(body in functions for body in reduced) and (
            weight is not ONE or (len(nest) == 1 and binders.mass(nest[0][0]))
        ):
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


def _is_called_for(goal: Goal, group: list[Term]) -> bool:
    """A claim that is linear in the integrals, with nothing known of them, is settled at each point."""
    asked = sides(goal.conclusion)
    if any(atom in group for atom in atoms(*sides(*ground(goal)))):
        return True
    unknowns = {total: terms.var(f"t#{index}") for index, total in enumerate(group)}
    parts = (part for term in asked for part in terms.summands(multiplied_out(with_atoms(term, unknowns))))
    moving = ([f for f in terms.factors(part) if any(x[:2] == "t#" for x in f.variables)] for part in parts)
    return any(len(factors) > 1 or factors[0].op != "var" for factors in moving if factors)


def _rules(goal: Goal, group: list[Term], depth: int) -> Iterator[Coordinates]:
    """In the space that the conclusion needs, and then in the one that the hypotheses do."""
    expansion = Expansion.given(goal.context)
    asked = sides(goal.conclusion)
    asked += [expansion.term(atom) for atom in atoms(*asked) if expansion.term(atom) is not atom]
    for nest, bodies in _families(goal, group).items():
        for weight, functions in _bases(goal, nest, bodies) if len(nest) == 1 or depth >= 1 else ():
            rule = Coordinates(nest, tuple(functions), new_stem(goal), weight)
            if ONE in functions or len(nest) > 1 or any(f.height for f in functions if f.op != "at"):
                yield rule
                continue
            for whole in (asked, [*asked, *sides(*ground(goal))]):
                yield replace(rule, functions=tuple(_fewest(functions, rule.integral, whole)))


def in_coordinates(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    asked = {binders.range_of(group[0]) for group in integrals_by_range(*sides(goal.conclusion))}
    for group in integrals_by_range(*sides(goal.conclusion, *ground(goal))):
        is_near = depth >= 1 or binders.range_of(group[0]) in asked or any(map(is_about_vectors, group))
        if is_near and not is_opened(goal, group) and _is_called_for(goal, group):
            for rule in dict.fromkeys(_rules(goal, group, depth)):
                then = partial(search.expanded, then=partial(_close, search, rule.stem))
                is_small = 0 < len(rule.functions) <= _MAX_FUNCTIONS
                if is_small and (proof := search.by(rule, goal, then, sides=search.at(DIRECT))):
                    return proof
    return None


def as_written(search: StructureSearch, goal: Goal) -> Proof | None:
    """For vectors that are sums or means themselves, which the normal form would take apart."""
    x, stem = new_point(goal), new_stem(goal)
    for group in integrals_by_range(*sides(goal.conclusion)):
        roots = tuple(filter(None, (_square_root(binders.body_at(total, x)) for total in group)))
        if len(roots) > 1 and any(root.op in SPLIT for root in roots):
            return search.by(
                Coordinates(((group[0], x.name),), roots, stem), goal, partial(_close, search, stem)
            )
    return None


def new_stem(goal: Goal) -> str:
    return terms.fresh_name({name.partition("@")[0] for name in goal.variables}, "c#") + "@"


def _close(search: StructureSearch, stem: str, goal: Goal) -> Proof | None:
    definitions = [p for p in goal.hypotheses if any(name.startswith(stem) for name in props.variables_of(p))]
    return by_algebra(search, goal, definitions)
