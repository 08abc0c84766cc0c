from fractions import Fraction
from random import Random

import pytest
from support import TooClose, goal, oracle

from boundkit.elaborate.display import term_tree
from boundkit.numeric.sampling import Sampler
from boundkit.syntax.reading import read_hypotheses


@pytest.mark.parametrize(
    ("given", "integers"),
    [
        ("0 < a < b < 1e-9", ""),
        ("0 < delta < 1, eps > 0, n >= log(2/delta)/(2*eps^2)", "n"),
        ("x^2 > 4, |x| < 2.001", ""),
        ("p + q = 1, p > 0, q > 0", ""),
        ("0 < k < n, n <= 5", "n k"),
    ],
)
def test_points_meet_coupled_hypotheses(given, integers):
    sampler, choices = Sampler(goal("0 <= 1", given, integers).hypotheses, ()), Random(0)
    points = [point for _ in range(100) if (point := sampler.draw(choices))]
    assert len(points) > 50
    for point in points:
        values = {name: oracle(term_tree(value), {}) for name, value in point.values.items()}
        assert all(
            isinstance(values[name], Fraction) and values[name].denominator == 1 for name in integers.split()
        )
        try:
            assert all(oracle(hypothesis, values) for hypothesis in read_hypotheses(given))
        except TooClose:
            continue


def test_no_point_of_an_empty_domain():
    sampler, choices = Sampler(goal("0 <= 1", "0 < n < 1", "n").hypotheses, ()), Random(0)
    assert not any(sampler.draw(choices) for _ in range(100))
