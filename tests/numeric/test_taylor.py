"""Taylor ranges hold the values that mpmath computes."""

from contextlib import suppress
from fractions import Fraction
from random import Random

from flint import arb
from support import SMOOTH, NoValue, mp, random_formula, real, term, term_oracle

from boundkit.certified import balls
from boundkit.certified.taylor import taylor_range


def test_ranges_hold_the_values():
    choices, checked = Random(0), 0
    for _ in range(400):
        formula = term(random_formula(choices, 3, "x", SMOOTH))
        low, width = Fraction(choices.randrange(-48, 48), 16), Fraction(1, 2 ** choices.randrange(8))
        with balls.precision(96):
            ends = taylor_range(formula, "x", (arb(float(low)), arb(float(low + width))))
        if formula.variables and all(end.is_finite() and abs(end) < 1e9 for end in ends):
            least, most = (mp.mpf(end.str(40, radius=False)) for end in ends)
            with suppress(NoValue):  # A constant may have no value.
                for step in range(5):
                    value = real(term_oracle(formula, {"x": low + width * step / 4}))
                    assert least - 1e-18 <= value <= most + 1e-18, (formula, low, width)
                checked += 1
    assert checked > 120


def test_a_pole_or_a_corner_gives_no_range():
    for text in ("1/x", "abs(x)", "sqrt(x)", "log(x^2)", "floor(x)"):
        with balls.precision(96):
            assert not any(end.is_finite() for end in taylor_range(term(text), "x", (arb(-1), arb(0.5))))
