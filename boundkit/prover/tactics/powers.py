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


def _below_tangents(search: Search, smaller: Term, larger: list[Term], goal: Goal) -> Proof | None:
    """The tangents touch where the larger bases are equal, and add up to the smaller."""
    base, exponent = smaller.args
    values = {power: {"x": power.args[0], "y": base / len(larger), "p": exponent} for power in larger}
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


def _at_zero(search: Search, powers: list[Term], goal: Goal) -> Proof | None:
    facts = (Instance(name, power.args) for power in powers for name in ("power.zero", "power.positive"))
    return search.by(rules.Polynomial(tuple(facts)), goal)


def by_convex_power(search: Search, goal: Goal, depth: int) -> Proof | None:
    """As in |a - b|^p <= 2^(p - 1) (|a|^p + |b|^p)."""
    slack = goal.inequality.term
    found = (
        part for part in terms.subterms([slack]) if part.op == "pow" and all(x.variables for x in part.args)
    )
    powers = [power for power in found if goal.shows(ge(power.args[0])) and goal.shows(ge(power.args[1], 1))]
    if depth == DIRECT or len(powers) < 2 or len({power.args[1] for power in powers}) > 1:
        return None
    larger = [
        power for power in powers if plausible(goal, ge(terms.replace(slack, {power: power + 1}), slack))
    ]
    others = [power for power in powers if power not in larger]
    if len(others) != 1:
        return None
    inside, is_positive = partial(_below_tangents, search, others[0], larger), gt(others[0].args[0])
    if goal.shows(is_positive):
        return inside(goal)
    return search.by(rules.Cases(is_positive), goal, inside, partial(_at_zero, search, powers))
