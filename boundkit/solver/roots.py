"""Closed forms at which a term may vanish, Lambert's W among them. Nothing trusts them unchecked."""

from collections.abc import Iterator
from contextlib import suppress

from boundkit.logic import terms
from boundkit.logic.ring import TooLargeError, factorise
from boundkit.logic.solving import by_moving_part, roots
from boundkit.logic.terms import ONE, ZERO, Term, exp, log

_U = terms.var("#u")


def closed_roots(term: Term, x: str) -> list[Term]:
    found = list(roots(term, x))
    with suppress(TooLargeError):
        for factor, count in factorise(term)[1]:
            if count > 0 and x in factor.variables and all(root.op == "num" for root in roots(factor, x)):
                found += _transcendental(factor, x)
    return list(dict.fromkeys(found))


def _split_log(product: Term, x: str) -> Term:
    """log(product), with the factors that hold x apart, as if each were positive."""
    logs, fixed = [], []
    for factor in terms.factors(product):
        if x not in factor.variables:
            fixed.append(factor)
        else:
            logs.append(factor.args[1] * _split_log(factor.args[0], x) if factor.op == "pow" else log(factor))
    return terms.add(*logs, log(terms.mul(*fixed)))


def _equations(term: Term, x: str) -> Iterator[Term]:
    """The equation term = 0 with its logs taken apart, and then with logs taken of its sides."""
    logs = (part for part in terms.subterms([term]) if part.op == "log" and x in part.variables)
    yield terms.replace(term, {part: _split_log(part.args[0], x) for part in logs})
    shares: dict[Term, Term] = {}
    for summand in terms.summands(term):
        growing = terms.mul(*(factor for factor in terms.factors(summand) if _is_power(factor, x)))
        shares[growing] = shares.get(growing, ZERO) + summand / growing
    if len(shares) == 2:
        (first, first_share), (second, second_share) = shares.items()
        for sign in (1, -1):
            yield _split_log(sign * first_share * first, x) - _split_log(-sign * second_share * second, x)


def _is_power(factor: Term, x: str) -> bool:
    return x in factor.variables and (
        factor.op == "exp" or (factor.op == "pow" and not factor.args[1].is_whole_number)
    )


def _transcendental(term: Term, x: str) -> Iterator[Term]:
    for equation in _equations(term, x):
        yield from roots(equation, x)
        for part in terms.subterms([equation]):
            if part.op == "log" and x in part.variables:
                for value in roots(part.args[0] - _U, x)[:1]:
                    in_u = terms.substitute(terms.replace(equation, {part: log(_U)}), {x: value})
                    yield from (terms.substitute(value, {_U.name: u}) for u in _lambert(_multiplied(in_u)))


def _multiplied(term: Term) -> Term:
    """Products of sums multiplied out, where the sums hold the unknown."""
    if term.op == "add":
        return terms.add(*map(_multiplied, term.args))
    for factor in terms.factors(term):
        if factor.op == "add" and _U.name in factor.variables:
            return terms.add(*(_multiplied(term / factor * part) for part in factor.args))
    return term


def _lambert(equation: Term) -> Iterator[Term]:
    """The u at which a*log(u) + b*u^p + c vanishes, after a division by a power of u."""
    shares = by_moving_part(equation, _U.name)
    with_log = [moving for moving in shares if log(_U) in terms.factors(moving)]
    if len(with_log) != 1:
        return
    shares = {moving * log(_U) / with_log[0]: share for moving, share in shares.items()}
    a, c = shares.pop(log(_U)), shares.pop(ONE, ZERO)
    for power, b in shares.items():
        base, p = terms.split_exponent(power)
        if base is _U and len(shares) == 1:
            scale = b * terms.num(p) / a
            for branch in terms.LAMBERT:
                w = terms.CONSTRUCTORS[branch](scale * exp(-c * terms.num(p) / a))
                yield (w / scale) ** terms.num(1 / p)
