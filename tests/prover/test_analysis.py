"""The laws of integrals and series against mpmath. Each has twins that lack one of its side conditions."""

import math
from random import Random

import mpmath
import pytest

from boundkit.kernel import analysis as law
from boundkit.kernel.calculus import End
from boundkit.kernel.goal import Goal, RuleError
from boundkit.logic import binders, props, terms
from boundkit.logic.differentials import Differentiation
from boundkit.logic.probability import OUTCOMES
from boundkit.logic.props import TRUE, all_of, ge, gt
from boundkit.logic.terms import HALF, ONE, PI, ZERO, as_term, atan, cos, exp, log, num, sin
from boundkit.prover.search import Search
from boundkit.prover.strategy import tactics_for
from boundkit.prover.structure import strategy
from boundkit.prover.structure.analysis import integrals, plans
from boundkit.prover.structure.search import StructureSearch

x = terms.var("x")
GOAL = Goal.of([], TRUE)
UP, DOWN = End(None, -1, True), End(None, 1, True)
FUNCTIONS = {
    "add": lambda *args: sum(args),
    "mul": lambda *args: math.prod(args),
    "pow": mpmath.power,
    "abs": abs,
    "max": max,
    "pi": lambda: mpmath.pi,
    "logfact": lambda n: mpmath.loggamma(n + 1),
    ">": lambda value: int(value > 0),
    ">=": lambda value: int(value >= 0),
    **{name: getattr(mpmath, name) for name in ("exp", "log", "sin", "cos", "atan", "erfc")},
}


def value(term, at=None):
    """By mpmath. An integral is cut at 0 and at 1, where the kinks of these tests are."""
    at = at or {}
    if term.op in ("num", "var"):
        return at[term.name] if term.op == "var" else mpmath.mpf(int(term.value.p)) / int(term.value.q)
    if term.op not in terms.BINDERS:
        return FUNCTIONS[term.op](*(value(arg, at) for arg in term.args))

    def body(point):
        return value(term.args[0], {**at, term.name: point})

    if term.op == "series":
        return mpmath.nsum(body, [int(value(term.args[1], at)), mpmath.inf])
    if term.op == "sum":
        return sum(map(body, range(int(value(term.args[1], at)), int(value(term.args[2], at)) + 1)))
    low, high = -mpmath.inf, mpmath.inf
    for side in props.relations([props.statement(term.args[1])]):
        start, end = (value(side.term, {**at, term.name: point}) for point in (0, 1))
        low, high = (max(low, -start), high) if end > start else (low, min(high, start))
    return mpmath.quad(body, [low, *(k for k in (0, 1) if low < k < high), high]) if low < high else 0


def function(body):
    return binders.function(["x"], as_term(body))


def area(body, low, high):
    return law.integral(function(body), *(None if end is None else as_term(end) for end in (low, high)))


def series(body, first=1):
    return terms.bind("series", "x", body, num(first))


def closed(low, high):
    return End(as_term(low), 1), End(as_term(high), -1)


def new_search():
    return StructureSearch(strategy.TACTICS, Search(tactics_for, math.inf), 0, math.inf)


def is_proved(goal):
    return plans.condition(new_search(), 0, goal) is not None


def applies(use):
    try:
        return all(map(is_proved, use.conditions(GOAL)))
    except RuleError:
        return False


def fundamental(body, low, high, primitive, values, sign=0):
    whole = area(body, low.place, high.place)
    return law.Fundamental(whole, function(primitive), low, high, tuple(map(as_term, values)), sign)


def substitute(whole, change, slope, inverse, low, high):
    return law.Substitute(whole, *map(function, (change, slope, inverse)), as_term(low), as_term(high))


FROM_0, FROM_1, TO_1 = End(ZERO, 1, True), End(ONE, 1), End(ONE, -1)
HARMONIC = terms.bind("sum", "x", 1 / x, ONE, num(80))
UNIT = all_of(gt(x), gt(1, x))
TRUE_USES = {
    "a closed interval": fundamental(1 / x, *closed(1, 2), log(x), (0, log(num(2)))),
    "a pole at an end": fundamental(x**-HALF, FROM_0, TO_1, 2 * x**HALF, (0, 2)),
    "the whole line": fundamental(1 / (1 + x**2), DOWN, UP, atan(x), (-PI / 2, PI / 2), sign=1),
    "a factorial": law.Euler(num(5, 2), num(3)),
    "a cut": law.Cut(area(abs(x), -1, 2), (-ONE, ZERO, num(2))),
    "linearity": law.Linear(area(x + 2 * x**2, 0, 1), ((area(x, 0, 1), ONE), (area(x**2, 0, 1), num(2)))),
    "skipped terms": law.Linear(series(3 / x**2), ((series(x**-2, 3), num(3)),), skipped=2),
    "a substitution": substitute(area(exp(-x), 0, 4), x**2, 2 * x, x**HALF, 0, 2),
    "a reflection": substitute(area(exp(x), 0, 1), 1 - x, -1, 1 - x, 0, 1),
    "rectangles above": law.Rectangles(HARMONIC, function(1 / x), function(x), -1),
    "rectangles below": law.Rectangles(HARMONIC, function((x - 1) ** -HALF), function(x), 1),
    "telescoping": law.PartialSums(series(1 / x - 1 / (x + 1)), function(1 - 1 / (x + 1)), ONE, 0),
    "a bound on the sums": law.PartialSums(series(x**-2), function(2 - 1 / x), num(2), 1, is_monotone=True),
    **{f"the series {name}": law.KnownSum(name, -HALF) for name in law.CONVERGENT},
}
FALSE_USES = {
    "a pole inside": fundamental(x**-2, *closed(-1, 1), -1 / x, (1, -1), sign=1),
    "a jump of the primitive": fundamental(-1 / (1 + x**2), *closed(-1, 1), atan(1 / x), (-PI / 4, PI / 4)),
    "reversed limits": fundamental(ONE, *closed(2, 1), x, (2, 1)),
    "a wrong primitive": fundamental(x, *closed(0, 1), x**2, (0, 1)),
    "a wrong value": fundamental(2 * x, *closed(0, 1), x**2, (0, 2)),
    "divergence": fundamental(1 / x, FROM_1, UP, log(x), (0, 0), sign=1),
    "no absolute convergence": fundamental(cos(x) / x - sin(x) / x**2, FROM_1, UP, sin(x) / x, (sin(ONE), 0)),
    "a shorter range": law.Fundamental(area(ONE, 0, 2), function(x), *closed(0, 1), (ZERO, ONE)),
    "a longer range": law.Fundamental(area(ONE, 0, 1), function(x), *closed(0, 2), (ZERO, num(2))),
    "an exponential that grows": law.Euler(ONE, -ONE),
    "too steep a pole": law.Euler(-ONE, ONE),
    "a cut outside": law.Cut(area(x, 0, 1), (ZERO, num(2), ONE)),
    "a part that diverges": law.Cut(area(1 / x, 0, 2), (ZERO, ONE, num(2)), from_parts=True),
    "parts that diverge": law.Linear(
        series(1 / x - 1 / (x + 1)), ((series(1 / x), ONE), (series(1 / (x + 1)), -ONE))
    ),
    "a range that is not empty": law.Linear(area(x, 0, 1), ()),
    "a map that covers twice": substitute(area(ONE, 0, 1), x**2, 2 * x, x**HALF, -1, 1),
    "a map that is not onto": substitute(area(ONE, 0, 4), x**2, 2 * x, x**HALF, 0, 1),
    "a wrong slope": substitute(area(ONE, 0, 4), x**2, x, x**HALF, 0, 2),
    "rectangles the wrong way": law.Rectangles(HARMONIC, function(1 / x), function(x), 1),
    "edges that fall": law.Rectangles(HARMONIC, function(ONE), function(-x), 1),
    "cells with no width": law.Rectangles(HARMONIC, function(ONE), function(ZERO), 1),
    "a wrong limit": law.PartialSums(series(1 / x - 1 / (x + 1)), function(1 - 1 / (x + 1)), HALF, 0),
    "sums that fall without end": law.PartialSums(series(-1 / x), function(ZERO), ZERO, 1, is_monotone=True),
    "a series that does not exist": law.PartialSums(series(-1 / x), function(ZERO), ZERO, 1),
    "beyond the radius": law.KnownSum("log", ONE),
    "the power 1 at infinity": law.Converges(area(1 / x, 1, None), FROM_1, UP, (ZERO, ONE)),
    "the power 1 at a point": law.Converges(area(1 / x, 0, 1), FROM_0, TO_1, (ONE, ZERO)),
    "a pole at a closed end": law.Converges(area(1 / x, 0, 1), *closed(0, 1)),
    "a range beyond the interval": law.Converges(area(1 / x, 1, None), *closed(1, 2)),
    "the harmonic series": law.Converges(series(1 / x), FROM_1, UP, (ZERO, num(2))),
    "a body that grows": law.Converges(binders.supremum("x", UNIT, 1 / x), FROM_0, TO_1, (ONE, ZERO), HALF),
    "a majorant that is smaller": law.Dominated(series(1 / x), series(x**-2)),
    "a majorant on less": law.Dominated(area(x**-2, 0, 1), area(x**-2, HALF, 1)),
    "no bound": law.Bounded(binders.supremum("x", UNIT, 1 / x), num(100), HALF),
    "no member": law.Bounded(binders.supremum("x", all_of(gt(x), gt(-x)), x), ONE, ZERO),
}


@pytest.mark.parametrize("name", TRUE_USES)
def test_a_law_states_what_mpmath_finds(name):
    use = TRUE_USES[name]
    (stated,) = (part for part in props.conjuncts(use.statement) if part.term.op != "finite")
    assert applies(use)
    slack = value(stated.term)
    assert abs(slack) < 1e-6 if stated.op == "=" else slack > 0


@pytest.mark.parametrize("name", FALSE_USES)
def test_a_law_does_not_apply_without_a_side_condition(name):
    assert not applies(FALSE_USES[name])


def tonelli(body, inner_integral):
    """For the integral over (0, 1) of the mean of a body in x and a random number."""
    outcome = terms.var("w")
    random = terms.apply("X", outcome)
    whole = area(terms.bind("mean", "w", body(random), OUTCOMES), 0, 1)
    mean = terms.bind("mean", "w", inner_integral(random), OUTCOMES)
    return law.Tonelli(whole, binders.function(["x", "w"], body(random)), mean)


def test_an_integral_and_a_mean_are_swapped_only_for_what_is_never_negative():
    assert applies(tonelli(lambda random: x * random**2, lambda random: random**2 / 2))
    assert not applies(tonelli(lambda random: x * random**2, lambda random: random**2))
    assert not applies(tonelli(lambda random: x * random, lambda random: random / 2))


def test_powers_and_logarithms_converge_just_where_they_should():
    for p in (num(-3, 2), -ONE, -HALF, ZERO):
        for q in (0, -2):
            far = x**p * log(x) ** q
            converges = p.value < -1 or (p.value == -1 and q < -1)
            assert is_proved(GOAL.asking(law.exists(area(far, 2, None)))) == converges
            assert is_proved(GOAL.asking(law.exists(series(far, 2)))) == converges
        assert is_proved(GOAL.asking(law.exists(area(x**p * log(x) ** 2, 0, 1)))) == (p.value > -1)


def drawn(choices, depth):
    """A formula that is defined for all x > 0."""
    if not depth:
        return choices.choice(
            [x, 1 + x, x**HALF, x**2, log(1 + x), exp(x) - 1, exp(-x), atan(x), 1 / x, num(2)]
        )
    first, second = drawn(choices, depth - 1), drawn(choices, choices.randrange(depth))
    return choices.choice([first + second, first - second, first * second, first / x, first / (1 + x)])


def test_limits_agree_with_values_close_by():
    found = 0
    for seed in range(150):
        term = drawn(Random(seed), 2)
        for end, point in ((FROM_0, "1e-40"), (UP, "1e40")):
            try:
                limit = end.value(GOAL, term, "x")
            except RuleError:
                continue
            with mpmath.workdps(250):
                assert abs(value(term, {"x": mpmath.mpf(point)}) - value(limit)) < 1e-9, term
            found += 1
    assert found > 100


def test_the_slope_of_a_sum_is_its_difference_quotient():
    i = terms.var("i")
    for seed in range(20):
        body = terms.substitute(drawn(Random(seed), 2), {"x": x * i / 70})
        total = terms.bind("sum", "i", body, ONE, num(70))
        expected = mpmath.diff(lambda point, total=total: value(total, {"x": point}), 0.75)
        assert value(Differentiation("x").slope(total), {"x": 0.75}) == pytest.approx(expected, abs=1e-8)


def test_the_values_that_are_proved_are_those_of_mpmath():
    search, proved = new_search(), 0
    for seed in range(14):
        whole = area(drawn(Random(seed), 1), HALF, 3)
        if plan := integrals.value_of(search, GOAL, whole):
            assert value(plan.value) == pytest.approx(value(whole), abs=1e-8)
            proved += is_proved(GOAL.asking(props.eq(whole, plan.value)))
            assert not is_proved(GOAL.asking(ge(whole, plan.value + num(1, 1000))))
    assert proved >= 6
