"""Bounds on a random quantity that hypotheses and laws suggest. Whoever uses them must prove them."""

from collections.abc import Iterator

from boundkit.kernel.goal import Goal
from boundkit.logic import distributions, props, terms
from boundkit.logic.polynomials import apart
from boundkit.logic.props import Prop, Rel, ge
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.prover.structure.probability.looking import law_of, stated
from boundkit.prover.structure.search import atoms, ground, universals

Interval = tuple[Term, Term]


def _facts(goal: Goal, value: Term, x: Term) -> Iterator[Prop]:
    for fact in stated(goal, "@in"):
        if fact.args[0] is x:
            yield distributions.support(fact.args[1], x)
            for variable in atoms(value):
                if found := law_of(goal, variable, x, fact.args[1]):
                    yield distributions.support(found[1], variable)
    yield from ground(goal)
    for universal in universals(goal):
        yield from goal.context.instances(universal, value)


def _slacks(fact: Prop) -> Iterator[Term]:
    """Terms that the fact shows not to be negative, with absolute values opened."""
    for part in props.conjuncts(fact):
        if isinstance(part, Rel) and part.op in (">", ">=", "="):
            for slack in (part.term, -part.term) if part.op == "=" else (part.term,):
                pairs = map(terms.split_coefficient, terms.summands(slack))
                size = next((core for share, core in pairs if core.op == "abs" and share < 0), None)
                yield from (
                    (terms.replace(slack, {size: way * size.args[0]}) for way in (1, -1)) if size else [slack]
                )
        elif part.op == "or":
            zeros = [case.term for case in props.relations([part]) if case.op == "="]
            if len(zeros) == 2 == len(part.parts) and (gap := zeros[0] - zeros[1]).op == "num":
                yield from (zeros[0], -zeros[1]) if gap.value > 0 else (zeros[1], -zeros[0])


def _stated(goal: Goal, value: Term, x: Term) -> Interval | None:
    shares, ends = apart(value, x.name), dict[bool, Term]()
    offset = shares.pop(ONE, ZERO)
    for slack in (slack for fact in _facts(goal, value, x) for slack in _slacks(fact)):
        own = apart(slack, x.name)
        rest = own.pop(ONE, ZERO)
        ratios = {share / own[part] for part, share in shares.items()} if own.keys() == shares.keys() else ()
        if len(ratios) == 1 and (ratio := ratios.pop()).op == "num":
            ends.setdefault(ratio.value > 0, offset - ratio * rest)
    if True not in ends and goal.shows(ge(value)):
        ends[True] = ZERO
    return (ends[True], ends[False]) if len(ends) == 2 else None


def _scaled(goal: Goal, share: Term, ends: Interval) -> Interval | None:
    low, high = ends
    if goal.shows(ge(share)) or goal.shows(ge(-share)):
        return (share * low, share * high) if goal.shows(ge(share)) else (share * high, share * low)
    return (abs(share) * low, abs(share) * high) if low is -high else None


def interval(goal: Goal, value: Term, x: Term) -> Interval | None:
    """Ends that do not hold x, between which the value seems to lie."""
    if x.name not in value.variables:
        return value, value
    if value.op in terms.TRUTHS:
        return ZERO, ONE
    if found := _stated(goal, value, x):
        return found
    if value.op not in ("add", "mul") and not (value.op == "pow" and value.args[1] is terms.num(2)):
        return None
    parts = [interval(goal, part, x) for part in (value.args[:1] * 2 if value.op == "pow" else value.args)]
    ends = list(filter(None, parts))
    if len(ends) < len(parts):
        return None
    if value.op == "add":
        return terms.add(*(low for low, _ in ends)), terms.add(*(high for _, high in ends))
    share = terms.mul(*(low for low, high in ends if low is high))
    moving = [(low, high) for low, high in ends if low is not high]
    if len(moving) == 1:
        return _scaled(goal, share, moving[0])
    if not all(low is -high or goal.shows(ge(low)) for low, high in moving):
        return None
    most = terms.mul(*(high for _, high in moving))
    return _scaled(goal, share, (ZERO if goal.shows(ge(value / share)) else -most, most))
