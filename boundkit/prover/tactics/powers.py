"""Convexity of x^p for a letter p >= 1. Its base may be 0, where it has no logarithm to work with."""

from functools import partial

from boundkit.kernel import rules
from boundkit.kernel.facts import Instance
from boundkit.kernel.goal import Goal
from boundkit.kernel.theorem import Proof
from boundkit.logic import terms
from boundkit.logic.props import ge, gt
from boundkit.logic.terms import Term, log
from boundkit.prover.search import DIRECT, Prover, Search, plausible

_x, _y, _p = map(terms.var, "xyp")
_LINE = _y**_p * (1 + _p * (_x / _y - 1))
_TANGENT = Goal.of([ge(_x), gt(_y), ge(_p, 1)], ge(_x**_p, _LINE))
_INSIDE = (
    Instance("exp.convex", (_p * log(_x), (_p - 1) * log(_y) + log(_x))),
    Instance("log.concave", (_y, _x)),
)
_AT_ZERO = (Instance("power.zero", (_x, _p)), Instance("power.positive", (_y, _p)))


def _tangent(search: Search, goal: Goal) -> Proof | None:
    cases = (partial(search.by, rules.Polynomial(facts)) for facts in (_INSIDE, _AT_ZERO))
    return search.by(rules.Cases(gt(_x)), goal, *cases)


def _as_power(part: Term) -> tuple[Term, Term] | None:
    """Its base and exponent. Where the base is positive, the normal form has made it exp(p log(x))."""
    if part.op == "pow":
        return part.args[0], part.args[1]
    logs = (
        [factor for factor in terms.factors(part.args[0]) if factor.op == "log"] if part.op == "exp" else []
    )
    return (logs[0].args[0], part.args[0] / logs[0]) if len(logs) == 1 else None


def _below_tangents(
    search: Search, larger: dict[Term, Term], base: Term, exponent: Term, goal: Goal
) -> Proof | None:
    """`larger` are powers with their bases. The tangents touch at equal shares of the smaller `base`."""
    values = {power: {"x": own, "y": base / len(larger), "p": exponent} for power, own in larger.items()}
    lines = {power: terms.substitute(_LINE, each) for power, each in values.items()}
    if not plausible(goal, ge(terms.replace(goal.inequality.term, lines))):
        return None
    then: Prover = partial(search.by, rules.Polynomial())
    for each in values.values():
        rule = rules.Apply(_TANGENT, tuple(each.items()), "By the tangent of a convex power")
        then = partial(_with_tangent, search, rule, then)
    return then(goal)


def _with_tangent(search: Search, rule: rules.Apply, then: Prover, goal: Goal) -> Proof | None:
    return search.by(rule, goal, partial(_tangent, search), then)


def by_convex_power(search: Search, goal: Goal, depth: int) -> Proof | None:
    """As in |a - b|^p <= 2^(p - 1) (|a|^p + |b|^p)."""
    slack = goal.inequality.term
    powers = {
        part: pair
        for part in (terms.subterms([slack]) if depth != DIRECT else ())
        if (pair := _as_power(part)) and all(each.variables for each in pair)
        if goal.shows(ge(pair[0])) and goal.shows(ge(pair[1], 1))
    }
    if len(powers) < 2 or len({exponent for _, exponent in powers.values()}) > 1:
        return None
    larger = {
        power: base
        for power, (base, _) in powers.items()
        if plausible(goal, ge(terms.replace(slack, {power: power + 1}), slack))
    }
    others = [pair for power, pair in powers.items() if power not in larger]
    if len(others) != 1:
        return None
    inside, is_positive = partial(_below_tangents, search, larger, *others[0]), gt(others[0][0])
    if goal.shows(is_positive):
        return inside(goal)
    facts = (Instance(name, pair) for pair in powers.values() for name in ("power.zero", "power.positive"))
    return search.by(
        rules.Cases(is_positive), goal, inside, partial(search.by, rules.Polynomial(tuple(facts)))
    )
