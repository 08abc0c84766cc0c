from fractions import Fraction
from itertools import product

import pytest
from support import NoValue, close, oracle, term, term_oracle

import boundkit as bk
from boundkit.logic.terms import SERIES, subterms
from boundkit.syntax.reading import read

CLOSED = [
    "sum(i^3 + x*i, (i, 2, n))",
    "sum(i^2*(1/2)^(i + 1), (i, 0, n))",
    "sum(binomial(n, i)*x^i*(1 - x)^(n - i), (i, 0, n))",
    "sum(binomial(n, i)*exp(x*i), (i, 0, n))",
    "sum((i - n*x)^2*i*binomial(n, i)*x^i*(1 - x)^(n - i), (i, 0, n))",
    "sum(i^2*binomial(n, i)*(-1)^i, (i, 0, n))",
    "product(x, (i, 1, n))",
    "product(1 - 1/i^2, (i, 2, n))",
    "product((2*i + 1)*3^i*exp(x*i), (i, 1, n))",
]


@pytest.mark.parametrize("text", [*CLOSED, "sum(i/x, (i, 1, n))", "product(1/x, (i, 1, n))"])
def test_closed_forms_have_the_value_of_the_series(text):
    assert any(part.op in SERIES for part in subterms([term(text)])) == (text not in CLOSED)
    for n, x in product(range(-1, 6), ("0", "1", "-2", "1/3")):
        values = {"n": Fraction(n), "x": Fraction(x)}
        try:
            expected = oracle(read(text), values)
        except NoValue:
            continue
        assert close(term_oracle(term(text), values), expected), values


def test_a_billion_terms():
    assert bk.evaluate("sum(i, (i, 1, n))", n=10**9) == 10**9 * (10**9 + 1) // 2


@pytest.mark.parametrize(
    ("claim", "twin", "given"),
    [
        ("sum(1/i, (i, 1, n)) <= 1 + log(n)", "sum(1/i, (i, 1, n)) <= 0.99 + log(n)", "n >= 1"),
        ("sum(1/sqrt(t), (t, 1, n)) <= 2*sqrt(n)", "sum(1/sqrt(t), (t, 1, n)) <= 1.8*sqrt(n)", "n >= 0"),
        ("sum(1/i^2, (i, 1, n)) <= 2", "sum(1/i^2, (i, 1, n)) <= 1.6", "n >= 0"),
        ("sum(r^i, (i, 0, n)) <= 1/(1 - r)", "sum(r^i, (i, 0, n)) <= r/(1 - r)", "n >= 0, 0 < r < 1"),
        ("classic.sauer <= classic.sauer.power", "classic.sauer <= (2*n/V)^V", "n >= V, V >= 1"),
    ],
)
def test_bounds_on_sums(claim, twin, given):
    options = {"given": given, "integers": ["n", "V"] if "V" in given else "n", "timeout": 60}
    assert bk.check(claim, **options)
    assert bk.check(twin, **options).status == "refuted"
