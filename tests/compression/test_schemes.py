from dataclasses import replace
from math import ceil, e, lgamma, log

import numpy as np
import pytest

import boundkit as bk
from boundkit.compression import schemes
from boundkit.compression.scheme import Box
from boundkit.simulation.measurements import Estimate

ALL = [make() for make in schemes.BUILT_IN.values()] + [schemes.rectangles(3, "1/100"), schemes.thresholds(1)]


def trial(scheme, n, seed):
    generator = np.random.default_rng(seed)
    X = generator.random((n, scheme.width))
    y = scheme.concept(X)
    return X, y, scheme.compress(X, y, generator)


@pytest.mark.parametrize("scheme", ALL, ids=repr)
@pytest.mark.parametrize("n", [1, 2, 3, 9, 200])
def test_the_kernel_alone_gives_a_consistent_hypothesis(scheme, n):
    for seed in range(3 if scheme.is_slow else 20):
        X, y, (kept, side) = trial(scheme, n, seed)
        assert len(kept) == scheme.parameters(n)["k"]
        assert (np.diff(kept) >= 0).all()
        assert (scheme.reconstruct(X[kept], y[kept], side)(X) == y).all()


@pytest.mark.parametrize("scheme", ALL, ids=repr)
def test_the_risk_matches_fresh_points(scheme):
    X, y, (kept, side) = trial(scheme, 12, 0)
    hypothesis, fresh = (
        scheme.reconstruct(X[kept], y[kept], side),
        np.random.default_rng(1).random((100_000, scheme.width)),
    )
    assert scheme.risk(hypothesis) == pytest.approx(
        (hypothesis(fresh) != scheme.concept(fresh)).mean(), abs=0.005
    )


def test_side_information_is_needed_and_is_all_that_is_claimed():
    majority = schemes.majority()
    X, y, (kept, side) = trial(majority, 200, 0)
    assert (sorted(side.order), side.alphas) == (list(range(len(kept))), None)
    assert (majority.reconstruct(X[kept], y[kept], side._replace(order=np.arange(len(kept))))(X) != y).any()
    for concept in (Box(np.zeros(1), np.full(1, 0.4)), Box(np.full(1, 0.4), np.ones(1))):
        rays = replace(schemes.rays(), concept=concept)
        X, y, (kept, side) = trial(rays, 30, 0)
        assert [(rays.reconstruct(X[kept], y[kept], bit)(X) == y).all() for bit in (side, not side)] == [
            True,
            False,
        ]


@pytest.mark.parametrize("scheme", [schemes.thresholds(0), schemes.rays(1)], ids=repr)
def test_thresholds_follow_their_exact_law(scheme):
    """With every label positive, the risk is the least of n uniform values. A ray then points upwards."""
    n, delta = 4, 0.9
    m = bk.simulate(scheme, n=n, delta=delta, samples=6000)
    number, epsilon = next(iter(m.epsilons.items()))
    exact = {
        "risk": 1 / (n + 1),
        "risk_quantile": 1 - delta ** (1 / n),
        f"failure_{number}": (1 - epsilon) ** n,
        "tail(0.3)": 0.7**n,
    }
    for name, value in exact.items():
        assert m[name].low <= value <= m[name].high < m[name].low + 0.04, name
    assert epsilon == pytest.approx((log(n * number) - log(delta)) / (n - 1))
    assert m[f"failure_{number}"].low > 0


def test_the_epsilons_are_the_theorems():
    n, delta = 20_000, 0.5
    T = ceil(log(n) * 49 / 2)
    k = 2 * T
    found = {}
    for scheme in (schemes.intervals(), schemes.majority(), schemes.resampling()):
        found |= bk.simulate(scheme, n=n, delta=delta, samples=1).epsilons
    assert found == pytest.approx(
        {
            1: (2 * log(n) - log(delta)) / (n - 2),
            2: (lgamma(k + 1) + k * log(n) - log(delta)) / (n - k),
            3: 2 * log(2 * (e * n) ** 2 / delta) / n,
            4: 2 * (lgamma(k + 1) + k * log(n) + T * log(2 * e * (n - k) / T) + log(4 / delta)) / (n - k),
        }
    )


def standings(m):
    return [row.bounds["stated"].standing for row in m.compare()]


def test_standings():
    rectangles = schemes.rectangles()
    assert standings(bk.simulate(rectangles, n=200, samples=300)) == ["holds"] * 4
    assert standings(bk.simulate(rectangles, n=200, samples=10)) == ["inconclusive"] * 4
    assert standings(bk.simulate(rectangles, n=4, samples=10)) == ["hypotheses not met", "vacuous", "vacuous"]
    erring = bk.simulate(rectangles, n=200, samples=300)
    erring = replace(erring, estimates={**erring.estimates, "inconsistent": Estimate(0.1, 0.05, 0.2)})
    assert standings(erring) == ["hypotheses not met"] * 2


def test_a_bound_in_the_wrong_base_is_caught(monkeypatch):
    scheme = schemes.thresholds(0)
    assert standings(bk.simulate(scheme, n=100, delta=0.001, samples=8000))[:2] == ["holds"] * 2
    monkeypatch.setattr(type(scheme), "formulas", {1: "mehta.theorem1/log(10)"})
    assert standings(bk.simulate(scheme, n=100, delta=0.001, samples=8000)) == ["violated"] * 2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: schemes.resampling(edge="1/4"), "below 1/6"),
        (lambda: schemes.thresholds(2), "theta"),
        (lambda: bk.simulate(schemes.rays(), n=10, T=3), "T has no meaning"),
        (lambda: bk.simulate(schemes.rays(), n=10, delta=0), "delta"),
        (lambda: bk.simulate(schemes.rectangles(100), n=10**6), "limit"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(bk.BoundkitError, match=cause):
        call()
