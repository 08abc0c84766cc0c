from fractions import Fraction
from itertools import product
from math import prod
from random import Random

import pytest
from flint import fmpq
from hypothesis import given, settings

import boundkit as bk
from boundkit.simulation.models import generation
from boundkit.simulation.models.families import table_learner
from boundkit.simulation.stability import multisets


@pytest.mark.parametrize(
    ("over", "true", "false"),
    [
        (
            "learners",
            "mean_square_gap <= B*beta_1 + 4*B*beta_2",
            "mean_square_gap <= 0.99*(B*beta_1 + 4*B*beta_2)",
        ),
        ("learners", "tail(3*B) <= 0", "gap <= beta_1 + beta_2"),
        ("adaboost", "beta_2 <= gao_zhou.theorem5.beta_2", "beta_2 <= gao_zhou.theorem5.beta_2.printed"),
    ],
)
def test_true_claims_survive_and_twins_are_refuted(over, true, false):
    survivor, twin = (bk.check(claim, over=over, timeout=60) for claim in (true, false))
    assert (survivor.status, twin.status) == ("survived", "refuted")
    assert not survivor
    assert survivor.models >= 300
    assert twin.model in twin.message


@pytest.mark.parametrize(
    ("over", "left", "right", "hypotheses"),
    [
        ("learners", "gap", "sharp.generalization", []),
        ("learners", "risk_change", "2*beta_2", []),
        ("learners", "beta_2", "gap + 2*epsilon_cons + 2*n*epsilon_erm", []),
        ("learners", "mean_square_gap", "4*B^2", []),
        ("learners", "mean_square_gap", "B^2/n", ["eta = 0", "n >= 20"]),
        ("adaboost", "beta_1", "sharp.beta_1", []),
        ("adaboost", "beta_1", "gao_zhou.theorem5.beta_1", []),
        ("adaboost", "beta_2", "sharp.beta_2", []),
        ("adaboost", "beta_2", "gao_zhou.theorem5.beta_2.printed", ["gamma <= 0.1688"]),
        ("adaboost", "cost_max", "B", ["T >= 6"]),
        ("functions", "mean_deviation", "B/sqrt(n)", []),
        ("functions", "f_variance", "n*f_change_max^2/4", ["n > 2"]),
        ("pairs", "X_size", "|X_mean| + 2*Y_size", []),
    ],
)
def test_a_tight_bound_is_refuted_once_it_is_one_percent_smaller(over, left, right, hypotheses):
    verdict = bk.check(f"{left} <= 0.99*({right})", over=over, given=hypotheses, timeout=60)
    assert verdict.status == "refuted"
    assert 0.98 < float(verdict.sides[1]) / float(verdict.sides[0]) < 1


def test_mcdiarmid_with_too_large_an_exponent_is_refuted():
    claim = "tail(f_deviation_max) <= classic.mcdiarmid(c=f_change_max, epsilon=1.2*f_deviation_max)"
    assert bk.check(claim, over="functions", timeout=60).status == "refuted"


def test_a_drawn_counterexample_is_shrunk():
    """No extreme model has costs other than B and -B."""
    verdict = bk.check("cost_max = B", given=["n >= 1", "cost_max >= 0"], over="learners", timeout=60)
    assert (verdict.status, verdict.witness["n"], verdict.witness["B"]) == ("refuted", 1, 1)
    assert "Examples (z1, z2) with probabilities (1/2, 1/2)" in verdict.model


def test_given_filters_the_models():
    claim = "beta_2 <= gao_zhou.theorem5.beta_2.printed"
    assert bk.check(claim, over="adaboost", given="gamma <= 1/6", timeout=2).status == "survived"
    assert bk.check(claim, over="adaboost", given="gamma < 0.17", timeout=60).status == "refuted"
    assert bk.check(claim, over="adaboost", given="n < 0", timeout=1).status == "unknown"
    assert bk.check("gap/beta_1 >= 0", over="learners").status == "undefined"


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(generation.learners(), generation.distributions(3), generation.samples())
def test_the_public_strategies(model, problem, sample):
    assert model["gap"] ** 2 <= model["mean_square_gap"] <= 4 * model["B"] ** 2 * model["tail(1e-99)"]
    m = bk.simulate(problem, n=2, T=1, exact=True)
    assert m["zeta_max"].value <= 1 / 2
    assert bk.adaboost(*sample, T=1).errors[0] <= 1 / 2


@pytest.mark.parametrize("seed", range(10))
def test_quantities_match_a_sum_over_sequences(seed):
    choices, n, space = Random(seed), 3, range(3)
    chances = [Fraction(1, 6), Fraction(1, 3), Fraction(1, 2)]
    costs = [[choices.randint(-2, 2) for _ in space] for _ in range(4)]
    table = {counts: choices.randrange(4) for counts in multisets(n, 3)}

    def h(sample):
        return costs[table[tuple(map(sample.count, space))]]

    def mean(function, size):
        return sum(prod(chances[z] for z in s) * function(s) for s in product(space, repeat=size))

    def training(sample, hypothesis=None):
        return Fraction(sum((hypothesis or h(sample))[z] for z in sample), n)

    def risk(hypothesis):
        return mean(lambda u: hypothesis[u[0]], 1)

    expected = {
        "gap": mean(lambda s: abs(risk(h(s)) - training(s)), n),
        "beta_1": mean(lambda s: abs(training(s[:-1]) - training(s[1:])), n + 1),
        "beta_2": mean(lambda s: abs(risk(h(s)) - mean(lambda u: h(s[1:] + u)[u[0]], 1)), n),
        "eta": mean(lambda s: abs(h(s[:-1])[s[-1]] - h(s[1:])[s[-1]]), n + 1),
        "epsilon_erm": mean(lambda s: training(s) - min(training(s, c) for c in costs), n),
        "epsilon_cons": mean(lambda s: risk(h(s)), n) - min(map(risk, costs)),
    }
    exact = [fmpq(*chance.as_integer_ratio()) for chance in chances]
    model = table_learner(exact, n, fmpq(2), [list(map(fmpq, row)) for row in costs], list(table.values()))
    assert {name: Fraction(str(model.quantities[name]())) for name in expected} == expected
