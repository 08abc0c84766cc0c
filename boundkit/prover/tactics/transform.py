"""Applying one increasing function to both sides."""

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.theorem import Proof
from boundkit.logic import terms
from boundkit.logic.props import ge, gt, rel
from boundkit.logic.ring import factorise
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import Term, log
from boundkit.prover.search import Search, functions_in, sampled_signs, seems_true


def _has_curved_exponential(term: Term) -> bool:
    exponents = (part.args[0] for part in terms.factors(term) if part.op == "exp")
    return any(not linear_form(exponent, x) for exponent in exponents for x in exponent.variables)


def _by_logs(search: Search, goal: Goal, depth: int, larger: Term) -> Proof | None:
    op, smaller = goal.inequality.op, larger - goal.inequality.term
    if not search.shows(goal, gt(smaller)):
        if 1 not in sampled_signs(goal, smaller) or not search.shows(goal, rel(op, larger)):
            return None
        return search.by(rules.Cases(gt(smaller)), goal, search.at(depth), search.at(0), last_first=True)
    if not search.shows(goal, gt(larger)):
        return None
    law = f"a {op} b if a > 0, b > 0, log(a) {op} log(b)"
    return search.reduce_to(rel(op, log(larger) - log(smaller)), goal, depth, law, a=larger, b=smaller)


def _sides_with_one_exponential(goal: Goal) -> list[Term]:
    """Ways to choose the larger side, such that each side has one exponential factor or none."""
    term = goal.inequality.term
    groups: dict[Term | None, list[Term]] = {}
    for part in terms.summands(term):
        exponential = next((f for f in terms.factors(part) if f.op == "exp" and f.variables), None)
        groups.setdefault(exponential, []).append(part)
    sums = [terms.add(*parts) for parts in groups.values()]
    return sums if len(sums) == 2 else []


def _logs_of_products(search: Search, goal: Goal, depth: int, nested: bool) -> Proof | None:
    for larger in _sides_with_one_exponential(goal) if depth >= nested else ():
        if sampled_signs(goal, larger) - {0} == {1}:
            parts = [
                part for side in (larger, larger - goal.inequality.term) for part, _ in factorise(side)[1]
            ]
            if nested == any(functions_in(part) for part in parts if part.op not in ("exp", "log")):
                return _by_logs(search, goal, depth - nested, larger)
    return None


def take_logs(search: Search, goal: Goal, depth: int) -> Proof | None:
    """Of a product with an exponential against another, if that nests no functions."""
    return _logs_of_products(search, goal, depth, nested=False)


def take_logs_of_functions(search: Search, goal: Goal, depth: int) -> Proof | None:
    return _logs_of_products(search, goal, depth, nested=True)


def take_logs_of_sums(search: Search, goal: Goal, depth: int) -> Proof | None:
    """Of the positive summands against the negative ones, if one side is a single exponential."""
    parts = terms.summands(goal.inequality.term)
    if depth < 1 or _sides_with_one_exponential(goal):
        return None
    for part in sorted(parts, key=lambda part: -part.size):
        signs = sampled_signs(goal, part)
        others = goal.inequality.term - part
        is_only = not any(map(_has_curved_exponential, terms.summands(others)))
        if (
            _has_curved_exponential(part)
            and is_only
            and len(signs) == 1
            and min(signs) not in sampled_signs(goal, others)
        ):
            return _by_logs(search, goal, depth, part if 1 in signs else others)
    return None


def drop_an_exponential(search: Search, goal: Goal, depth: int) -> Proof | None:
    """Of three exponentials, leaves out a positive one that is not needed, so that logs can be taken."""
    relation = goal.inequality
    parts = terms.summands(relation.term)
    if depth < 1 or len(parts) != 3 or len(relation.term.variables) < 2:
        return None
    for part in (part for part in parts if goal.signs.shows(ge(part))):
        rest = goal.asking(rel(relation.op, relation.term - part))
        if (
            any(map(_has_curved_exponential, parts))
            and _sides_with_one_exponential(rest)
            and seems_true(goal, rest.conclusion)
        ):
            law = f"a + b {relation.op} 0 if a {relation.op} 0, b >= 0"
            return search.reduce_to(rest.conclusion, goal, depth, law, a=relation.term - part, b=part)
    return None


def free_the_radicand(search: Search, goal: Goal, depth: int) -> Proof | None:
    """Squares at once if one side is the root of something transcendental."""
    parts = terms.summands(goal.inequality.term)
    rooted = [
        part
        for part in parts
        if any(terms.split_exponent(f)[1].q == 2 and functions_in(f) for f in terms.factors(part))
    ]
    return (
        square(search, goal, depth)
        if len(rooted) == 1 and functions_in(rooted[0]) == functions_in(goal.inequality.term)
        else None
    )


def square(search: Search, goal: Goal, depth: int) -> Proof | None:
    """Puts a square root on one side, and squares."""
    term, op = goal.inequality.term, goal.inequality.op
    roots = [
        f
        for part in terms.summands(term)
        for f in terms.factors(part)
        if f.variables and terms.split_exponent(f)[1].q == 2
    ]
    if depth < 1 or not roots:
        return None
    radicand = max(
        (terms.split_exponent(root)[0] for root in roots),
        key=lambda base: (len(functions_in(base)), base.size),
    )
    rooted = terms.add(
        *(
            part
            for part in terms.summands(term)
            if any(f in roots and terms.split_exponent(f)[0] is radicand for f in terms.factors(part))
        )
    )
    signs = sampled_signs(goal, rooted) - {0}
    if len(signs) != 1:
        return None
    larger = rooted if 1 in signs else term - rooted
    smaller = larger - term
    if not search.shows(goal, ge(larger)):
        return None
    if -1 in sampled_signs(goal, smaller):
        return search.by(rules.Cases(ge(smaller)), goal, search.at(depth), search.at(0), last_first=True)
    law = f"a {op} b if a >= 0, a^2 {op} b^2"
    cost = 0 if functions_in(radicand) else 1
    return search.reduce_to(rel(op, larger**2 - smaller**2), goal, depth - cost, law, a=larger, b=smaller)
