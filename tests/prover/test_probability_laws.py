"""Each law of probability, at random on small spaces: where its conditions are true, so is its statement.

The oracle lists every outcome. It decides independence, laws and domination by counting, so the hypotheses
of a goal are just those candidates that are true on the space at hand.
"""

import math
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

import mpmath
import pytest
from brute_force import Undefined, World

from boundkit.kernel.goal import Goal, RuleError
from boundkit.kernel.probability.conditioning import Forget, PullOut, Tower
from boundkit.kernel.probability.distributions import Density, Moment, Reweigh, Support, Transfer, Weigh
from boundkit.kernel.probability.independence import Decouple, Draws, Factorise, Redraw, Regroup, SameLaw
from boundkit.logic import binders, distributions, probability, props, terms
from boundkit.logic.probability import OUTCOMES, mean, named_law
from boundkit.logic.props import TRUE, ge, holds, ne
from boundkit.logic.terms import ONE, ZERO, apply, num

i, j, k, w, v = map(terms.var, "ijkwv")
P, Q, here = map(terms.var, ("P", "Q", "here"))
SAMPLE = probability.sample(P, num(2))
INDICES = (1, 2, 3)


class Space(World):
    """An outcome is three bits. X_1, X_2, X_3 and Y are functions of them, often of one bit each."""

    def __init__(self, seed):
        super().__init__(seed)
        choices, self.tabled = Random(seed), {}
        biases = [Fraction(choices.choice([3, 3, 3, 2]), 6) for _ in range(3)]
        self.laws = {
            "outcomes": {
                bits: math.prod(p if bit else 1 - p for p, bit in zip(biases, bits, strict=True))
                for bits in product((0, 1), repeat=3)
            },
            "P": choices.choice(
                [{0: Fraction(1, 2), 1: Fraction(1, 2)}, {0: Fraction(1, 3), 1: Fraction(2, 3)}]
            ),
            "Q": choices.choice(
                [{0: Fraction(1, 4), 1: Fraction(1, 4), 2: Fraction(1, 2)}, {1: Fraction(1)}]
            ),
        }
        # With the sum of two bits modulo 2, the three are independent in pairs, and not mutually.
        self.reads = {("X", 1): [0], ("X", 2): [1], ("X", 3): choices.choice([[2], [2], [0, 1], [1], []])}
        self.reads["Y",] = choices.choice([[2], [2], [0], []])
        self.values = {OUTCOMES.name: "outcomes", "P": "P", "Q": "Q", "k": choices.choice(INDICES)}
        self.values["here"] = choices.choice([*self.laws["outcomes"]])

    def weights(self, law):
        if isinstance(law, str):
            return self.laws[law]
        each = self.weights(law[1])
        return {draws: math.prod(each[x] for x in draws) for draws in product(each, repeat=int(law[2]))}

    def law_of(self, space, variable):
        found = Counter()
        for outcome, weight in self.weights(space).items():
            found[variable(outcome)] += weight
        return dict(found)

    def are_independent(self, space, members):
        variables = []
        for member in members:
            variables += [member[1](index) for index in INDICES] if isinstance(member, tuple) else [member]
        joint = self.law_of(space, lambda outcome: tuple(variable(outcome) for variable in variables))
        each = [self.law_of(space, variable) for variable in variables]
        return all(
            joint.get(values, 0) == math.prod(law[x] for law, x in zip(each, values, strict=True))
            for values in product(*each)
        )

    def table(self, name, args):
        match name, args:
            case "X" | "Y", (*indices, bits):
                return sum(bits[place] for place in self.reads.get((name, *indices), [])) % 2
            case "@in", (x, law):
                return int(x in self.weights(law))
            case "@independent", (space, *members):
                return int(self.are_independent(space, members))
            case "@has_law", (space, variable, law):
                return int(self.law_of(space, variable) == self.weights(law))
            case "@dominated", (law, base):
                return int(self.weights(law).keys() <= self.weights(base).keys())
            case "@density", (law, base, x):
                return self.weights(law).get(x, 0) / self.weights(base).get(x, 1)
            case "@sample" | "@family" | "@jointly", _:
                return (name, *args)
            case _ if name.startswith("x#"):  # The arbitrary function of SameLaw: its mean tells the law.
                return 1000 ** int(args[0])
        if (name, *args) not in self.tabled:
            self.tabled[name, *args] = super().table(name, args)
        return self.tabled[name, *args]

    def value(self, term, values=None):
        values = self.values if values is None else values
        if term.op in ("=", "!=") and len(pair := terms.summands(term.args[0])) == 2:
            cores = [terms.split_coefficient(part)[1] for part in pair]
            if all(core.name == "@jointly" for core in cores):
                return int((self.value(cores[0], values) == self.value(cores[1], values)) == (term.op == "="))
        return super().value(term, values)

    def truth(self, prop, values=None):
        return bool(self.value(holds(prop), values))

    def range(self, term, values):
        if term.op == "mean":
            return self.weights(self.value(term.args[1], values))
        if term.op == "conditional":
            weights, wanted = self.weights(self.value(term.args[2], values)), self.value(term.args[3], values)
            cell = [x for x in weights if self.value(term.args[1], values | {term.name: x}) == wanted]
            return {x: weights[x] / sum(weights[y] for y in cell) for x in cell}
        if term.op in ("forall", "sup"):
            points = self.points(term.name, [props.statement(term.args[1])], values)
            return {x: 1 for x in points if self.meets(term.args[1], values | {term.name: x})}
        return super().range(term, values)

    def bound(self, term, values):
        if term.op == "function":
            return lambda x: self.value(term.args[0], values | {term.name: x})
        return super().bound(term, values)

    def points(self, name, statements, values):
        for relation in props.relations(statements):
            if relation.term.name == "@in" and relation.term.args[0].name == name:
                return self.weights(self.value(relation.term.args[1], values))
        return range(5)

    def satisfies(self, goal):
        """At every value of the variables that the kernel has brought in. A function has its table."""
        parts = [
            part
            for term in props.subterms_of([*goal.hypotheses, goal.conclusion])
            for part in binders.all_parts(term)
        ]
        new = sorted(
            {part.name for part in parts if part.op == "var" and part.name[0] != "#"} - self.values.keys()
        )
        asked = [prop for prop in goal.hypotheses if not props.variables_of(prop).isdisjoint(new)]
        for point in product(*(self.points(name, goal.hypotheses, self.values) for name in new)):
            values = self.values | dict(zip(new, point, strict=True))
            with suppress(Undefined):
                if all(self.truth(prop, values) for prop in asked) and not self.truth(
                    goal.conclusion, values
                ):
                    return False
        return True


def variable(value):
    return binders.function([w.name], value)


X, Y = (
    (lambda index, outcome=w: apply("X", terms.as_term(index), outcome)),
    (lambda outcome=w: apply("Y", outcome)),
)
FIRST_TWO = probability.family(
    "i", variable(terms.choice(holds(binders.between(i, ONE, num(2))), X(i), ZERO))
)
CANDIDATES = [
    probability.independent(probability.family("i", variable(X(i)))),
    probability.independent(probability.family("i", variable(X(i))), variable(Y())),
    probability.independent(FIRST_TWO, variable(Y())),
    probability.independent(variable(probability.jointly(X(1), X(2))), variable(Y())),
    probability.independent(variable(X(1)), variable(X(3))),
    probability.independent(variable(X(2)), variable(X(3))),
    *(probability.has_law(variable(value), P) for value in (X(1), X(3), Y())),
    probability.is_dominated(P, Q),
    probability.is_dominated(Q, P),
    binders.member(here, OUTCOMES),
    binders.between(k, ONE, num(3)),
]


def reading(choices, outcome, law=OUTCOMES, indices=(1, 2, 3, k)):
    index = terms.as_term(choices.choice(indices))
    if law is SAMPLE:
        return choices.choice([terms.at(outcome, index, num(2))] * 3 + [apply("A", outcome)])
    others = terms.bind("sum", "j", holds(ne(j, index)) * X(j, outcome), ONE, k)
    adaptive = X(1 + X(1, outcome), outcome)
    return choices.choice([*[X(index, outcome)] * 5, Y(outcome), Y(outcome), others, adaptive])


def body(choices, *readings):
    """An arbitrary function, which sometimes has no value."""
    return choices.choice(
        [apply("f", *readings)] * 5 + [apply("f", *readings) / (readings[0] - readings[-1] + 1)]
    )


def key(choices):
    return choices.choice([X(1), X(3), Y(), probability.jointly(X(1), X(2)), X(1) + X(2)])


def conditional(inside, given):
    return terms.bind("conditional", w.name, inside, given, OUTCOMES, terms.replace(given, {w: here}))


def decouple(choices):
    law = choices.choice([OUTCOMES, OUTCOMES, SAMPLE])
    readings = [reading(choices, outcome, law) for outcome in (w, v, v)[: choices.randint(2, 3)]]
    inside = body(choices, *readings)
    if choices.random() < 0.3:
        inside = binders.supremum("i", binders.between(i, ONE, k), i * inside)
    return Decouple(binders.function("wv", inside), law)


def factorise(choices):
    law, is_event = choices.choice([OUTCOMES, OUTCOMES, SAMPLE]), choices.random() < 0.4
    factor = apply("f", i, reading(choices, w, law, (i, i, i, 3 - i, k)))
    last = choices.choice([num(2), num(3), k])
    return Factorise(
        binders.function("iw", holds(ge(factor)) if is_event else factor), ONE, last, law, is_event
    )


def same_law(choices):
    def drawn():
        if choices.random() < 0.3:
            return Draws(
                (SAMPLE,), (binders.function("iw", terms.at(w, choices.choice([i, 3 - i, ONE]), num(2))),)
            )
        return Draws(
            (OUTCOMES,), (binders.function("iw", choices.choice([X(i), X(i), 1 - X(i), X(i + 1), X(1)])),)
        )

    statistic = apply("f", *(apply("u", num(index)) for index in INDICES))
    guard = binders.function("i", holds(binders.between(i, ONE, choices.choice([num(2), num(2), num(3)]))))
    return SameLaw(statistic, ("u",), guard, drawn(), drawn())


def regroup(choices):
    law = choices.choice([OUTCOMES, OUTCOMES, OUTCOMES, SAMPLE])
    members = [
        variable(apply("f", reading(choices, w, OUTCOMES, INDICES))) for _ in range(choices.randint(2, 3))
    ]
    if law is SAMPLE or choices.random() < 0.3:
        place = choices.choice([i, 3 - i, ONE])
        value = apply("f", terms.at(w, place, num(2)) if law is SAMPLE else X(place))
        members = [
            probability.family(
                "i", variable(terms.choice(holds(binders.between(i, ONE, num(2))), value, ZERO))
            )
        ]
    source = TRUE if law is SAMPLE else choices.choice([*CANDIDATES[:6], *[CANDIDATES[0]] * 4])
    return Regroup(probability.independent(*members, space=law).term, source)


def redraw(choices):
    return Redraw(
        mean(lambda s: body(choices, reading(choices, s, SAMPLE), apply("A", s)), SAMPLE),
        choices.choice([ONE, k]),
    )


def tower(choices):
    inside = body(choices, reading(choices, w), reading(choices, w))
    outer = (
        conditional(inside, key(choices))
        if choices.random() < 0.8
        else terms.bind("mean", w.name, inside, OUTCOMES)
    )
    return Tower(outer, variable(key(choices)))


def pull_out(choices):
    inside = body(choices, reading(choices, w), reading(choices, v))
    return PullOut(binders.function("wv", inside), variable(key(choices)), here, OUTCOMES)


def forget(choices):
    return Forget(conditional(body(choices, reading(choices, w)), key(choices)))


def support(choices):
    outcome = choices.choice([ZERO, ONE, num(2)])
    dominated = Support(outcome, *choices.choice([(P, Q), (Q, P)]))
    return choices.choice(
        [dominated, Support(here, OUTCOMES, choices.choice([P, Q]), variable(reading(choices, w)))]
    )


def transfer(choices):
    function = binders.function("i", choices.choice([apply("f", i), 1 / (i + 1), 1 / i]))
    return Transfer(
        function, variable(choices.choice([X(1), X(3), Y()])), choices.choice([P, P, Q]), OUTCOMES
    )


def reweigh(choices):
    function = binders.function("i", choices.choice([apply("f", i), 1 / (i - 2), 1 / i]))
    return Reweigh(function, *choices.choice([(P, Q), (Q, P)]))


@cache
def known(seed):
    space = Space(seed)
    return space, Goal.of([prop for prop in CANDIDATES if space.truth(prop)], TRUE)


def is_true(space, prop):
    try:
        return space.truth(prop)
    except Undefined:
        return False


@pytest.mark.parametrize(
    "draw",
    [decouple, factorise, same_law, regroup, redraw, tower, pull_out, forget, support, transfer, reweigh],
)
def test_a_law_is_true_where_its_conditions_are_and_often_false_elsewhere(draw):
    accepted = false = 0
    for seed in range(90):
        (space, goal), law = known(seed % 30), draw(Random(seed + 1000))
        try:
            is_allowed = all(map(space.satisfies, law.conditions(goal)))
        except RuleError:
            is_allowed = False
        try:
            holds_here = is_true(space, law.statement)
        except RuleError:
            continue
        assert holds_here or not is_allowed, (seed, law)
        accepted += is_allowed and law.statement != TRUE
        false += not holds_here
    assert accepted >= 8
    assert false >= 5


def test_independence_in_pairs_does_not_factorise_a_product_of_three():
    pairs = [probability.independent(variable(X(a)), variable(X(b))) for a, b in ((1, 2), (1, 3), (2, 3))]
    law = Decouple(binders.function("wv", X(1) * X(2, v) * X(3, v)), OUTCOMES)
    with pytest.raises(RuleError):
        law.conditions(Goal.of(pairs, TRUE))
    assert law.conditions(Goal.of(CANDIDATES[:1], TRUE)) == []
    all_three = probability.independent(*(variable(X(index)) for index in INDICES)).term
    with pytest.raises(RuleError):
        Regroup(all_three, pairs[0]).conditions(Goal.of(pairs, TRUE))


def test_a_family_is_independent_only_on_its_range_and_off_the_diagonal():
    def asked(first, second):
        law = Decouple(binders.function("wv", X(first) * X(second, v)), OUTCOMES)
        return [goal.conclusion for goal in law.conditions(Goal.of([CANDIDATES[2]], TRUE))]

    assert asked(1, 2) == []
    assert asked(1, 3) == asked(2, 2) == [props.FALSE]
    assert ne(k, 1) in asked(1, k)


# Each law's weights, written from its textbook definition: masses, or a density on an interval.
WEIGHTS = {
    named_law("bernoulli", num(1, 3)): {0: mpmath.mpf(2) / 3, 1: mpmath.mpf(1) / 3},
    named_law("rademacher"): {-1: 0.5, 1: 0.5},
    named_law("binomial", num(3), num(1, 4)): {
        n: math.comb(3, n) * 0.25**n * 0.75 ** (3 - n) for n in range(4)
    },
    named_law("poisson", num(3, 2)): {n: math.exp(-1.5) * 1.5**n / math.factorial(n) for n in range(80)},
    named_law("uniform", num(-1), num(3)): (lambda x: 0.25, [-1, 0.5, 3]),
    named_law("exponential", num(2)): (lambda x: 2 * mpmath.exp(-2 * x), [0, 0.5, 10, 80]),
    named_law("normal", ONE, num(4)): (lambda x: mpmath.npdf(x, 1, 2), [-40, -5, 0.5, 8, 40]),
}


class Line(World):
    def range(self, term, values):
        if term.op == "series":
            return dict.fromkeys(range(80), 1)
        # The midpoint rule, on cells whose edges include every end and jump.
        points = (Fraction(2 * step + 1, 40) for step in range(-300, 400))
        inside = {x: Fraction(1, 20) for x in points if self.meets(term.args[1], {term.name: x})}
        return inside if term.op == "area" else super().range(term, values)

    def value(self, term, values=None):
        if term.op in ("pi", "logfact", "binomial"):
            args = [int(self.value(arg, values)) for arg in term.args]
            return {"pi": lambda: math.pi, "logfact": lambda n: math.lgamma(n + 1), "binomial": math.comb}[
                term.op
            ](*args)
        if term.op == "mul":
            return math.prod(self.value(arg, values) for arg in term.args)
        return super().value(term, values)


def expected(law, function):
    if isinstance(weights := WEIGHTS[law], dict):
        return float(sum(mass * function(x) for x, mass in weights.items()))
    return float(mpmath.quad(lambda x: weights[0](x) * function(x), weights[1]))


@pytest.mark.parametrize("law", WEIGHTS, ids=repr)
def test_a_named_law_has_the_weights_moments_and_outcomes_of_its_definition(law):
    line = Line(0)
    weighed = Weigh(mean(lambda x: holds(ge(x, num(1, 2))) * x**2, law)).sides[1]
    assert line.value(weighed, {}) == pytest.approx(expected(law, lambda x: (x >= 0.5) * x**2), rel=2e-3)
    for power, tilt in (
        product(range(4), (0, 0.5, -1)) if law.name not in ("@bernoulli", "@rademacher") else ()
    ):
        value = Moment(law, power, num(int(2 * tilt), 2)).sides[1]
        wanted = expected(law, lambda x, power=power, tilt=tilt: x**power * mpmath.exp(tilt * x))
        assert line.value(value, {}) == pytest.approx(wanted, rel=1e-6, abs=1e-9)
    weights = WEIGHTS[law]
    outcomes = weights if isinstance(weights, dict) else [weights[1][0] + 1e-3, weights[1][-1] - 1e-3]
    assert all(line.truth(Support(i, law).statement, {"i": x}) for x in outcomes)


@pytest.mark.parametrize(
    "law",
    [
        Moment(named_law("exponential", ONE), 0, ONE),
        Moment(named_law("exponential", ONE), 1, num(2)),
        Moment(named_law("normal", ZERO, -ONE), 2, ZERO),
        Weigh(mean(abs, named_law("bernoulli", num(2)))),
        Weigh(mean(abs, named_law("uniform", ONE, ZERO))),
        Density(named_law("bernoulli", num(1, 2)), named_law("bernoulli", ONE)),
    ],
)
def test_what_is_infinite_or_under_no_law_has_no_value(law):
    assert props.FALSE in [goal.conclusion for goal in law.conditions(Goal.of([], TRUE))]


@pytest.mark.parametrize(
    ("name", "own", "other", "weight"),
    [
        ("bernoulli", [3], [1], lambda x, p: p / 4 if x else 1 - p / 4),
        (
            "normal",
            [4, 8],
            [-4, 12],
            lambda x, centre, variance: mpmath.npdf(x, centre / 4, math.sqrt(variance / 4)),
        ),
        ("exponential", [2], [8], lambda x, rate: rate / 4 * math.exp(-rate / 4 * x)),
        ("poisson", [2], [8], lambda x, rate: math.exp(-rate / 4) * (rate / 4) ** x / math.factorial(x)),
    ],
)
def test_a_density_is_the_ratio_of_the_weights(name, own, other, weight):
    """The parameters are in quarters."""
    law, base = (named_law(name, *(num(each, 4) for each in quarters)) for quarters in (own, other))
    for x in (0, 1):
        ratio, _ = distributions.density_ratio(law, base, num(x))
        assert Line(0).value(ratio, {}) == pytest.approx(float(weight(x, *own) / weight(x, *other)))
