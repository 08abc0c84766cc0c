import mpmath
import pytest

import boundkit as bk


@pytest.mark.parametrize(
    ("formula", "values", "oracle"),
    [
        (r"\int_0^a e^{-x^2} dx", {"a": 2}, lambda: mpmath.sqrt(mpmath.pi) * mpmath.erf(2) / 2),
        (r"\int_0^\infty x^{3} e^{-x} dx", {}, lambda: mpmath.mpf(6)),
        (r"\int_2^1 \frac{dx}{x}", {}, lambda: -mpmath.log(2)),
        (r"\sum_{k=2}^\infty (2k + 1)^{-s}", {"s": "3/2"}, lambda: mpmath.zeta(1.5, 2.5) / mpmath.sqrt(8)),
        (r"\sum_{k=0}^\infty 1/k!", {}, lambda: +mpmath.e),
        (r"\sum_{k=1}^\infty \frac{1}{k (k + 1)}", {}, lambda: mpmath.mpf(1)),
    ],
)
def test_integrals_and_series_have_every_digit_right(formula, values, oracle):
    with mpmath.workdps(50):
        assert abs(bk.evaluate(formula, **values) / oracle() - 1) < mpmath.mpf(10) ** -30


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (r"\sum_{k=1}^\infty 1/k", "diverges"),
        (r"\int_0^1 \frac1x dx", "diverges"),
        (r"\int_0^1 f(x) dx", "value"),
    ],
)
def test_what_has_no_value_is_refused(formula, message):
    with pytest.raises(bk.BoundkitError, match=message):
        bk.evaluate(formula)
