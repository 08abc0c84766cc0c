import pytest
import sympy as sp

import boundkit as bk

x, n, k, t = sp.symbols("x n k t")


def test_to_sympy():
    assert bk.parse("k*log(n)/(n - k) + 0.1").sympy == k * sp.log(n) / (n - k) + sp.Rational(1, 10)
    assert bk.parse("0 < x <= n").sympy == sp.And(sp.Lt(0, x), x <= n)
    assert bk.parse("gamma*S").sympy == sp.Symbol("gamma") * sp.Symbol("S")
    assert bk.parse("sum(t^2, (t, 1, n))").sympy == sp.Sum(t**2, (t, 1, n))


def test_a_huge_power_is_not_computed():
    assert bk.parse("(1 - 1/1000)^(10^9)").sympy.is_Pow


@pytest.mark.parametrize(
    "expr",
    [
        -x / (2 * n**2) + sp.sqrt(k),
        sp.exp(-x) * sp.binomial(n, k),
        sp.Max(x, sp.ceiling(n)) * sp.pi,
        sp.Sum(1 / t, (t, 1, n)),
        sp.Product(1 + 1 / t, (t, 1, n)),
        sp.LambertW(x) + sp.LambertW(x, -1),
        sp.Function("kl")(x, t) + sp.Function("O")(n),
    ],
)
def test_round_trip(expr):
    assert bk.parse(expr).sympy == expr


def test_assumptions_are_hypotheses():
    positive, whole = sp.Symbol("x", positive=True), sp.Symbol("n", integer=True)
    assert bk.check(sp.log(positive) <= positive - 1).status == "proved"
    assert bk.check(sp.log(x) <= x - 1).status == "undefined"
    assert bk.check(whole**2 >= whole).status == "proved"
    assert bk.check(n**2 >= n).status == "refuted"
    with pytest.raises(bk.BoundkitError, match="assumption"):
        bk.evaluate(positive**2, x=-1)


@pytest.mark.parametrize(
    "claim",
    [
        sp.Symbol("p", prime=True) ** 3 > 5 * x,
        sp.I * x + sp.zeta(x),
        sp.Symbol("e") > x,
        sp.Symbol("x", positive=True) > x,
    ],
    ids=str,
)
def test_what_cannot_be_stated_is_refused(claim):
    with pytest.raises(bk.BoundkitError):
        bk.check(claim)
