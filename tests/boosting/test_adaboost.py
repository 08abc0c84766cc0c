import numpy as np
import pytest
from flint import fmpq
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

import boundkit as bk
from boundkit.boosting import loop


class LeastErrorStump(ClassifierMixin, BaseEstimator):
    """By brute force, in the order that breaks ties."""

    def fit(self, X, y, sample_weight):
        self.classes_ = np.array([-1, 1])
        stumps = [(0, -np.inf, 1), (0, -np.inf, -1)]
        for feature, column in enumerate(X.T):
            values = np.unique(column)
            stumps += [
                (feature, middle, sign) for middle in (values[1:] + values[:-1]) / 2 for sign in (1, -1)
            ]
        errors = np.array([sample_weight @ (np.where(X[:, f] > t, s, -s) != y) for f, t, s in stumps])
        self.stump_ = stumps[np.argmax(errors <= errors.min() + 1e-12)]
        return self

    def predict(self, X):
        feature, threshold, sign = self.stump_
        return np.where(X[:, feature] > threshold, sign, -sign)


def sample(seed, n=60, levels=None):
    generator = np.random.default_rng(seed)
    X = (
        generator.normal(size=(n, 3))
        if levels is None
        else generator.integers(levels, size=(n, 3)).astype(float)
    )
    return X, np.where(X[:, 0] - X[:, 1] + generator.normal(size=n) > 0, 1, -1)


@pytest.mark.parametrize("levels", [None, 4])
@pytest.mark.parametrize("seed", range(4))
def test_matches_scikit_learn(seed, levels):
    X, y = sample(seed, levels=levels)
    ours, theirs = bk.adaboost(X, y, T=15), AdaBoostClassifier(LeastErrorStump(), n_estimators=15).fit(X, y)
    assert list(ours.stumps) == [estimator.stump_ for estimator in theirs.estimators_]
    np.testing.assert_allclose(ours.errors, theirs.estimator_errors_, rtol=1e-10)
    np.testing.assert_allclose(2 * ours.alphas, theirs.estimator_weights_, rtol=1e-9)
    fresh, _ = sample(99, levels=levels)
    assert (ours.predict(fresh) == theirs.predict(fresh)).all()


def test_order_does_not_matter_and_ties_match_exact_arithmetic():
    for seed in range(150):
        X, y = sample(seed, n=8, levels=3)
        run, shuffle = bk.adaboost(X, y, T=6, gamma="1/10"), np.random.default_rng(seed).permutation(8)
        again = bk.adaboost(X[shuffle], y[shuffle], T=6, gamma="1/10")
        assert (run.stumps, run.alphas.tolist()) == (again.stumps, again.alphas.tolist())
        learner = loop.stump_learner(list(zip(map(tuple, X), y.tolist(), strict=True)), [1] * 8)
        exact = list(loop.boost(y, loop.shares([1] * 8), learner, 6, fmpq(1, 10)))
        assert [step.predictions for step in exact] == [
            tuple(np.where(X[:, f] > t, s, -s)) for f, t, s in run.stumps
        ]
        np.testing.assert_allclose([float(step.error) for step in exact], run.errors, atol=1e-14)


def test_a_base_learner_matches_scikit_learn():
    X, y = sample(0)
    tree = DecisionTreeClassifier(max_depth=1)
    ours, theirs = bk.adaboost(X, y, T=10, base=tree), AdaBoostClassifier(tree, n_estimators=10).fit(X, y)
    np.testing.assert_allclose(ours.errors, theirs.estimator_errors_, rtol=1e-10)
    assert (ours.predict(X) == theirs.predict(X)).all()
    assert not np.allclose(ours.errors, bk.adaboost(X, y, T=10).errors)


def test_the_plain_loop_matches_the_kernel():
    X, y = sample(1, levels=4)
    plain, kernel = (bk.adaboost(X, y, T=12, gamma="3/10", base=base) for base in (LeastErrorStump(), None))
    np.testing.assert_allclose(plain.decision_function(X), kernel.decision_function(X), atol=1e-12)


@pytest.mark.parametrize("classes", [(0, 1), (False, True), ("benign", "malignant"), (2.5, 7.0), (-1.0, 1.0)])
def test_any_two_labels(classes):
    X, y = sample(2)
    names = np.array(classes)
    run, signed = bk.adaboost(X, names[(y + 1) // 2], T=5), bk.adaboost(X, y, T=5)
    assert run.stumps == signed.stumps
    assert run.predict(X).tolist() == names[(signed.predict(X) + 1) // 2].tolist()


def test_a_base_learner_that_is_always_wrong_ends_the_run():
    run = bk.adaboost([0, 1], [1, 1], T=3, base=lambda X, y: lambda rows: -np.ones(len(rows)))
    assert (run.alphas.tolist(), run.predict([0]).tolist()) == ([-np.inf], [1])
    assert "err = 1" in run.message


def test_small_unclipped_runs_match_the_plain_loop():
    for seed in range(60):
        X, y = sample(seed, n=2 + seed % 5, levels=3)
        kernel, plain = (bk.adaboost(X, y, T=5, base=base) for base in (None, LeastErrorStump()))
        np.testing.assert_allclose(kernel.alphas, plain.alphas, atol=1e-12)


def test_an_error_of_zero_ends_the_run_unless_clipped():
    run = bk.adaboost([0, 1, 2, 3], [-1, -1, 1, 1], T=3)
    assert (run.errors.tolist(), run.alphas.tolist()) == ([0], [np.inf])
    assert "err = 0" in run.message
    assert run.predict([1, 2]).tolist() == [-1, 1]
    clipped = bk.adaboost([0, 1, 2, 3], [-1, -1, 1, 1], T=3, gamma="1/10")
    np.testing.assert_allclose(clipped.alphas, [np.log(3)] * 3)
    assert not clipped.message


def test_neighbouring_floats_are_separated():
    low = np.nextafter(1.0, 2)
    assert bk.adaboost([low, np.nextafter(low, 2)], [-1, 1], T=1).predict(
        [low, np.nextafter(low, 2)]
    ).tolist() == [-1, 1]


@pytest.mark.parametrize(
    ("X", "y", "options", "cause"),
    [
        ([0, 1, 2], [0, 1, 2], {}, "two labels, and has 3"),
        ([0, 1], ["a", "a"], {}, "two labels, and has 1"),
        ([0, 1], [1, np.nan], {}, "missing"),
        ([0, 1], ["a", None], {}, "missing"),
        ([0, 1j], [1, -1], {}, "complex"),
        ([0, np.nan], [1, -1], {}, r"X\[1, 0\] is nan"),
        ([0, 1], [1], {}, "one label for each"),
        ([], [], {}, "at least one row"),
        ([[0], [1, 2]], [1, -1], {}, "table of numbers"),
        ([0, 1], [1, -1], {"T": 0}, "T must be"),
        ([0, 1], [1, -1], {"gamma": 0.6}, "gamma"),
    ],
)
def test_bad_input(X, y, options, cause):
    with pytest.raises(bk.BoundkitError, match=cause):
        bk.adaboost(X, y, **{"T": 2} | options)
