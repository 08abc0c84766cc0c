"""That an explicit integral, series or supremum is finite."""

from collections.abc import Iterator, Sequence

from boundkit.kernel.analysis import Bounded, Converges, Cut, Dominated, Linear, PartialSums
from boundkit.kernel.calculus import End
from boundkit.kernel.goal import Goal
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.expansion import Expansion
from boundkit.logic.polynomials import apart
from boundkit.logic.props import Rel, ge, gt
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.prover.search import DIRECT
from boundkit.prover.structure import suprema
from boundkit.prover.structure.analysis import integrals, plans, series
from boundkit.prover.structure.analysis.plans import Ends, Step
from boundkit.prover.structure.matrices.optima import maximisers
from boundkit.prover.structure.search import StructureSearch

_AT_INFINITY = (terms.num(2), terms.num(9, 8), terms.num(1025, 1024))
_AT_A_POINT = (ZERO, terms.num(1, 2), terms.num(1023, 1024))


def _powers(body: Term, x: Term, end: End) -> Iterator[Term]:
    """Powers of x against which to hold the body. One that is a letter is tried with a margin too."""
    for part in terms.subterms([body]):
        if part.op == "pow" and x.name in part.args[0].variables - part.args[1].variables:
            own = [part.args[1]]
        else:
            shares = apart(part.args[0], x.name) if part.op == "exp" else {}
            own = [share for factor, share in shares.items() if factor.op == "log"]
        for power in (way * power for power in own if power.op != "num" for way in (-1, 1)):
            yield from (power, (power + 1) / 2, power - 1, power + 1)
    yield from _AT_A_POINT if end.place else _AT_INFINITY


def _small_enough(goal: Goal, law: Converges, end: End) -> tuple[Sequence[Step], Term] | None:
    x, _ = plans.inside(goal, law.binder)
    holds, is_supremum = plans.seeming(goal, law.binder), law.binder.op == "sup"
    for power in (ZERO, ONE) if is_supremum else _powers(binders.body_at(law.binder, x), x, end):
        is_enough = is_supremum or holds(gt(1, power) if end.place else gt(power, 1))
        if is_enough and (limit := plans.limit_at(goal, law.scaled(x, end, power), x, end)):
            return limit.steps, power
    return None


def _by_growth(goal: Goal, binder: Term, ends: Ends, member: Term | None = None) -> Iterator[Sequence[Step]]:
    x, _ = plans.inside(goal, binder)
    body = binders.body_at(binder, x)
    low, high = (
        End(
            place,
            way,
            (binder.op, way) != ("series", 1) and not integrals.is_continuous_at(goal, body, x, place),
        )
        for place, way in zip(ends, (1, -1), strict=True)
    )
    law = Converges(binder, low, high)
    lower, upper = (_small_enough(goal, law, end) if end.is_open else ((), ZERO) for end in (low, high))
    if lower and upper:
        yield (*lower[0], *upper[0], Converges(binder, low, high, (lower[1], upper[1]), member))


def _signs(goal: Goal, binder: Term) -> list[int]:
    x, inside = plans.inside(goal, binder)
    return [sign for sign in (1, -1) if plans.seeming(inside, binder)(ge(sign * binders.body_at(binder, x)))]


def _by_comparison(goal: Goal, binder: Term) -> Iterator[Sequence[Step]]:
    """Leaves out the factors that seem at most 1 in size, or takes the summands one by one."""
    x, inside = plans.inside(goal, binder)
    body, holds = binders.body_at(binder, x), plans.seeming(inside, binder)
    shares = tuple((binders.with_body(binder, x, part), share) for part, share in apart(body, x.name).items())
    if len(shares) > 1:
        yield [Linear(binder, shares)]
    for factor in terms.factors(body):
        is_small = factor.op in terms.TRUTHS or (holds(ge(1, factor)) and holds(ge(factor, -1)))
        if x.name in factor.variables and is_small:
            yield [Dominated(binder, binders.with_body(binder, x, abs(body / factor)))]
    for part in terms.subterms([body]):
        for way in (1, -1) if part.op == "max" else ():
            for arg in part.args:
                bound = way * terms.replace(body, {part: arg})
                if holds(ge(bound, abs(body))):
                    yield [Dominated(binder, binders.with_body(binder, x, bound))]


def _of_unknown_function(goal: Goal, area: Term, ends: Ends) -> Iterator[Sequence[Step]]:
    """As a part of an integral that exists, or as a monotone function between two ends."""
    x, _ = plans.inside(goal, area)
    body = binders.body_at(area, x)
    stated = (
        relation.term.args[0] for relation in props.relations(goal.hypotheses) if relation.term.op == "finite"
    )
    for other in dict.fromkeys([*stated, *goal.parts]):
        if other.op == "area" and binders.body_at(other, x) is body:
            yield [Dominated(area, other)]
    if all(ends):
        height = terms.add(*(abs(binders.body_at(area, end)) for end in filter(None, ends)))
        yield [Dominated(area, binders.with_body(area, x, height))]


def _of_integral(search: StructureSearch, goal: Goal, area: Term) -> Iterator[Sequence[Step]]:
    ends = plans.ends_of(goal, area)
    if ends[0] and ends[1] and goal.shows(ge(*ends)):
        yield [Linear(area, ())]
    yield from _by_growth(goal, area, ends)
    if integrals.is_empty(goal, ends):
        yield [Linear(area, ())]
    if points := integrals.kinks(goal, area, ends):
        yield [Cut(area, (ends[0], *points, ends[1]), from_parts=True)]
    for sign in _signs(goal, area)[:1]:
        if plan := integrals.by_primitive(search, goal, area, ends, sign):
            yield plan.steps
    x, inside = plans.inside(goal, area)
    body = binders.body_at(area, x)
    if (simpler := integrals.with_inner_values(search, inside, body)) is not body:
        yield [integrals.as_multiple(area, x, simpler)]
    if not plans.is_explicit(body, x):
        yield from _of_unknown_function(goal, area, ends)
    yield from _by_comparison(goal, area)


def _of_series(search: StructureSearch, goal: Goal, whole: Term) -> Iterator[Sequence[Step]]:
    yield from _by_growth(goal, whole, (whole.args[1], None))
    if plan := series.value_of(search, goal, whole):
        yield plan.steps
    for sign in _signs(goal, whole)[:1]:
        for plan in series.integral_bounds(search, goal, whole, sign, heads=(0,)):
            *signs, law = plan.steps
            assert isinstance(law, PartialSums)
            yield [*signs, PartialSums(whole, law.bound, law.limit, sign, is_monotone=True)]
    yield from _by_comparison(goal, whole)


def _of_supremum(search: StructureSearch, goal: Goal, supremum: Term) -> Iterator[Sequence[Step]]:
    x, inside = plans.inside(goal, supremum)
    low, high = ends = plans.ends_of(goal, supremum)
    body, holds = binders.body_at(supremum, x), plans.seeming(goal, supremum)
    likely = list(
        dict.fromkeys([*maximisers(goal, supremum, x), *suprema.likely_maximisers(goal.context, supremum, x)])
    )
    inner = [(low + high) / 2] if low and high else [low + 1] if low else [high - 1] if high else []
    origins = [terms.bind("tuple", x.name, ZERO, p.args[2]) for p in binders.all_parts(body) if p.op == "at"]
    candidates = (*origins[:1], ZERO, ONE, *inner, *likely)
    member = next((c for c in candidates if _is_member(search, goal, supremum, c)), None)
    if plans.is_explicit(body, x):
        yield from _by_growth(goal, supremum, ends, member)
    expansion = Expansion.given(goal.context.assuming(props.all_of(*goal.needs(likely))))
    heights = (goal.signs.normal(expansion.term(binders.body_at(supremum, point))) for point in likely)
    seems = plans.seeming(inside, supremum)
    for bound in dict.fromkeys([*heights, ZERO, ONE]):
        if not (body.is_scalar and goal.is_scalar) or (
            all(map(holds, goal.needs([bound]))) and seems(ge(bound, body))
        ):
            yield [Bounded(supremum, bound, member)]


def _is_member(search: StructureSearch, goal: Goal, supremum: Term, value: Term) -> bool:
    membership = binders.membership(supremum, value)
    if plans.is_plain(membership):
        return all(map(plans.seeming(goal, supremum), (*goal.needs([value]), membership)))
    return not goal.needs([value]) and search.prove(goal.asking(membership), 0) is not None


def is_finite(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    claim = goal.conclusion
    if not (isinstance(claim, Rel) and claim.op == ">" and claim.term.op == "finite"):
        return None
    binder = claim.term.args[0]
    ways = {"area": _of_integral, "series": _of_series, "sup": _of_supremum}[binder.op]
    try:
        return plans.by_any(search, ways(search, goal, binder), search.at(DIRECT), depth, goal)
    except integrals.UnorderedError as error:
        return plans.by_cases(search, error.comparison, depth, goal)
