"""Enclosures of integrals and series that have no free variable, and whose bodies are defined.

Arb integrates over a bounded stretch. What lies beyond it is bounded by a power, through an expansion.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, reduce
from math import prod

from flint import acb, arb, ctx, fmpq

from boundkit.certified import balls
from boundkit.certified.balls import NO_VALUE, Value
from boundkit.certified.expansions import Tail
from boundkit.certified.point import QUICK_BITS, Point
from boundkit.logic import calculus, props, terms
from boundkit.logic.props import ge
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import ONE, ZERO, Term

_T = terms.var("%t")
_STARTS = (40, 1000, 10**8, 10**24)
_DECAYS = (fmpq(8), fmpq(2), fmpq(5, 4), fmpq(21, 20))
_SUMMED = (60, 1500)
_BITS, _MAX_EVALUATIONS = 36, 6_000  # The accuracy that is aimed at by default, and the work allowed for it.
_HUGE = 1e100  # A tail that starts higher is of no use, and Arb aborts on far larger ones.
_UNKNOWN = acb(arb.nan(), arb.nan())


@lru_cache(maxsize=256)
def enclosure(binder: Term, bits: int = _BITS) -> Value:
    """Of an "area" or a "series". If it is finite, the binder has a finite value."""
    body, extent = terms.opened(binder, _T)
    if binder.op == "series":
        return _series(body, int(extent.value), bits) if extent.is_whole_number else NO_VALUE
    body, low, high = _on_interval(body, extent)
    if low and high and (is_long := Point().decide(props.gt(high, low))) is not True:
        return NO_VALUE if is_long is None else fmpq(0)
    return sum(
        _to_infinity(part, bits) if end is None else _bounded(part, *end, bits)
        for part, end in _pieces(body, low, high)
    )


def diverges(binder: Term) -> bool:
    """Whether an "area", a "series" or a "sup" certainly has no finite value."""
    body, extent = terms.opened(binder, _T)
    if binder.op == "series":
        return _outweighs_harmonic(body)
    if binder.op == "area":
        body, low, high = _on_interval(body, extent)
        is_long = not (low and high) or Point().decide(props.gt(high, low))
        pieces = _pieces(body, low, high) if is_long else ()
        return any(_outweighs_harmonic(part) for part, end in pieces if end is None)
    _, low, high = _on_interval(body, extent)
    tail, escape = Tail(_T.name, _STARTS[-1]), terms.log(terms.log(_T)) / 1000
    is_whole = terms.truth("integer", _T)
    for path in (low + 1 / _T if low else -_T, high - 1 / _T if high else _T):
        # Far out there are integers too, so that a guard may ask for them.
        guard = extent if path not in (_T, -_T) else terms.replace(extent, {is_whole: ONE})
        value = _far(terms.replace(terms.choice(guard, body, ZERO), {_T: path}), tail)
        if value and tail.shows(ge(value, escape)):
            return True
    return False


def _on_interval(body: Term, guard: Term) -> tuple[Term, Term | None, Term | None]:
    """The ends that the guard sets, and the body, made 0 where the rest of the guard fails."""
    ends: dict[bool, list[Term]] = {True: [], False: []}
    rest = []
    for part in guard.args if guard.op == "and" else (guard,):
        line = linear_form(part.args[0], _T.name) if part.op in (">", ">=") else None
        if line and (sign := balls.sign(Point().value(line[0]))):
            ends[sign > 0].append(-sign * line[1] / line[0])
        else:
            rest.append(part)
    low, high = (terms.maximum(*ends[side]) if ends[side] else None for side in (True, False))
    return terms.choice(terms.junction("and", *rest), body, ZERO), low, high and -high


def _pieces(
    body: Term, low: Term | None, high: Term | None
) -> Iterator[tuple[Term, tuple[Term, Term] | None]]:
    """Integrands with their ends. One without ends runs from 1 to infinity."""
    middle = (low + high) / 2 if low and high else low + 1 if low else high - 1 if high else ZERO
    for end, way in ((low, -1), (high, 1)):
        if end is None:
            yield terms.replace(body, {_T: middle + way * (_T - 1)}), None
        elif _Integrand(body)(acb(Point().value(end)) + arb(0, 1e-20), True).is_finite():
            yield body, ((end, middle) if way < 0 else (middle, end))
        else:
            yield terms.replace(body, {_T: end + (middle - end) / _T}) * way * (end - middle) / _T**2, None


def _value(term: Term, at: int = 0) -> Value:
    return Point({_T.name: terms.num(at)}, max(QUICK_BITS, ctx.prec)).value(term)


def _bounded(body: Term, low: Term, high: Term, bits: int) -> arb:
    ends, tolerance = (acb(_value(end)) for end in (low, high)), arb(2) ** -bits
    return acb.integral(
        _Integrand(body),
        *ends,
        rel_tol=tolerance,
        abs_tol=tolerance,
        eval_limit=_MAX_EVALUATIONS * (bits // _BITS) ** 2,
    ).real


def _to_infinity(body: Term, bits: int = _BITS) -> arb:
    start, rest = 0, NO_VALUE
    for candidate in _STARTS if bits <= _BITS else (*_STARTS, 16**bits):
        if (bound := _tail_bound(body, candidate, bits)).is_finite():
            start, rest = candidate, bound
            if rest.rad() < arb(2) ** -bits:
                break
    if not start:
        return NO_VALUE
    stretched = terms.replace(body, {_T: terms.exp(_T)}) * terms.exp(_T)
    return _bounded(stretched, ZERO, terms.log(terms.num(start)), bits) + rest


def _tail_bound(body: Term, start: int, bits: int) -> arb:
    """A ball around 0 that holds the integral from `start` on, and the sum over the integers after it."""
    tail = Tail(_T.name, start)
    if (far := _far(body, tail)) is None:
        return NO_VALUE
    far = terms.mul(*map(_without_sign, terms.factors(far)))
    here = abs(arb(Point({_T.name: terms.num(start)}).value(far)))
    for decay in _DECAYS if here < _HUGE else ():
        height = balls.exact(((8 * here + arb(2) ** (-10 - bits) / start) * arb(start) ** decay).upper())
        if all(tail.shows(ge(height, way * far * _T**decay)) for way in (1, -1)):
            return arb(0, (height * arb(start) ** (1 - decay) / (decay - 1)).upper())
    return NO_VALUE


def _without_sign(factor: Term) -> Term:
    """A factor of the same size: (1/2)^k for (-1/2)^k."""
    is_alternating = factor.op == "pow" and factor.args[0].op == "num"
    return abs(factor.args[0]) ** factor.args[1] if is_alternating else factor


def _power_series(body: Term, first: int) -> arb | None:
    """The sum of c/(t + a)^s, by Hurwitz's zeta function."""
    moving = [factor for factor in terms.factors(body) if _T.name in factor.variables]
    if len(moving) != 1 or moving[0].op != "pow" or not (line := linear_form(moving[0].args[0], _T.name)):
        return None
    if (exponent := moving[0].args[1]).variables:
        return None
    slope, shift, order = (arb(_value(each)) for each in (line[0], first + line[1] / line[0], -exponent))
    if not (slope > 0 and shift > 0 and order > 1):
        return None
    return arb(_value(body / moving[0])) * slope**-order * order.zeta(shift)


def _series(body: Term, first: int, bits: int) -> Value:
    if (known := _power_series(body, first)) is not None:
        return known
    for count in _SUMMED:
        last = max(first, 0) + count
        rest = _tail_bound(body, last, bits)
        if not rest.rad() < arb(2) ** -bits and count == _SUMMED[-1]:
            rest = min(rest, _monotone_tail(body, last), key=lambda ball: (not ball.is_finite(), ball.rad()))
        if rest.is_finite() and (rest.rad() < arb(2) ** -bits or count == _SUMMED[-1]):
            integrand = _Integrand(body)
            members = (
                _value(body, k) if body.is_scalar else integrand(acb(k), False).real
                for k in range(first, last + 1)
            )
            return sum(members, rest) if last - first < 10 * _SUMMED[-1] else NO_VALUE
    return NO_VALUE


def _monotone_tail(body: Term, last: int) -> arb:
    """The sum after `last` of terms that are monotone, and so lie between two integrals."""
    tail = Tail(_T.name, last)
    if not calculus.has_derivative(body, _T.name):
        return NO_VALUE
    slope = calculus.derivative(body, _T.name)
    is_smooth = all(map(tail.shows, calculus.regularity(body, _T.name, smooth=True)))
    if not (is_smooth and any(tail.shows(ge(way * slope)) for way in (1, -1))):
        return NO_VALUE
    whole = _to_infinity(terms.replace(body, {_T: last * _T}) * last)
    return whole.union(whole - Point({_T.name: terms.num(last)}).value(body))


def _outweighs_harmonic(body: Term) -> bool:
    tail = Tail(_T.name, _STARTS[-1])
    far, least = _far(body, tail), 1 / (10**6 * _T * terms.log(_T))
    return far is not None and any(tail.shows(ge(way * far / least, 1)) for way in (1, -1))


def _far(term: Term, tail: Tail) -> Term | None:
    """The term with each of its conditions settled as it is all along the tail."""
    while not term.is_scalar:
        condition = next((part for part in terms.subterms([term]) if part.op in terms.RELATIONS), None)
        if condition is None or not condition.args[0].is_scalar or condition.op == "integer":
            return None
        prop = props.statement(condition)
        if not (is_true := tail.shows(prop)) and not tail.shows(props.negation(prop)):
            return None
        term = terms.replace(term, {condition: ONE if is_true else ZERO})
    return term


class _Integrand:
    """A term on complex balls. Asked for an `analytic` value, it has none near a kink or a branch cut."""

    def __init__(self, term: Term) -> None:
        self._term, self._constants = term, Point(bits=max(QUICK_BITS, ctx.prec))

    def __call__(self, z: acb, analytic: bool) -> acb:
        self._known, self._analytic = {_T: z}, analytic
        with suppress(ZeroDivisionError):
            return self._value(self._term)
        return _UNKNOWN

    def _value(self, term: Term) -> acb:
        if term not in self._known:
            if not term.variables and term.is_scalar:
                self._known[term] = acb(self._constants.value(term))
            elif term.op == "choice":
                self._known[term] = self._either(self._value(term.args[0]), *term.args[1:])
            elif term.op in terms.BINDERS or term.op == "var":
                return _UNKNOWN
            else:
                args = [self._value(arg) for arg in term.args]
                self._known[term] = (
                    self._operation(term, args) if all(a.is_finite() for a in args) else _UNKNOWN
                )
        return self._known[term]

    def _either(self, condition: acb, then: Term, otherwise: Term) -> acb:
        if condition in (0, 1):
            return self._value(then if condition == 1 else otherwise)
        return self._any_of(self._value(then), self._value(otherwise))

    def _any_of(self, *options: acb) -> acb:
        is_known = not self._analytic and all(option.is_finite() for option in options)
        return acb(reduce(arb.union, (option.real for option in options))) if is_known else _UNKNOWN

    def _operation(self, term: Term, args: list[acb]) -> acb:
        z = args[0]
        match term.op:
            case "add":
                return sum(args)
            case "mul" | "and":
                return prod(args)
            case "or":
                return 1 - prod(1 - arg for arg in args)
            case "pow" if term.args[1].is_whole_number:
                return z ** int(term.args[1].value)
            case "pow" if (
                not self._analytic and not z.real > 0 and term.args[1].op == "num" and args[1].real > 0
            ):
                return acb(arb(0, (z.abs_upper() ** args[1].real).upper()))
            case "pow" | "log":
                return _UNKNOWN if not z.real > 0 else z.log() if term.op == "log" else z ** args[1]
            case "abs":
                return z if z.real > 0 else -z if z.real < 0 else self._any_of(z, -z)
            case "max":
                top = [a for a in args if all(a is b or a.real > b.real for b in args)]
                return top[0] if top else self._any_of(*args)
            case "floor":
                return acb(whole) if (whole := z.real.floor()).is_exact() else self._any_of(acb(whole))
            case op if op in terms.ALLOWED:
                sign = balls.sign(z.real)
                is_settled = sign or (sign == 0 and not self._analytic)
                return acb(int(sign in terms.ALLOWED[op])) if is_settled else self._any_of(acb(0), acb(1))
            case "logfact":
                return (z + 1).lgamma() if z.real > -0.5 else _UNKNOWN
            case "atan" if not abs(z.imag) < 1:
                return _UNKNOWN
        function: Callable[[acb], acb] | None = _ANALYTIC.get(term.op)
        return function(z) if function else _UNKNOWN


_ANALYTIC = {"exp": acb.exp, "erfc": acb.erfc, "sin": acb.sin, "cos": acb.cos, "atan": acb.atan}
