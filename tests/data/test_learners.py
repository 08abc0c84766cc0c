from math import comb

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeClassifier

import boundkit as bk

COIN = bk.problems.finite([0, 0], ["heads", "tails"])
LINE = bk.problems.finite([0, 0, 1, 2], [0, 1, 1, 0], [3, 1, 2, 2])


def majority(X, y):
    labels, counts = np.unique(y, return_counts=True)
    return lambda rows: np.full(len(rows), labels[counts.argmax()])


def stump(X, y, weights):
    thresholds = [-np.inf, *np.convolve(np.unique(X), [0.5, 0.5])[1:-1]]
    rules = [lambda rows, t=t, s=s: (rows[:, 0] > t) == s for t in thresholds for s in (True, False)]
    return min(rules, key=lambda rule: round(weights @ (rule(X) != y), 12))


def test_the_majority_label_on_a_fair_coin():
    """With n = 5, a new example changes the vote if the other four are tied and it differs from the old."""
    m = bk.simulate(COIN, n=5, learner=majority, exact=True)
    assert m["eta"].value == m["beta_2"].value == comb(4, 2) / 16 / 2
    assert m["gap"].value == pytest.approx(sum(comb(5, k) * abs(k / 5 - 0.5) for k in range(6)) / 32)
    assert [row.result for row in m.compare()] == ["Theorem 2", "Theorem 4"]


@pytest.mark.parametrize("replacements", [2, 4])
def test_sampling_a_learner_brackets_enumeration(replacements):
    m = bk.simulate(LINE, n=4, learner=majority, samples=600, replacements=replacements)
    exact = bk.simulate(LINE, n=4, learner=majority, exact=True)
    assert all(m[name].low <= exact[name].value <= m[name].high for name in exact)
    assert m["eta"].low > exact["eta"].value / 2


@pytest.mark.parametrize(
    "options", [{"exact": True}, {"samples": 1, "replacements": 3}, {"samples": 1, "seed": 5}]
)
def test_a_stump_written_by_hand_gives_what_the_kernel_does(options):
    own, built_in = (bk.simulate(LINE, n=6, T=3, gamma="1/5", base=base, **options) for base in (stump, None))
    assert {name: own[name].value for name in own} == pytest.approx(
        {name: built_in[name].value for name in own}
    )


@pytest.mark.parametrize(
    "classifier",
    [
        LogisticRegression,
        KNeighborsClassifier(1),
        ExtraTreeClassifier(),
        make_pipeline(StandardScaler(), LogisticRegression()),
    ],
)
@pytest.mark.parametrize("role", ["learner", "base"])
def test_classifiers_of_scikit_learn_give_one_result_for_a_seed(classifier, role):
    options = {role: classifier, "n": 4, "samples": 3, "replacements": 2} | (
        {"T": 2} if role == "base" else {}
    )
    first, second = (bk.simulate(bk.problems.halfspace(population=100), **options) for _ in range(2))
    assert dict(first) == dict(second)
    assert first["gap"].value > 0


def test_a_learner_without_weights_gets_them_as_repeats():
    seen = []
    run = bk.adaboost(
        np.arange(8), list("aaaaaabb"), T=2, gamma="2/5", base=lambda X, y: seen.append(y) or majority(X, y)
    )
    assert [list(y).count("b") for y in seen] == [2, 3]
    assert run.errors.tolist() == pytest.approx([1 / 4, 1 / 3])


def test_a_continuous_problem_becomes_a_named_population():
    m = bk.simulate(bk.problems.gaussian(), n=5, learner=majority, samples=2)
    assert m.problem == "20,000 fixed points of gaussian(d=5, noise=0.1)"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"learner": "knn"}, "A learner must be"),
        ({"learner": lambda X: X}, "A learner must be"),
        ({"learner": lambda X, y: 1 / 0}, "failed on a sample of 3: ZeroDivisionError"),
        ({"learner": lambda X, y: None}, "returned NoneType"),
        ({"learner": lambda X, y: lambda rows: 1}, "a label for each of 2 rows"),
        ({"learner": lambda X, y: lambda rows: np.ones(len(rows))}, "must predict 'heads' or 'tails'"),
        ({"learner": KNeighborsClassifier()}, "n_neighbors"),
        ({"learner": majority, "T": 3}, "give it as base"),
    ],
)
def test_faults_of_a_learner_are_named(options, cause):
    with pytest.raises(bk.BoundkitError, match=cause):
        bk.simulate(COIN, n=3, **options)
