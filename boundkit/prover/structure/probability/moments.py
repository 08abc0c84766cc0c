"""Bounds by a first or second moment, which independence or a named law then gives a value."""

from functools import partial

from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Integrate, new_point
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.polynomials import apart, multiplied_out
from boundkit.logic.props import gt
from boundkit.logic.terms import HALF, ONE, ZERO, Term
from boundkit.prover.search import DIRECT
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.probability import normalising
from boundkit.prover.structure.probability.bounding import Bound, Bounder, from_facts, pointwise
from boundkit.prover.structure.probability.chernoff import by_indicators, is_chance, with_complements
from boundkit.prover.structure.probability.looking import marks, opened
from boundkit.prover.structure.probability.maxima import at_best_rate
from boundkit.prover.structure.probability.rewriting import Rewriter
from boundkit.prover.structure.search import StructureSearch


def _by_moment(search: StructureSearch, power: int, goal: Goal, chance: Term) -> Bound | None:
    """Markov's inequality with the power 1, and Chebyshev's with 2."""
    w, event = opened(goal, chance)
    if event.op not in (">", ">="):
        return None
    threshold = -apart(event.args[0], w.name).get(ONE, ZERO)
    size = event.args[0] + threshold
    if power == 2 and not any(part.op == "abs" for part in terms.factors(size)):
        centre = Rewriter.of(search, normalising.USUAL).normal(goal, binders.with_body(chance, w, size))
        size, threshold = size - centre, threshold - centre
    if threshold is ZERO or not search.prove(goal.asking(gt(threshold)), DIRECT):
        return None
    plain = terms.mul(
        *(part.args[0] if part.op == "abs" and power == 2 else part for part in terms.factors(size))
    )
    moment = binders.with_body(chance, w, plain**power)
    law = Integrate(((moment, threshold**-power), (chance, -ONE)))
    named = search.named(law, f"by {'Markov' if power == 1 else 'Chebyshev'}'s inequality")
    at_each = partial(
        search.having, [gt(threshold)], lambda each: by_indicators(search, [gt(threshold)], each)
    )
    prove = partial(pointwise, search, named, search.at(0) if power == 1 else at_each, partial(close, search))
    return Bound(chance, moment / threshold**power, prove)


def _is_root(term: Term) -> bool:
    body = term.args[0] if term.op in binders.PROBABILITIES else ONE
    return body.op == "abs" or (body.op == "pow" and body.args[1] is HALF)


def _by_square(search: StructureSearch, goal: Goal, average: Term) -> Bound:
    """The mean of a root is at most the root of the mean."""
    w, body = opened(goal, average)
    square = binders.with_body(average, w, body.args[0] ** (2 if body.op == "abs" else 1))
    rate = new_point(goal, average)
    law = search.named(
        Integrate(((square, 1 / rate), (average, -ONE)), rate / 4), "by Jensen's inequality for the root"
    )
    by_tangent = partial(pointwise, search, law, partial(close, search), partial(close, search))
    fact = at_best_rate(search, {"x": average, "a": square, "c": ONE / 4}, rate, by_tangent)
    return Bound(average, square**HALF, from_facts(search, [fact]))


def bound_by_moments(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    if not goal.is_inequality or not any(
        is_chance(part) or _is_root(part) for part in binders.all_parts(goal.inequality.term)
    ):
        return None
    excess, facts = with_complements(search, goal)
    bounders = [Bounder(search, _is_root, partial(_by_square, search))]
    # A moment never gives an exponential tail.
    powers = () if "exp" in marks(goal.inequality.term) else (2, 1)
    bounders += [Bounder(search, is_chance, partial(_by_moment, search, power)) for power in powers]
    for bounder in bounders:
        bound = bounder.combination(goal, excess)
        if bound and multiplied_out(bound.value) is not multiplied_out(excess):
            enough = props.rel(goal.inequality.op, -bound.value), search.at(depth)
            if proof := from_facts(search, [enough, *facts, bound.fact])(goal):
                return proof
    return None
