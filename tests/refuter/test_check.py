"""The trusted check, against plain loops and mpmath."""

import itertools
import math
import time
from collections import Counter
from fractions import Fraction
from random import Random

import mpmath
import pytest
from brute_force import OUTCOME_WEIGHTS, SET, Undefined, World, draw_term
from flint import arb

from boundkit.api.checking import statement_of
from boundkit.certified import balls, integrals
from boundkit.elaborate.problem import Problem
from boundkit.logic import binders, probability, terms
from boundkit.logic.probability import OUTCOMES
from boundkit.logic.props import TRUE, all_of, ge, gt, holds, is_integer
from boundkit.logic.terms import ONE, ZERO, apply, num, var
from boundkit.prover.structure.refuting import refuter_for
from boundkit.refuter.check.grounding import Grounder
from boundkit.refuter.check.question import Finding, examine
from boundkit.refuter.check.values import (
    Box,
    FiniteLaw,
    FiniteSet,
    Formula,
    Gradient,
    NamedLaw,
    Sequence,
    Space,
    Table,
    UnsupportedError,
    argument,
)
from boundkit.refuter.check.values import Random as RandomVariable

x, w, t = var("x"), var("w"), var("t")


@pytest.fixture(autouse=True)
def _precision():
    with balls.precision(160):
        yield


def refuter(claim, *given):
    (stated, *hypotheses), _ = statement_of(claim, given, ())
    return refuter_for(Problem(stated, hypotheses), time.monotonic() + 1000)


@pytest.fixture(scope="module")
def certifier():
    return refuter("E[X] = 0", "X is random").certifier


def exact(value):
    return num(*Fraction(value).as_integer_ratio())


def as_float(certifier, term, instance=None):
    return float(arb(certifier.enclosure(Grounder(instance or {}).number(term))).mid())


class RecordedWorld(World):
    def __init__(self, seed):
        super().__init__(seed)
        self.entries = {name: {} for name in "abpg"}

    def table(self, name, args):
        value = super().table(name, args)
        self.entries.get(name, {})[tuple(args)] = value
        return value

    def instance(self):
        tables = {
            name: Table([(tuple(map(exact, key)), exact(value)) for key, value in entries.items()], num(99))
            for name, entries in self.entries.items()
        }
        law = FiniteLaw(tuple(map(exact, OUTCOME_WEIGHTS)), tuple(map(exact, OUTCOME_WEIGHTS.values())))
        numbers = {name: exact(self.values[name]) for name in "nmdc"}
        return (
            tables | numbers | {SET.name: FiniteSet(tuple(map(exact, self.members * 2))), OUTCOMES.name: law}
        )


def test_sums_suprema_and_means_have_the_values_of_plain_loops(certifier):
    compared = 0
    for seed in range(400):
        term, world = draw_term(Random(seed)), RecordedWorld(seed)
        try:
            expected = float(world.value(term))
        except (Undefined, OverflowError):
            continue
        if abs(expected) < 1e30:
            assert as_float(certifier, term, world.instance()) == pytest.approx(expected, abs=1e-7), term
            compared += 1
    assert compared > 250


DRAWS = [("c", ()), ("s", (ONE,)), ("s", (num(2),))]
WEIGHTS = {"c": (1, 2, 3), "s": (1, 3)}


def random_space(choices):
    """X, Y and Z as an instance, and as a list of (probability, values) over the whole product."""
    looks = {name: choices.sample(DRAWS, choices.choice([1, 1, 2])) for name in "XYZ"}
    tables = {
        name: {
            atoms: choices.randint(-1, 2)
            for atoms in itertools.product(*(range(len(WEIGHTS[d[0]])) for d in draws))
        }
        for name, draws in looks.items()
    }
    laws = {
        name: FiniteLaw(tuple(map(num, range(len(ws)))), tuple(map(num, ws))) for name, ws in WEIGHTS.items()
    }
    instance = {OUTCOMES.name: Space(laws)} | {
        name: RandomVariable(tuple(looks[name]), {tuple(map(num, key)): num(v) for key, v in table.items()})
        for name, table in tables.items()
    }
    outcomes = []
    for atoms in itertools.product(range(3), range(2), range(2)):
        drawn = dict(zip(DRAWS, atoms, strict=True))
        chance = math.prod(Fraction(WEIGHTS[d[0]][a], sum(WEIGHTS[d[0]])) for d, a in drawn.items())
        outcomes.append((chance, [tables[name][tuple(drawn[d] for d in looks[name])] for name in "XYZ"]))
    return instance, outcomes


def law_of(outcomes, *places):
    law = Counter()
    for chance, values in outcomes:
        law[tuple(values[place] for place in places)] += chance
    return law


def test_probability_agrees_with_the_whole_product_space():
    X, Y, Z = (apply(name, w) for name in "XYZ")
    given_z = terms.bind("conditional", "x", apply("X", x) * apply("Y", x), apply("Z", x), OUTCOMES, Z)
    mean = terms.bind("mean", "w", given_z**2 * X, OUTCOMES)
    variables = [binders.function(["w"], each) for each in (X, Y, Z)]
    seen = Counter()
    for seed in range(150):
        instance, outcomes = random_space(Random(seed))
        grounder, of_z = Grounder(instance), law_of(outcomes, 2)
        inner = {z: sum(p * v[0] * v[1] for p, v in outcomes if (v[2],) == z) / of_z[z] for z in of_z}
        assert grounder.number(mean) is exact(sum(p * inner[v[2],] ** 2 * v[0] for p, v in outcomes))

        is_function = len(law_of(outcomes, 0, 2)) == len(of_z)
        assert grounder.number(holds(probability.is_measurable(variables[0], variables[2]))) is num(
            is_function
        )
        seen["measurable", is_function] += 1

        of_x, of_y = law_of(outcomes, 0), law_of(outcomes, 1)
        instance["L"] = FiniteLaw(tuple(num(y) for (y,) in of_y), tuple(map(exact, of_y.values())))
        assert Grounder(instance).number(holds(probability.has_law(variables[0], var("L")))) is num(
            of_x == of_y
        )
        seen["same law", of_x == of_y] += 1

        joint = law_of(outcomes, 0, 1)
        is_independent = all(joint[a + b] == of_x[a] * of_y[b] for a in of_x for b in of_y)
        try:
            assert grounder.number(holds(probability.independent(*variables[:2]))) is ONE
            assert is_independent
            seen["independent", True] += 1
        except UnsupportedError:
            seen["independent", False] += not is_independent
    assert len(seen) == 6
    assert min(seen.values()) >= 2


@pytest.mark.parametrize(
    ("indices", "is_accepted"),
    [
        ([argument(0)], True),
        ([ONE], False),
        ([argument(0), argument(0) + 1], False),
        ([argument(0) ** 2], False),
    ],
)
def test_a_family_is_independent_only_if_its_members_share_no_draw(indices, is_accepted):
    cases = {atoms: terms.add(*atoms) for atoms in itertools.product([ONE, -ONE], repeat=len(indices))}
    variable = RandomVariable(tuple(("s", (index,)) for index in indices), cases)
    grounder = Grounder({OUTCOMES.name: Space({"s": NamedLaw("rademacher", ())}), "X": variable})
    family = holds(
        probability.independent(probability.family("t", binders.function(["w"], apply("X", t, w))))
    )
    if is_accepted:
        assert grounder.number(family) is ONE
    else:
        with pytest.raises(UnsupportedError):
            grounder.number(family)


def test_a_statement_about_all_indices_agrees_with_a_wide_window(certifier):
    """Beyond 30, nothing changes the truth of these."""
    statements = [
        (lambda a, t: a(t + 1) - a(t)),
        (lambda a, t: a(t) + a(t - 2) + 1),
        (lambda a, t: a(3 - t) * a(t) + 1),
        (lambda a, t: 9 - t * a(t)),
        (lambda a, t: a(t) + t + 2),
    ]
    ranges = [(TRUE, range(-30, 31)), (ge(t, 2), range(2, 31)), (gt(1, 2 * t), range(-30, 1))]
    seen = Counter()
    for seed in range(90):
        choices = Random(seed)
        first, members = (
            choices.randint(-1, 2),
            [choices.randint(-1, 2) for _ in range(choices.randint(1, 3))],
        )
        slack, (guard, window) = choices.choice(statements), choices.choice(ranges)

        def plain(i, first=first, members=members):
            return members[min(max(i - first, 0), len(members) - 1)]

        claim = binders.for_all("t", all_of(is_integer(t), guard), ge(slack(lambda i: apply("a", i), t)))
        instance = {"a": Sequence({first + i: num(value) for i, value in enumerate(members)})}
        truth = certifier.truth(Grounder(instance).number(holds(claim)))
        assert truth in (None, all(slack(plain, i) >= 0 for i in window)), (seed, claim)
        seen[truth] += 1
    assert min(seen[True], seen[False]) >= 30


LAWS = [
    (("normal", 1, 4), lambda z: mpmath.npdf(z, 1, 2), [-mpmath.inf, 1, mpmath.inf]),
    (("uniform", -1, 2), lambda z: 1 / 3, [-1, 1, 2]),
    (("exponential", 2), lambda z: 2 * mpmath.exp(-2 * z), [0, 1, mpmath.inf]),
    (("poisson", 3), lambda k: mpmath.exp(-3) * 3**k / mpmath.factorial(k), None),
    (("binomial", 4, Fraction(1, 3)), lambda k: mpmath.binomial(4, k) * 2 ** (4 - k) / mpmath.mpf(81), None),
]
BODIES = [
    ((x - 2) ** 3, lambda z: (z - 2) ** 3),
    (x**2 * terms.exp(1 + x / 2), lambda z: z**2 * mpmath.exp(1 + z / 2)),
    (abs(x - 1), lambda z: abs(z - 1)),
    (holds(gt(x, 1)) / (1 + x**2), lambda z: (z > 1) / (1 + z**2)),
]


@pytest.mark.parametrize(("law", "density", "pieces"), LAWS, ids=[law[0][0] for law in LAWS])
def test_means_under_named_laws(certifier, law, density, pieces):
    for body, plain in BODIES:
        mean = terms.bind("mean", "x", body, probability.named_law(law[0], *map(exact, law[1:])))

        def weighted(z, plain=plain):
            return plain(mpmath.mpf(z)) * density(z)

        expected = mpmath.quad(weighted, pieces) if pieces else sum(map(weighted, range(80)))
        assert as_float(certifier, mean) == pytest.approx(float(expected), rel=1e-7, abs=1e-9), body


@pytest.mark.parametrize(
    ("law", "bodies"),
    [
        (("exponential", ONE), (terms.exp(2 * x), terms.exp(3 * x))),
        (("normal", ZERO, ONE), (terms.exp(x**2), terms.exp(x**2) / 2)),
    ],
)
def test_means_that_do_not_exist_cannot_cancel(law, bodies):
    first, second = (terms.bind("mean", "x", body, probability.named_law(*law)) for body in bodies)
    with pytest.raises(UnsupportedError):
        Grounder({}).number(first - second)


def test_a_sum_of_normal_draws_is_normal(certifier):
    space = Space({"a": NamedLaw("normal", (ONE, ONE)), "b": NamedLaw("normal", (num(2), num(4)))})
    instance = {OUTCOMES.name: space} | {name.upper(): RandomVariable(((name, ()),), {}) for name in "ab"}
    tail = terms.bind("mean", "w", holds(ge(2 * apply("A", w) - 3 * apply("B", w), 1)), OUTCOMES)
    assert as_float(certifier, tail, instance) == pytest.approx(float(1 - mpmath.ncdf(1, -4, 40**0.5)))


def area(body, *guards):
    return binders.area("x", all_of(*guards), body)


def series(body, first):
    return terms.bind("series", "x", body, num(first))


@pytest.mark.parametrize(
    ("binder", "value"),
    [
        (area(x ** num(-1, 2), gt(x), gt(1, x)), 2),
        (area(terms.log(1 / x) ** terms.HALF, gt(x), gt(1, x)), mpmath.sqrt(mpmath.pi) / 2),
        (area(terms.exp(-(x**2))), mpmath.sqrt(mpmath.pi)),
        (area(1 / (1 + x**2), gt(-x)), mpmath.pi / 2),
        (area(-terms.maximum(-ONE, -5 * terms.exp(-x)), gt(x)), 1 + mpmath.log(5)),
        (area(terms.floor(x) * abs(x - 1), gt(x), gt(3, x)), 3.5),
        (area(x, gt(x, 2), gt(1, x)), 0),
        (series(x**-2, 1), mpmath.zeta(2)),
        (series(x ** num(-3, 2), 2), mpmath.zeta(1.5) - 1),
        (series(x * num(-1, 2) ** x, 0), mpmath.mpf(-2) / 9),
        (binders.supremum("x", all_of(gt(x), gt(1, x)), x + x**2), 2),
        (binders.supremum("x", gt(x), terms.log(x) - x**2), -(1 + mpmath.log(2)) / 2),
    ],
    ids=str,
)
def test_an_enclosure_is_narrow_and_holds_the_value(certifier, binder, value):
    ball = arb(certifier.enclosure(binder))
    assert ball.rad() < 2e-3
    assert ball.overlaps(arb(float(value), 1e-14))
    assert not integrals.diverges(binder)


@pytest.mark.parametrize(
    "binder",
    [series(1 / x, 1), area(1 / x, gt(x), gt(1, x)), area(-x, gt(x)), binders.supremum("x", TRUE, x**2)],
    ids=str,
)
def test_what_diverges_has_no_enclosure(certifier, binder):
    assert integrals.diverges(binder)
    assert not balls.is_known(certifier.enclosure(binder))


def test_a_pole_inside_the_range_gives_no_enclosure():
    assert not balls.is_known(integrals.enclosure(area((x - num(1, 3)) ** -2, gt(x), gt(1, x))))


def test_a_narrow_peak_is_not_missed(certifier):
    peaked = terms.maximum(-(x**2), 5 - 10**12 * (x - num(1234567, 10**5)) ** 2)
    ball = arb(certifier.enclosure(binders.supremum("x", TRUE, peaked)))
    assert not ball.is_finite() or ball.contains(5)


z = argument(0)
SLOPE = {"gradient#f": Gradient("f", 0, 0, False)}
FAR = 10**9


@pytest.mark.parametrize(
    ("claim", "given", "fixed", "name", "good", "bad"),
    [
        # Each bad meaning fails its hypothesis only far away, or at one point.
        ("f(1) <= 0", "f is convex", SLOPE, "f", Formula(z**2), Formula(z**2 - z**3 / FAR)),
        ("f(1) <= 0", "f is 1-Lipschitz", {}, "f", Formula(z), Formula(z / 2 + z**2 / FAR)),
        ("f'(1) <= 0", "f is convex", SLOPE, "f", Formula(z**2), Formula(abs(z))),
        (
            "f(1) <= 0",
            "f is a function; f(x) >= 0 for all x",
            {},
            "f",
            Table([], ONE),
            Table([((num(FAR),), -ONE)], ONE),
        ),
        ("f(1) <= 0", "f is continuous", {}, "f", Formula(abs(z)), Table([((ONE,), ONE)], ZERO)),
        ("f(1) <= 0", "f is a function", {}, "f", Formula(z), Formula(1 / z)),
        (
            "a_1 + a_2 <= 0",
            "a_t <= 1 for all t",
            {},
            "a",
            Sequence({1: ONE}),
            Formula(1 + terms.maximum(ZERO, z - FAR)),
        ),
        ("f(c) <= 0", "f is a function", {"f": Table([], ONE)}, "c", ONE, num(-1) ** terms.HALF),
        (
            "‖u‖ <= 0",
            "K is a closed convex set; u in K",
            {"dim#": ONE, "u": (ONE,)},
            "K",
            Box((ZERO,), (ONE,)),
            FiniteSet(((ZERO,), (ONE,))),
        ),
    ],
)
def test_an_instance_that_fails_a_hypothesis_anywhere_is_refused(claim, given, fixed, name, good, bad):
    found = refuter(claim, *given.split("; "))
    assert examine(found.question, fixed | {name: good}, found.certifier) == Finding(link=0)
    assert examine(found.question, fixed | {name: bad}, found.certifier) is None
