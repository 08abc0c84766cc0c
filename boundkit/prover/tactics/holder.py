"""Hölder's inequality for a few terms, from the weighted inequality of the means."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import product

from boundkit.kernel.goal import Goal
from boundkit.kernel.theorem import Proof
from boundkit.logic import props, terms
from boundkit.logic.props import eq, ge, gt
from boundkit.logic.terms import Term, log
from boundkit.prover.search import Search, plausible, stated_goal
from boundkit.prover.tactics.tangents import by_adding

_MOST_FACTORS, _MOST_TERMS = 3, 4


@cache
def _means(count: int) -> Goal:
    """k times a weighted arithmetic mean is at least what is no more than k times the geometric one."""
    weights, values = ([terms.var(f"{letter}{index}") for index in range(count)] for letter in "wy")
    k, z = terms.var("k"), terms.var("z")
    geometric = terms.add(log(k), *(w * log(y) for w, y in zip(weights, values, strict=True)))
    arithmetic = terms.add(*(k * w * y for w, y in zip(weights, values, strict=True)))
    signs = map(gt, (*weights, *values, k, z))
    return Goal.of([*signs, eq(terms.add(*weights), 1), ge(geometric, log(z))], ge(arithmetic, z))


def _instance(goal: Goal, whole: Term, powers: Sequence[Term], part: Term) -> dict[str, Term] | None:
    """Finds the summand of each base of which `part` is made."""
    for chosen in product(*(power.args[0].args for power in powers)):
        values = {"k": whole, "z": part}
        for index, (power, summand) in enumerate(zip(powers, chosen, strict=True)):
            values |= {f"w{index}": power.args[1], f"y{index}": summand / power.args[0]}
        if all(plausible(goal, props.instantiate(p, values)) for p in _means(len(powers)).hypotheses):
            return values
    return None


def by_holder(search: Search, goal: Goal, depth: int) -> Proof | None:
    """For a sum of products against a product of powers of sums, whose exponents add up to 1."""
    summands = terms.summands(goal.inequality.term)
    if depth < 1 or goal.inequality.op != ">=" or not 3 <= len(summands) <= _MOST_TERMS + 1:
        return None
    for whole in (summand for summand in summands if goal.signs.shows(gt(summand))):
        powers = [
            factor for factor in terms.factors(whole) if factor.op == "pow" and factor.args[0].op == "add"
        ]
        sizes = {len(power.args[0].args) for power in powers}
        if not 2 <= len(powers) <= _MOST_FACTORS or sizes != {len(summands) - 1}:
            continue
        law = _means(len(powers))
        instances = [_instance(goal, whole, powers, -part) for part in summands if part is not whole]
        if len(found := list(filter(None, instances))) == len(instances):
            slacks = [terms.substitute(law.inequality.term, values) for values in found]
            provers = [
                partial(search.via, law, prover=partial(_prove_means, search, len(powers)), values=v)
                for v in found
            ]
            return by_adding(search, goal, slacks, provers, partial(_nothing_is_left, search, found))
    return None


def _nothing_is_left(search: Search, instances: Sequence[Mapping[str, Term]], goal: Goal) -> Proof | None:
    """The weighted shares add up to 1. With a name for the whole, no root is in the way."""
    pairs = [(each[name], each[f"y{name[1:]}"]) for each in instances for name in each if name[0] == "w"]
    shares = {f"s{index}": weight * share for index, (weight, share) in enumerate(pairs)}
    law = stated_goal(f"k >= {' + '.join(f'k*{name}' for name in shares)} if {' + '.join(shares)} = 1")
    return search.via(law, goal, search.at(0), {"k": instances[0]["k"], **shares})


def _prove_means(search: Search, count: int, goal: Goal) -> Proof | None:
    """By the tangent to the logarithm at z/k."""
    ratios = [terms.var(f"y{index}") * terms.var("k") / terms.var("z") for index in range(count)]
    weighted = [terms.var(f"w{index}") * (ratio - 1 - log(ratio)) for index, ratio in enumerate(ratios)]
    slacks = [terms.var("z") * slack for slack in weighted]
    return by_adding(search, goal, slacks, [search.at(0)] * count, search.at(0))
