"""Facts about integrals, got by integrating what is known at each point: a hypothesis, or a tangent."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, islice, permutations

from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Integrate, new_point
from boundkit.logic import binders, terms
from boundkit.logic.calculus import derivative, has_derivative
from boundkit.logic.contexts import Context
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.props import Rel, ge
from boundkit.logic.solving import linear_form, roots
from boundkit.logic.terms import HALF, ONE, Term
from boundkit.prover.structure import events
from boundkit.prover.structure.preparing import at_once
from boundkit.prover.structure.search import (
    StructureSearch,
    atoms,
    ground,
    integral_of,
    integrals_by_range,
    is_about_vectors,
    is_opened,
    sides,
    universals,
    with_atoms,
)

_MAX_TRIED = 24


def _of_hypotheses(goal: Goal, integral: Term, x: Term, inside: Context) -> Iterator[Integrate]:
    """Each "for all" at the running point, weighted so that it bounds the integrand."""
    body = binders.body_at(integral, x)
    instances = (
        fact for term in universals(goal) for fact in inside.instances(term, body, *sides(goal.conclusion))
    )
    known = [fact for fact in dict.fromkeys(instances) if isinstance(fact, Rel)]
    for lower, upper in combinations((fact.term for fact in known if fact.op in (">", ">=")), 2):
        # Between two bounds, a square lies below its chord.
        if x.name in lower.variables - (lower + upper).variables and body in terms.summands(
            multiplied_out(-lower * upper)
        ):
            yield from integral_of(integral, x, lower * upper)
    for fact in known:
        if fact.op not in (">", ">=", "=") or x.name not in fact.term.variables:
            continue
        shared = [atom for atom in atoms(fact.term) if atom in atoms(body) and x.name in atom.variables]
        for atom in shared:
            unknown = terms.var("t#")
            weight, line = body / atom, linear_form(with_atoms(fact.term, {atom: unknown}), unknown.name)
            if atom not in atoms(weight) and line:
                ways = (1,) if fact.op == "=" else [w for w in (1, -1) if inside.shows(ge(w * weight))]
                for way in ways:
                    yield from integral_of(integral, x, way * weight * fact.term, fact.op)
            elif line and line[0].op == "num" and x.name not in line[1].variables:
                bounded = with_atoms(body, {atom: -line[1] / line[0]})
                for way in (1, -1):
                    yield from integral_of(integral, x, way * (bounded - body))
            elif not line:
                ends = roots(with_atoms(fact.term, {atom: unknown}), unknown.name)[:1]
                for end in (end for end in ends if x.name not in end.variables):
                    yield from integral_of(integral, x, with_atoms(body, {atom: end}) - body)
                yield from integral_of(integral, x, fact.term, fact.op)


def _of_tangents(goal: Goal, integral: Term, x: Term) -> Iterator[tuple[Integrate, str]]:
    """Jensen's inequality for the outermost function in the integrand, by its tangent at the mean."""
    body, mass, t = binders.body_at(integral, x), binders.mass(integral), terms.var("t#")
    for factor in terms.factors(body) if mass else ():
        if factor.op == "log" and factor.args[0] in terms.factors(body):
            # An entropy is the mean of log(1/p).
            p = factor.args[0]
            mean = mass / binders.with_body(integral, x, p)
            slack = p * (terms.log(mean) + factor - 1) + 1 / mean
            yield from ((law, "log") for law in integral_of(integral, x, slack))
            continue
        is_function = factor.op in ("exp", "log", "abs") or (
            factor.op == "pow" and x.name not in factor.args[1].variables
        )
        if not is_function or x.name not in factor.variables:
            continue
        argument, weight = factor.args[0], body / factor
        total = mass if weight is ONE else binders.with_body(integral, x, weight)
        if weight is not ONE and total not in goal.parts:
            continue
        mean = binders.with_body(integral, x, weight * argument) / total
        outer = terms.rebuilt(factor, t, *factor.args[1:])
        if factor.op == "abs":
            slacks = [factor + argument, factor - argument]
        elif outer is t**HALF:
            # The tangent of the square, unlike that of the root, is there at 0 too.
            slacks = [
                argument - 2 * factor * integral / total + (integral / total) ** 2,
                *_of_norm(integral, x, factor),
            ]
        elif has_derivative(outer, t.name):
            value, slope = (with_atoms(part, {t: mean}) for part in (outer, derivative(outer, t.name)))
            slacks = [way * (factor - value - slope * (argument - mean)) for way in _bends(outer)]
        else:
            continue
        name = {"pow": "a power", "abs": "the absolute value"}.get(factor.op, factor.op)
        yield from ((law, name) for slack in slacks for law in integral_of(integral, x, weight * slack))


def _of_norm(integral: Term, x: Term, norm: Term) -> Iterator[Term]:
    """A norm is at least the length of its vector along the integral of those vectors."""
    squares, i = norm.args[0], terms.unique_variable()
    if squares.op == "sum" and x.name not in binders.range_of(squares).variables:
        coordinate, exponent = terms.split_exponent(binders.body_at(squares, i))
        whole = binders.with_body(integral, x, binders.body_at(integral, x) / norm * coordinate)
        if exponent == 2:
            length = binders.with_body(squares, i, whole**2) ** HALF
            yield norm * length - binders.with_body(squares, i, coordinate * whole)


def _bends(function: Term) -> tuple[int, ...]:
    """1 if it may be convex, and -1 if it may be concave."""
    if function.op != "pow":
        return (1,) if function.op == "exp" else (-1,)
    exponent = function.args[1]
    return (1, -1) if exponent.op != "num" else (-1,) if 0 < exponent.value < 1 else (1,)


def _comparisons(integrals: list[Term]) -> Iterator[Integrate]:
    for first, second in combinations(integrals, 2):
        if not first.variables.isdisjoint(second.variables) and not any(
            part.op == "at" for part in binders.all_parts(first)
        ):
            for way in (ONE, -ONE):
                yield Integrate(((first, way), (second, -way)))


def _against_maxima(goal: Goal, integrals: list[Term], x: Term) -> Iterator[Integrate]:
    """The integral of f*g is at most that of |f| times the largest |g|."""
    suprema = [atom for atom in atoms(*sides(goal.conclusion, *ground(goal))) if atom.op == "sup"]
    for product, size in permutations(integrals, 2) if suprema else ():
        weight = binders.body_at(size, x)
        rest = binders.body_at(product, x) / (weight.args[0] if weight.op == "abs" else weight)
        for supremum in (
            supremum for supremum in suprema if binders.body_at(supremum, x) in (rest, abs(rest))
        ):
            yield from (Integrate(((size, supremum), (product, way))) for way in (ONE, -ONE))


def facts(search: StructureSearch, goal: Goal, old: list[Term]) -> list[Integrate]:
    """Given the `old` integrals of an earlier round, it only brings the hypotheses to bear on the others."""
    candidates: list[Integrate] = []
    for group in integrals_by_range(*sides(goal.conclusion, *ground(goal))):
        x = new_point(goal)
        inside = goal.context.assuming(binders.membership(group[0], x))
        for integral in () if is_opened(goal, group) else group:
            if integral not in old:
                candidates += _of_hypotheses(goal, integral, x, inside)
            if old:
                continue
            for law, name in _of_tangents(goal, integral, x) if not is_about_vectors(integral) else ():
                candidates.append(search.named(law, f"by Jensen's inequality for {name}"))
            candidates += (search.named(*pair) for pair in events.bounds(goal, integral, group, x))
        if not old and not is_opened(goal, group):
            candidates += (
                search.named(law, "by Hölder's inequality") for law in _against_maxima(goal, group, x)
            )
            candidates += _comparisons(group)
    return search.usable(islice(dict.fromkeys(candidates), _MAX_TRIED), goal, partial(at_once, search))
