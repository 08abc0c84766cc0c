"""Lambert's W, the binomial tail, and the inverses of that tail and of kl, on rationals and balls."""

from collections.abc import Callable, Mapping
from math import comb

from flint import acb, acb_poly, arb, ctx, fmpq

from boundkit.certified import balls
from boundkit.certified.balls import NO_VALUE, Value
from boundkit.certified.brackets import narrow

_MAX_TERMS = 20_000  # About. Near the mean, the number needed is the root of k times the bits.
_MAX_INTEGRAL_BITS = 2_000
_EXACT_BITS = 4_000
_ZERO, _ONE = fmpq(0), fmpq(1)


def _falling_sum(n: int, k: int, p: Value, q: Value) -> Value:
    """P(Bin(n, p) <= k) for k at most about the mean, where q = 1 - p. The terms fall from the kth on."""
    with balls.precision(ctx.prec + 2 * n.bit_length() + 20):
        first = (arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()).exp()
        first *= (k * arb(p).log() + (n - k) * arb(q).log()).exp()
    odds, total, term, negligible = arb(q / p), arb(1), arb(1), arb(2) ** -ctx.prec
    if k > _MAX_TERMS**2 // ctx.prec and not odds * k / (n - k + 1) < 1 - ctx.prec / _MAX_TERMS:
        return first * (n - k) / q * _beta_integral(k, n - k - 1, p, q)
    for i in range(k, 0, -1):
        ratio = odds * i / (n - i + 1)
        term *= ratio
        total += term
        if (
            term < negligible and ratio < 1
        ):  # Later ratios are smaller, so a geometric series bounds the rest.
            return first * (total + arb(0, (term / (1 - ratio)).upper()))
    return first * total


def _beta_integral(k: int, m: int, p: Value, q: Value) -> arb:
    """The integral of (1 + u/p)^k*(1 - u/q)^m over u from 0 to q, for large k and m and p near k/(k + m).

    The integrand is a narrow bell. Its logarithm is a small difference of huge terms, which ruins wide
    balls, so it is replaced by its Taylor polynomial.
    """
    bits = ctx.prec
    with balls.precision(bits + (k + m).bit_length()):
        width = (2 * bits * arb(p * q) / (k + m)).sqrt().mid()
        step = (width / arb(p).min(arb(q))).upper()
        is_past_the_peak = (p + width) * (k + m) > k
        if bits > _MAX_INTEGRAL_BITS or not (step < 0.5 and is_past_the_peak):
            return NO_VALUE
        degree = 2 + int(ctx.prec / -float(step.log()))
        shares = [-(k * (-width / p) ** j + m * (width / q) ** j) / j for j in range(1, degree)]
        exponent, error = acb_poly([0, *shares]), arb(0, (2 * (k + m) * step**degree).upper())
        with balls.precision(bits):
            bell = acb.integral(lambda s, _: exponent(s).exp(), 0, 1).real * width
        beyond = arb(0, exponent(1).real.exp().upper())  # The integrand only falls from there on.
        return (bell + beyond) * error.exp()


def _are_counts(*values: Value) -> bool:
    return all(balls.is_whole(value) and value >= 0 for value in values)


def binomial_tail(trials: Value, most: Value, p: Value) -> Value:
    if not (_are_counts(trials, most) and 0 <= p <= 1):
        return NO_VALUE
    n, k = int(trials.p), int(most.p)
    if k >= n or p == 0 or p == 1:
        return _ONE if k >= n or p == 0 else _ZERO
    if type(p) is fmpq and n * p.height_bits() <= _EXACT_BITS:
        return sum(comb(n, i) * p**i * (1 - p) ** (n - i) for i in range(k + 1))
    return 1 - _falling_sum(n, n - k - 1, 1 - p, p) if n * p < k else _falling_sum(n, k, p, 1 - p)


def _crossing(increasing: Callable[[fmpq], Value], low: fmpq) -> Value:
    low, high = narrow(increasing, low, _ONE, ctx.prec - 16)
    return low if low == high else arb(low).union(arb(high))


def binomial_inverse(trials: Value, most: Value, level: Value) -> Value:
    """The largest p with P(Bin(trials, p) <= most) >= level."""
    if not (_are_counts(trials, most) and 0 < level <= 1):
        return NO_VALUE
    if most >= trials or level == 1:
        return _ONE if most >= trials else _ZERO

    def excess(p: fmpq) -> Value:
        tail = binomial_tail(trials, most, p)
        return _ZERO if type(tail) is fmpq and tail == level else arb(level / tail).log()

    # The mean is a median, so the tail is at least 1/2 there.
    return _crossing(excess, most / trials if 2 * level < 1 else _ZERO)


def kl_inverse(p: Value, level: Value) -> Value:
    """The largest q with kl(p, q) <= level."""
    if not (0 <= p <= 1 and level >= 0):
        return NO_VALUE
    if p == 1 or level == 0:
        return p
    if p == 0:
        return -arb(-level).expm1()
    if type(p) is not fmpq:  # It grows with p.
        ends = (kl_inverse(balls.exact(end), level) for end in (p.lower(), p.upper()))
        return arb.union(*map(arb, ends)) if p > 2.0**-1000 else NO_VALUE

    def excess(q: fmpq) -> Value:
        return (1 - p) * arb((q - p) / (1 - q)).log1p() - p * arb((q - p) / p).log1p() - level

    return _crossing(excess, p)


OPERATIONS: Mapping[str, Callable[..., Value]] = {
    **balls.OPERATIONS,
    "lambert": lambda value: arb(value).lambertw(),
    "lambert_low": lambda value: arb(value).lambertw(-1),
    "binomial_tail": binomial_tail,
    "binomial_inverse": binomial_inverse,
    "kl_inverse": kl_inverse,
}


def apply(op: str, values: list[Value]) -> Value:
    # Arb makes numbers out of nothing: nan**0 is 1, and sin(nan) may be [-1, 1].
    return OPERATIONS[op](*values) if all(map(balls.is_known, values)) else NO_VALUE
