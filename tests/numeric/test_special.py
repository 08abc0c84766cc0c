from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy.stats import binom
from support import mp, oracle, real

import boundkit as bk
from boundkit.syntax.reading import read

FORMULAS = [
    *(
        f"binomial_{f}({n}, {k}, {p})"
        for f in ("tail", "inverse")
        for n, k, p in product((1, 900), (0, 3, 30), ("1/20", "9/10"))
    ),
    *(f"kl_inverse({p}, {c})" for p, c in product(("0", "1/10", "1/e"), ("1/10^6", "1/2", "9"))),
    *("kl(0, 1/3)", "kl(1/10, 1/5)", "lambertw(3)", "lambertw(-1/5)", "lambertw(-1/5, -1)"),
]


@pytest.mark.parametrize("text", FORMULAS)
def test_against_mpmath(text):
    assert abs(mp.mpf(bk.evaluate(text)) / real(oracle(read(text), {})) - 1) < 1e-29


def test_tails_of_very_many_trials():
    # By symmetry, the tail at the centre is a half plus half the central term.
    n = 4 * 10**10
    centre = mp.exp(mp.loggamma(n + 1) - 2 * mp.loggamma(n // 2 + 1) - n * mp.log(2))
    assert abs(mp.mpf(bk.evaluate(f"binomial_tail({n}, {n // 2}, 1/2)")) - (1 + centre) / 2) < 1e-25
    for n, k, p in [(10**7, 3 * 10**6, "0.3001"), (10**7, 3 * 10**6, "0.2999"), (10**15, 10**7, "1.001e-8")]:
        expected = binom.cdf(k, float(n), float(p))
        assert float(bk.evaluate(f"binomial_tail({n}, {k}, {p})")) == pytest.approx(expected, rel=1e-9)


def test_a_rational_limit_is_exact():
    assert bk.check("binomial_inverse(2, 0, 1/4) = 1/2")
    assert bk.check("binomial_tail(2, 1, 1/2) = 3/4 + 1/10^60").status == "refuted"


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("n^k*exp(-n/10)*k!", {"n": [10**5, 152_000, 155_000], "k": 800}),
        ("1 - (1 - x)^n", {"x": [1e-20, 1e-3, 1.0], "n": 1000}),
        ("ceil(log(n)/log(2))", {"n": [2, 8, 9, 2**29, 2**29 + 1]}),
        ("log(binomial(n, 400)) + log(erfc(n/100))", {"n": [400, 9000, 10**6]}),
        ("binomial_inverse(n, 5, 1/binomial(n, 200))", {"n": [300, 10**4, 10**6]}),
        ("kl_inverse(p, 1/100)", {"p": [0.0, 1e-9, 0.5, 1.0]}),
        ("(-1)^n*sum(1/i^2, (i, 1, n))*product(1 + 1/i^2, (i, 1, n))", {"n": [0, 1, 70]}),
    ],
)
def test_arrays_agree_with_certified_values(text, values):
    name, array = next(iter(values.items()))
    expected = [float(bk.evaluate(text, **values | {name: Fraction(x)})) for x in array]
    np.testing.assert_allclose(bk.evaluate(text, **values | {name: np.array(array)}), expected, rtol=1e-9)


def test_arrays_broadcast_and_keep_the_hypotheses():
    bound = bk.bounds["mehta.theorem1"]
    assert bound.evaluate(n=np.array([[10], [20]]), k=[1, 2, 3], delta=0.1).shape == (2, 3)
    for n, cause in (
        ([9, 4], "n > k of mehta.theorem1 fails at n = 4"),
        ([9.5], "integer"),
        ([np.nan], "finite"),
    ):
        with pytest.raises(bk.BoundkitError, match=cause):
            bound.evaluate(n=n, k=4, delta=0.1)
