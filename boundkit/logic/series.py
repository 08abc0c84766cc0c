"""Closed forms of sums and products. Each has the value of the original wherever that is defined."""

from collections.abc import Iterator
from itertools import pairwise
from math import comb

from flint import fmpq, fmpq_poly

from boundkit.logic import terms
from boundkit.logic.props import ge, is_integer, operation_domain
from boundkit.logic.ring import TooLargeError, collected, factorise
from boundkit.logic.signs import Signs
from boundkit.logic.terms import ONE, ZERO, Term, exp, log_factorial, num

_MAX_DEGREE = 20


def closed_form(term: Term) -> Term:
    """A sum or a product in closed form if one is known, and otherwise as it is."""
    if term.op not in terms.SERIES:
        return term
    _, first, last = term.args
    try:
        closed = (_sum if term.op == "sum" else _product)(term.name, *term.args)
    except TooLargeError:
        return term
    return closed if closed and _is_defined_if_empty(closed, first, last) else term


def _is_defined_if_empty(closed: Term, first: Term, last: Term) -> bool:
    """An empty range has a value even where the body has none, and so must its closed form."""
    signs = Signs([is_integer(first), is_integer(last), ge(last + 1, first)])
    return signs.shows(ge(last, first)) or all(
        (part.op not in terms.SERIES and signs.shows(operation_domain(part.op, *part.args)))
        or (part.op == "pow" and signs.is_integer(part.args[1]) and signs.shows(ge(part.args[1])))
        for part in terms.subterms([closed]).keys() - terms.subterms([first, last]).keys()
    )


def _apart(term: Term, index: str) -> tuple[Term, list[Term]]:
    """The product of the factors without the index, and the other factors."""
    moving = [factor for factor in terms.factors(term) if index in factor.variables]
    return terms.mul(*(factor for factor in terms.factors(term) if factor not in moving)), moving


def _line(term: Term, index: str) -> tuple[Term, Term] | None:
    """(slope, offset), if the term is slope*index + offset."""
    slopes, offsets = list[Term](), list[Term]()
    for fixed, moving in (_apart(part, index) for part in terms.summands(collected(term))):
        if moving not in ([], [terms.var(index)]):
            return None
        (slopes if moving else offsets).append(fixed)
    return terms.add(*slopes), terms.add(*offsets)


def _is_positive_number(term: Term) -> bool:
    return term.op == "num" and bool(term.value > 0)


def _sum(index: str, body: Term, first: Term, last: Term) -> Term | None:
    if first is ZERO and (expansion := _binomial_theorem(index, body, last)):
        return expansion
    total = ZERO
    for summand in terms.summands(collected(body)):
        if not (shape := _power_times_geometric(summand, index)):
            return None
        share, degree, ratio = shape
        total += share * (_antidifference(degree, ratio, last + 1) - _antidifference(degree, ratio, first))
    return total


def _power_times_geometric(term: Term, index: str) -> tuple[Term, int, fmpq] | None:
    """(share, degree, ratio), if the term is share*index^degree*ratio^index with a rational ratio."""
    share, moving = _apart(term, index)
    degree, ratio = 0, ONE
    for factor in moving:
        base, count = terms.split_exponent(factor)
        if count.q != 1:
            return None
        if base is terms.var(index) and 0 < count <= _MAX_DEGREE:
            degree = int(count)
        elif base.op == "pow" and _is_positive_number(base.args[0]) and (line := _line(base.args[1], index)):
            ratio, share = (
                ratio * base.args[0] ** (count * line[0]),
                share * base.args[0] ** (count * line[1]),
            )
        else:
            return None
    return (share, degree, ratio.value) if ratio.op == "num" else None


def _antidifference(degree: int, ratio: fmpq, at: Term) -> Term:
    """F(at), where F(i + 1) - F(i) = i^degree*ratio^i."""
    if ratio == 1:
        shares = (fmpq_poly.bernoulli_poly(degree + 1) / (degree + 1)).coeffs()
    else:
        # Equate the coefficients in ratio*P(i + 1) - P(i) = i^degree, from the highest down.
        shares = [fmpq(0)] * (degree + 1)
        for j in range(degree, -1, -1):
            higher = sum(comb(k, j) * shares[k] for k in range(j + 1, degree + 1))
            shares[j] = (int(j == degree) - ratio * higher) / (ratio - 1)
    return terms.add(*(num(share) * at**j for j, share in enumerate(shares))) * num(ratio) ** at


def _degree(term: Term, index: str) -> int | None:
    """A bound on the degree, if the term is written as a polynomial in the index."""
    if index not in term.variables or term.op == "var":
        return int(index in term.variables)
    base, count = terms.split_exponent(term)
    if term.op not in ("add", "mul") and (base is term or count.q != 1 or count < 0):
        return None
    found = [_degree(arg, index) for arg in (term.args if base is term else [base])]
    degrees = [degree for degree in found if degree is not None]
    return (max if term.op == "add" else sum)(degrees) * int(count) if len(degrees) == len(found) else None


def _binomial_theorem(index: str, body: Term, last: Term) -> Term | None:
    """The sum of P(i)*binomial(n, i)*a^i*b^(n - i) for a polynomial P, by Newton's differences."""
    i = terms.var(index)
    share, moving = _apart(body, index)
    if terms.binomial(last, i) not in moving:
        return None
    bases: dict[Term, list[Term]] = {i: [], last - i: []}
    polynomial = ONE
    for factor in moving:
        if factor.op == "pow" and factor.args[1] in bases and index not in factor.args[0].variables:
            bases[factor.args[1]].append(factor.args[0])
        elif factor.op == "exp" and (line := _line(factor.args[0], index)):
            bases[i].append(exp(line[0]))
            share *= exp(line[1])
        elif factor is not terms.binomial(last, i):
            polynomial *= factor
    if (degree := _degree(polynomial, index)) is None or degree > _MAX_DEGREE:
        return None
    a, b = (terms.mul(*alike) for alike in bases.values())
    values = [terms.substitute(polynomial, {index: num(k)}) for k in range(degree + 1)]
    total, ways = ZERO, ONE
    for k in range(len(values)):  # The sum of binomial(i, k)*binomial(n, i)*a^i*b^(n - i) is known.
        total += values[0] * ways * a**k * (a + b) ** terms.maximum(last - k, ZERO)
        values, ways = [after - before for before, after in pairwise(values)], ways * (last - k) / (k + 1)
    return share * total * (1 - terms.maximum(-last, ZERO))  # At last = -1 the sum is empty.


def _product(index: str, body: Term, first: Term, last: Term) -> Term | None:
    if index not in body.variables:
        return body ** (last - first + 1)
    number, parts = factorise(body)
    closed = list(_products(index, parts, first, last))
    return None if None in closed else terms.mul(num(number) ** (last - first + 1), *filter(None, closed))


def _products(index: str, parts: list[tuple[Term, int]], first: Term, last: Term) -> Iterator[Term | None]:
    for part, count in parts:
        line = _line(part, index)
        if index not in part.variables:
            yield part ** (count * (last - first + 1))
        elif part.op == "exp" or (part.op == "pow" and _is_positive_number(part.args[0])):
            exponent = _sum(index, count * part.args[-1], first, last)
            yield exponent and (terms.E if part.op == "exp" else part.args[0]) ** exponent
        elif (
            line
            and line[0].op == "num"
            and (start := first + line[1] / line[0]).op == "num"
            and start.value >= 1
        ):
            rising = exp(log_factorial(start + last - first) - log_factorial(start - 1))
            yield rising**count * line[0] ** (count * (last - first + 1))
        else:
            yield None
