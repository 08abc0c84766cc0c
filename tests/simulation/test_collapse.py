from fractions import Fraction
from itertools import combinations

import pytest

import boundkit as bk


@pytest.mark.parametrize("n", [1, 2, 3, 6, 21, 300])
def test_the_threshold_is_exact(n):
    below, at = (bk.collapse(n=n, lambda_=Fraction(n, 2) - shift) for shift in (Fraction(1, 100), 0))
    assert (below.constant, below.example, below.learners) == (True, None, 2**below.points)
    assert not at.constant
    assert (at.stump_lambda, at.mean_lambda) == (Fraction(n, 2), 1)


def test_the_example_is_stable_and_not_constant():
    example = bk.collapse(n=4, lambda_=2).example
    assert len(example) == 35
    assert len(set(example.values())) > 1
    for first, second in combinations(example, 2):
        a, b = ({(x, y): count for x, y, count in sample} for sample in (first, second))
        distance = Fraction(sum(abs(a.get(z, 0) - b.get(z, 0)) for z in a | b), 4)
        assert (example[first] != example[second]) <= 2 * distance


def test_the_stump_pair_changes_a_real_fit():
    runs = []
    for sample in bk.collapse(n=5, lambda_=2).stump_pair:
        X, y = zip(*((x, y) for x, y, count in sample for _ in range(count)), strict=True)
        runs.append(bk.adaboost(X, y, T=1).predict([0, 1]).tolist())
    assert runs[0] != runs[1]


def test_adaboost_outputs_both_signs():
    found = bk.collapse(n=4, lambda_=1)
    assert set(found.boosted) == {1, -1, 0, None}
    assert not found.later_rounds_vote
