"""The functions of the formula language on arrays of floats."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats: TypeAlias = NDArray[np.float64]

ROUNDING = 8 * np.finfo(float).eps
_NEWTON_STEPS = 40


def _floor(x: Floats) -> Floats:
    """What is a whole number but for rounding, such as log(8)/log(2), counts as that number."""
    nearest = np.rint(x)
    return np.where(np.abs(x - nearest) <= ROUNDING * np.abs(x), nearest, np.floor(x))


def _kl_inverse(p: Floats, level: Floats) -> Floats:
    """Newton's method from above, in s = log((1 - p)/(1 - q)), in which kl is convex."""
    rest = 1 - p
    widest = np.minimum(np.sqrt(level / 2), level + np.sqrt(level * (level + 2 * p)))
    s = np.fmin((level - special.xlogy(p, p)) / rest, -np.log1p(-widest / rest))
    for _ in range(_NEWTON_STEPS):
        gap = -rest * np.expm1(-s)
        step = np.nan_to_num(
            (rest * s - special.xlog1py(p, gap / p) - level) * (p + gap) / gap, posinf=0, neginf=0
        )
        s = s - step
        if not np.any(step > 1e-9 * s):
            break
    return np.where(rest > 0, p - rest * np.expm1(-s), 1.0)


def log_binomial(n: Floats, k: Floats) -> Floats:
    few = np.minimum(k, n - k)
    many = n - few
    # For large numbers Stirling's series, which keeps the digits that a difference of logs loses.
    stirling = few * (np.log(n) - 1) - (many + 0.5) * np.log1p(-few / n) + (1 / n - 1 / many) / 12
    falling = np.where(many > 1e4, stirling, special.gammaln(n + 1) - special.gammaln(many + 1))
    return np.where(k > n, -np.inf, falling - special.gammaln(few + 1))


def beta_tail_inverse(a: Floats, b: Floats, level: Floats) -> Floats:
    """SciPy's inverse is off by a percent at some large b. So it is checked, and bisection mends it."""
    x: Floats = special.betainccinv(a, b, level)
    is_off = ~(np.abs(special.betaincc(a, b, x) - level) <= 1e-9 * level)
    a, b, level = a[is_off], b[is_off], level[is_off]
    # Positive floats are ordered as their bits are, so halving those ends at two neighbouring floats.
    low, high = np.zeros(len(a), np.int64), np.ones(len(a)).view(np.int64)
    while np.any(high - low > 1):
        middle = (low + high) // 2
        is_below = special.betaincc(a, b, middle.view(np.float64)) > level
        low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
    x[is_off] = high.view(np.float64)
    return x


def binomial_inverse(n: Floats, k: Floats, log_level: Floats) -> Floats:
    """Where the level is too small for a float, Newton's method on the log of the tail, from above."""
    n, k, log_level = np.broadcast_arrays(n, k, log_level)
    is_tiny = (log_level < -600) & (k < n)
    limit: Floats = np.ones(n.shape)
    is_usual = (k < n) & ~is_tiny
    limit[is_usual] = beta_tail_inverse(k[is_usual] + 1, (n - k)[is_usual], np.exp(log_level[is_usual]))
    n, k, log_level = n[is_tiny], k[is_tiny], log_level[is_tiny]
    s = np.fmin(-np.log1p(-_kl_inverse(k / n, -log_level / n)), 700)
    log_level = log_level - log_binomial(n, k)
    for _ in range(_NEWTON_STEPS):
        term, total, i, odds = np.ones_like(s), np.ones_like(s), k, 1 / np.expm1(s)
        while np.any(term > 1e-17):
            term, i = term * odds * i / (n - i + 1), i - 1
            total += term
        step = (k * np.log(-np.expm1(-s)) - (n - k) * s + np.log(total) - log_level) * total / (n - k)
        s = np.fmin(s + step, 700)
        if not np.any((np.abs(step) > 1e-9 * s) & (s < 700)):
            break
    limit[is_tiny] = -np.expm1(-s)
    return limit


def _lambert(x: Floats, branch: int) -> Floats:
    """Near -1/e, where SciPy gives NaN or loses digits, by the series at that point."""
    excess = 1 + np.e * x
    p = np.sqrt(2 * np.where(excess > ROUNDING, excess, 0)) * (-1 if branch else 1)
    series = -1 + p - p**2 / 3 + 11 * p**3 / 72
    usual: Floats = special.lambertw(x, branch).real
    is_near = (excess >= -ROUNDING) & (excess < 1e-7)
    return np.asarray(np.where(is_near, series, usual))


FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "abs": np.abs,
    "max": lambda *xs: reduce(np.maximum, xs),
    "floor": _floor,
    "logfact": lambda x: special.gammaln(x + 1),
    "erfc": special.erfc,
    "atan": np.arctan,
    "sin": np.sin,
    "cos": np.cos,
    "lambert": lambda x: _lambert(x, 0),
    "lambert_low": lambda x: _lambert(x, -1),
    "kl_inverse": _kl_inverse,
    "binomial_tail": lambda n, k, p: np.where(k < n, special.betaincc(k + 1, n - k, p), 1.0),
}
