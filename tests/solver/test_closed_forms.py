import re

import pytest
import sympy as sp

import boundkit as bk
from boundkit.papers.audit import bundled_proofs

CONFIDENCE = "0 < delta <= 1"
SCHEME = {"given": [CONFIDENCE, "n > k, k >= 0"], "integers": "n, k"}


def answer(relation, variable, **options):
    solution = bk.solve(relation, variable, timeout=60, **options)
    assert "kernel proved" in solution.message
    return str(solution).split("\n")[0]


@pytest.mark.parametrize(
    ("relation", "variable", "options", "expected"),
    [
        (
            "classic.hoeffding <= delta",
            "epsilon",
            {"given": CONFIDENCE},
            "epsilon >= sqrt(log(2/delta)/(2*n))",
        ),
        (
            "n^k*exp(-(n - k)*epsilon) <= delta",
            "epsilon",
            SCHEME,
            "epsilon >= (k*log(n) + log(1/delta))/(n - k)",
        ),
        (
            "k!*n^k*mehta.theorem3(n=n - k, V=T) <= delta/2",
            "epsilon",
            SCHEME,
            "epsilon >= 2*(log(k!) + k*log(n) + T*log(2*e*(n - k)/T) + log(4/delta))/(n - k)",
        ),
        (
            "exp(-t^2/(2*sigma^2)) <= delta",
            "t",
            {"given": "sigma > 0, t >= 0, 0 < delta < 1"},
            "t >= sigma*sqrt(2*log(1/delta))",
        ),
        ("a*x <= b", "x", {}, "x <= b/a, provided a > 0"),
        ("a*x <= b", "x", {"given": "a < 0"}, "x >= b/a"),
        ("x*log(x) >= a", "x", {"given": "a > 0"}, "x >= a/lambertw(a)"),
        ("log(n)/n < eps", "n", {"given": "n >= 3, 0 < eps < 1/3"}, "n > -lambertw(-eps, -1)/eps"),
    ],
)
def test_forms_as_an_author_writes_them(relation, variable, options, expected):
    assert answer(relation, variable, **options) == expected


@pytest.mark.parametrize(
    ("relation", "variable", "given"),
    [
        ("mehta.theorem1 <= epsilon", "n", "k >= 1, 0 < epsilon <= 1"),
        ("mehta.theorem2 <= epsilon", "n", "k >= 1, 0 < epsilon <= 1"),
        ("mehta.theorem3 <= delta", "n", f"{CONFIDENCE}, 0 < epsilon <= 1"),
        ("mehta.theorem3 <= delta", "epsilon", CONFIDENCE),
        ("gao_zhou.theorem4 <= delta", "epsilon", CONFIDENCE),
        ("gao_zhou.theorem6 <= delta", "epsilon", CONFIDENCE),
    ],
)
def test_the_proofs_hold_what_solve_derives(relation, variable, given):
    form = re.fullmatch(
        rf"{variable} >= (.*?)( with .*|, (where|provided).*)?", answer(relation, variable, given=given)
    )[1]
    assert any(form in path.read_text(encoding="utf-8") for path in bundled_proofs().glob("*.md"))


def test_a_closed_form_agrees_with_the_numbers():
    least = bk.solve("mehta.theorem1 <= epsilon", "n", given="k >= 1, 0 < epsilon <= 1", timeout=60).lower
    assert least.subs({"k": 4, "delta": sp.Rational(1, 20), "epsilon": sp.Rational(1, 10)}) == 256


def test_outside_the_proviso_nothing_is_claimed():
    solution = bk.solve("a*x <= 1", "x")
    assert solution.set.subs("a", 2) == sp.Interval(-sp.oo, sp.Rational(1, 2))
    assert solution.set.subs("a", -2) == sp.EmptySet != solution.undecided.subs("a", -2)


def test_no_closed_form():
    solution = bk.solve("mehta.theorem4 <= epsilon", "n")
    assert (solution.set, solution.undecided, solution.exit_code) == (sp.EmptySet, sp.Integers, 3)
    assert "n_0, edge, delta, epsilon" in solution.message
