from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
from support import SMOOTH, NoValue, TooClose, goal, random_formula, term, term_oracle

from boundkit.kernel.calculus import End
from boundkit.kernel.goal import RuleError
from boundkit.logic.ring import TooLargeError


def limit(text, place, way):
    return End(place and term(place), way, is_open=True).value(goal("x >= x"), term(text), "x")


@pytest.mark.parametrize(
    ("text", "place", "way", "value"),
    [
        ("x*log(x) + 1", "0", 1, "1"),
        ("(1 - x)*log(1 - x)", "1", -1, "0"),
        ("x*log(1 + 1/x)", None, -1, "1"),
        ("x^5*exp(-x) + erfc(x) + atan(x)", None, -1, "pi/2"),
        ("erfc(x)", None, 1, "2"),
        ("sqrt(4*x^2 + 1)/x", None, 1, "-2"),
    ],
)
def test_known_limits(text, place, way, value):
    assert limit(text, place, way) is term(value)


@pytest.mark.parametrize("text", ["1/x", "log(x)", "sin(1/x)", "exp(1/x)*x", "floor(-x)", "exp(-y/x)", "x^y"])
def test_no_limit_is_invented(text):
    with pytest.raises(RuleError):
        limit(text, "0", 1)


def test_random_limits_are_approached():
    choices, compared = Random(0), 0
    for _ in range(3000):
        text, way = random_formula(choices, 3, "x", SMOOTH), choices.choice([1, -1])
        with suppress(NoValue, TooClose, RuleError, TooLargeError):
            near, nearer = (term_oracle(term(text), {"x": way * Fraction(1, 10**k)}) for k in (6, 20))
            value = term_oracle(limit(text, "0", way), {})
            assert abs(nearer - value) <= max(0.999 * abs(near - value), 1e-9), text
            compared += 1
    assert compared > 1000
