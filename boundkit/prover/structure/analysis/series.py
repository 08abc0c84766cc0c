"""The value of a series, and bounds on it: from its partial sums, or from a series that is known."""

from collections.abc import Iterator
from math import comb

from boundkit.kernel.analysis import CONVERGENT, KnownSum, Linear, PartialSums
from boundkit.kernel.calculus import End
from boundkit.kernel.goal import Goal
from boundkit.kernel.known_series import KNOWN_SERIES
from boundkit.kernel.laws import Reindex, Split
from boundkit.logic import binders, props, terms
from boundkit.logic.normal import Normaliser
from boundkit.logic.polynomials import apart
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import HALF, ONE, ZERO, Term
from boundkit.prover import proposals
from boundkit.prover.primitives import Primitives
from boundkit.prover.structure.analysis import plans
from boundkit.prover.structure.analysis.plans import Plan
from boundkit.prover.structure.search import StructureSearch

INFINITY = End(None, -1, is_open=True)
_MAX_DEGREE, _MAX_HEAD = 6, 32


def _geometric_part(body: Term, j: Term) -> tuple[Term, Term]:
    """The product of the factors that are geometric in j, and its ratio."""
    product, ratio = ONE, ONE
    for factor in terms.factors(body):
        power, count = terms.split_exponent(factor)
        if power.op == "exp":
            slope = apart(power.args[0], j.name).get(j, ZERO)
            product, ratio = product * terms.exp(slope * j), ratio * terms.exp(slope)
        elif (
            power.op == "pow"
            and j.name not in power.args[0].variables
            and (line := linear_form(power.args[1], j.name))
        ):
            product, ratio = product * factor, ratio * power.args[0] ** (line[0] * count)
    return product, ratio


def _geometric_sum(body: Term, j: Term) -> Term | None:
    """G(j) with G(j) - G(j - 1) the body, if that is a power of j times something geometric."""
    product, ratio = _geometric_part(body, j)
    rest = terms.mul(*(factor for factor in terms.factors(body / product) if j.name in factor.variables))
    base, count = terms.split_exponent(rest)
    degree = 0 if rest is ONE else int(count) if base is j and count.q == 1 else -1
    if ratio is ONE or not 0 <= degree <= _MAX_DEGREE:
        return None
    # Equate the coefficients in ratio*P(j + 1) - P(j) = j^degree, from the highest down.
    shares = [ZERO] * (degree + 1)
    for k in range(degree, -1, -1):
        higher = terms.add(*(comb(m, k) * shares[m] for m in range(k + 1, degree + 1)))
        shares[k] = (int(k == degree) - ratio * higher) / (ratio - 1)
    return body / rest * ratio * terms.add(*(share * (j + 1) ** k for k, share in enumerate(shares)))


def _telescoped(
    search: StructureSearch, goal: Goal, series: Term, running: Term | None, reason: str
) -> Plan | None:
    """`running` has the terms for its differences."""
    j, _ = plans.inside(goal, series)
    if running is None:
        return None
    opening = series.args[1]
    partial = running - terms.substitute(running - binders.body_at(series, j), {j.name: opening})
    return _limit_of_sums(search, goal, series, partial, 0, reason)


def _limit_of_sums(
    search: StructureSearch, goal: Goal, series: Term, bound: Term, way: int, reason: str
) -> Plan | None:
    j, _ = plans.inside(goal, series)
    if not (limit := plans.limit_at(goal, bound, j, INFINITY)):
        return None
    law = PartialSums(series, binders.function([j.name], bound), limit.value, way)
    return Plan((*limit.steps, search.named(law, reason)), limit.value)


def _known_multiples(goal: Goal, series: Term) -> Iterator[tuple[KnownSum, int, Term]]:
    """(known, shift, weight) such that the jth term seems the weight times the known one at j + shift."""
    j, inside = plans.inside(goal, series)
    body = binders.body_at(series, j)
    product, ratio = _geometric_part(body, j)
    bases = [f.args[0] for f in terms.factors(product) if f.op == "pow"]
    bases += [
        goal.signs.normal((way * ratio) ** HALF) for way in (1, -1) if goal.shows(props.ge(way * ratio))
    ]
    normal, holds = Normaliser(inside.assuming(props.ge(j, 3)).shows), plans.seeming(goal, series)
    for name, converges in CONVERGENT.items():
        known = KNOWN_SERIES[name]
        for x in dict.fromkeys([ratio, *bases]) if "x" in known.term.variables else [ONE]:
            for shift in (0, 1, -1, -2) if holds(props.instantiate(converges, {"x": x})) else ():
                term = normal.rewrite(terms.substitute(known.term, {"x": x, "i": j + shift}))
                own_product, own_ratio = _geometric_part(term, j)
                weight = normal(body / product * own_product / term)
                if j.name not in weight.variables and normal(own_ratio - ratio) is ZERO:
                    opening = terms.substitute(product / own_product, {j.name: ZERO})
                    yield KnownSum(name, x), shift, weight * opening


def _known(search: StructureSearch, goal: Goal, series: Term) -> Plan | None:
    start = series.args[1]
    if not (start.is_whole_number and abs(start.value) < _MAX_HEAD):
        return None
    for known, shift, weight in _known_multiples(goal, series):
        opening = terms.maximum(start + shift, known.series.args[1])
        skipped = Split(known.series, opening - 1)
        shifted = Reindex(skipped.parts[1], terms.num(shift))
        law = Linear(series, ((shifted.result, weight),), int((opening - shift - start).value))
        value = terms.replace(law.value, {shifted.result: known.value - skipped.parts[0]})
        return Plan((known, skipped, shifted, law), value)
    return None


def value_of(search: StructureSearch, goal: Goal, series: Term) -> Plan | None:
    j, _ = plans.inside(goal, series)
    body = binders.body_at(series, j)
    if not plans.is_explicit(body, j):
        return None
    geometric = _telescoped(search, goal, series, _geometric_sum(body, j), "as a geometric series")
    if plan := geometric or _known(search, goal, series):
        return plan
    shares = [(binders.with_body(series, j, part), share) for part, share in apart(body, j.name).items()]
    parts = [plan for part, _ in shares if len(shares) > 1 and (plan := value_of(search, goal, part))]
    if len(parts) == len(shares):
        value = terms.add(*(share * plan.value for (_, share), plan in zip(shares, parts, strict=True)))
        return Plan((*(step for plan in parts for step in plan.steps), Linear(series, tuple(shares))), value)
    may_telescope = body.op == "add" or len([f for f in terms.factors(body) if j.name in f.variables]) > 1
    running = _difference_of(body, j)
    if not running and may_telescope and body.is_scalar and search.level:
        running = proposals.antidifference(body, j.name, j.name)
    return _telescoped(search, goal, series, running, "since the partial sums telescope")


def _difference_of(body: Term, j: Term) -> Term | None:
    """G(j), if the body is written as G(j) - G(j - 1)."""
    for part in terms.summands(body):
        if part - terms.substitute(part, {j.name: j - 1}) is body:
            return part
    return None


def integral_bounds(
    search: StructureSearch, goal: Goal, series: Term, way: int, heads: tuple[int, ...] = (0, 1, 4, 16)
) -> Iterator[Plan]:
    """From above if `way` is 1, the roughest first: some terms as they are, and an integral for the rest."""
    j, inside = plans.inside(goal, series)
    body = binders.body_at(series, j)
    if not (primitive := Primitives(j, plans.seeming(inside, body)).of(body)):
        return

    def area(low: Term, high: Term) -> Term:
        return terms.substitute(primitive, {j.name: high}) - terms.substitute(primitive, {j.name: low})

    for count in heads:
        head = Split(series, series.args[1] + count - 1)
        (before, tail), start = head.parts, series.args[1] + count
        trapezia = area(start, j) + (binders.body_at(series, start) + body) / 2
        for bound in (area(start - 1, j), area(start, j + 1), area(start - HALF, j + HALF), trapezia):
            if plan := _limit_of_sums(search, goal, tail, bound, way, "by comparison with an integral"):
                yield Plan((head, *plan.steps) if count else plan.steps, before + plan.value)
