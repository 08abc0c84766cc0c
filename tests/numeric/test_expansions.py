from fractions import Fraction
from random import Random

import pytest
from flint import arb
from support import NoValue, TooClose, mp, oracle, random_formula, real, term, term_oracle

from boundkit.certified import balls
from boundkit.certified.expansions import Tail
from boundkit.certified.intervals import Box
from boundkit.certified.scales import scale_term
from boundkit.logic.terms import var
from boundkit.syntax.reading import read

SPECIAL = [
    "binomial(x, 3)",
    "log(binomial(2*x, x))",
    "log(x!) - x*log(x) + x",
    "erfc(sqrt(x))",
    "binomial_tail(x, 2, 1/4)",
    "binomial_inverse(x, 2, 1/20)",
    "binomial_inverse(x, 1, 9/10)",
    "binomial_inverse(x, 3, 1/x^4)",
    "binomial_inverse(x, floor(x/4), 1/20)",
    "kl_inverse(1/10, 3/x) - 1/10",
    "kl_inverse(7/10, 3/x) - 7/10",
    "kl_inverse(1/x, 3/x)",
    "sum(1/i^2, (i, 1, x))",
    "(1 + 1/x)^x - e",
]


def holds(interval, value):
    low, high = (mp.mpf(end.mid().str(60, radius=False)) if end.is_finite() else None for end in interval)
    slack = mp.mpf(10) ** -35 * (1 + abs(value))
    return (low is None or low - slack <= value) and (high is None or value <= high + slack)


def ratios(text, start, order):
    with balls.precision(160):
        scale, interval = Tail("x", start, order).leading(term(text))
    for x in (start, start + 1, 2 * start + 1, 7 * start):
        try:
            values = {"x": Fraction(x)}
            yield (
                interval,
                real(oracle(read(text), values)) / term_oracle(scale_term(scale, var("x")), values),
            )
        except (NoValue, TooClose):
            continue


def test_random_terms_lie_in_their_expansions():
    choices, tight = Random(0), 0
    for _ in range(700):
        text = random_formula(choices, 3, ["x", "(1/x)", "log(x)"])
        for interval, ratio in ratios(text, choices.choice([16, 20]), choices.choice([1, 2, 4])):
            assert holds(interval, ratio), text
            tight += not holds(interval, 2 * ratio)
    assert tight > 800


@pytest.mark.parametrize("text", SPECIAL)
def test_special_functions_lie_in_their_expansions_and_ranges(text):
    found = [pair for start in (16, 25) for pair in ratios(text, start, 3)]
    assert found
    assert all(holds(*pair) for pair in found)
    with balls.precision(160):
        interval = Box({"x": (arb(16), arb(19))}).range(term(text))
    assert all(holds(interval, real(oracle(read(text), {"x": Fraction(x)}))) for x in range(16, 20))
