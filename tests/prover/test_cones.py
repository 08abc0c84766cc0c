"""Subdivision shows only what is true, and reaches what z3 does not."""

from fractions import Fraction
from itertools import combinations_with_replacement, product
from random import Random

import pytest
from support import goal, term

from boundkit.kernel import rules
from boundkit.kernel.cones import Subdivide
from boundkit.kernel.goal import RuleError


def is_shown(claim, given, forms):
    try:
        return not rules.premises(Subdivide(tuple(map(term, forms.split(","))), 20_000), goal(claim, given))
    except RuleError:
        return False


ORTHANT, OPEN = "a >= 0, b >= 0, c >= 0", "a > 0, b > 0, c > 0"
SCHUR = "a^3 + b^3 + c^3 + {}*a*b*c {} a*b*(a + b) + b*c*(b + c) + a*c*(a + c)"


@pytest.mark.parametrize(
    ("true", "false", "given", "forms"),
    [
        (SCHUR.format(3, ">="), SCHUR.format("2.999", ">="), ORTHANT, "a,b,c,1"),
        (SCHUR.format(4, ">"), SCHUR.format(3, ">"), OPEN, "a,b,c,1"),
        (SCHUR.format(4, ">="), SCHUR.format(4, ">"), ORTHANT, "a,b,c,1"),
        ("a + b + c + 1 > 0", "a + b + c > 0", ORTHANT, "a,b,c,1"),
        ("a + b*c > 0", "b + b*c*a > 0", "a > 0, b >= 0, c >= 0", "a,b,c,1"),
        ("27*a*b*(1 - a - b) <= 1", "27*a*b*(1 - a - b) < 1", "a >= 0, b >= 0, a + b <= 1", "a,b,1 - a - b"),
        ("(a + 1)/(a - b)^2 >= 0", "(a + 1)/(a - b) >= 0", "a >= 0, b >= 0", "a,b,1"),
        ("(a + 1)/(-a - b) <= 0", "(a + 1)/(-a - b) >= 0", "a >= 0, b >= 0", "a,b,1"),
    ],
)
def test_twins(true, false, given, forms):
    assert is_shown(true, given, forms)
    assert not is_shown(false, given, forms)


@pytest.mark.parametrize("forms", ["a,b,1", "a,a,1", "a,b^2,1", "a,1"])
def test_forms_must_be_signed_linear_and_independent(forms):
    assert not is_shown("a + b >= 0", "a >= 0", forms)


def test_random_cubics_against_a_grid():
    choices, shown = Random(0), 0
    monomials = list(combinations_with_replacement("abc", 3))
    for _ in range(300):
        shares = {monomial: choices.choice([-2, -1, 0, 0, 1, 2, 3]) for monomial in monomials}
        shares |= {(x,) * 3: choices.choice([0, 1, 2]) for x in "abc"}
        strict, least = choices.random() < 0.5, choices.choice([0, 1])
        written = " + ".join(f"({share})*{'*'.join(monomial)}" for monomial, share in shares.items())
        if is_shown(f"{written} {'>' if strict else '>='} 0", OPEN if least else ORTHANT, "a,b,c,1"):
            shown += 1
            for values in product([*range(least, 5), Fraction(1, 9)], repeat=3):
                at = dict(zip("abc", values, strict=True))
                value = sum(share * at[x] * at[y] * at[z] for (x, y, z), share in shares.items())
                assert value > 0 if strict else value >= 0, (written, at)
    assert shown > 25
