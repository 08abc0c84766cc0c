"""Multiplying out. Unlike the normal form of ring.py, the result does not depend on the variables' names."""

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import TypeAlias

from boundkit.logic import terms
from boundkit.logic.terms import ONE, ZERO, Term

_MAX_DEGREE, _MAX_MONOMIALS = 6, 400

Shares: TypeAlias = dict[Term, Term]


def _times(first: Shares, second: Shares) -> Shares:
    if len(first) * len(second) > _MAX_MONOMIALS:
        return {terms.mul(*map(_joined, (first, second))): ONE}
    product: Shares = {}
    for left, left_share in first.items():
        for right, right_share in second.items():
            number, part = terms.split_coefficient(left * right)
            product[part] = product.get(part, ZERO) + left_share * right_share * number
    return product


def _joined(shares: Shares) -> Term:
    return terms.add(*(share * part for part, share in shares.items()))


def _shares(term: Term, moves: Callable[[Term], bool]) -> Shares:
    if term.op == "num" or not moves(term):
        return {ONE: term}
    if term.op == "add":
        total: Shares = {}
        for summand in term.args:
            for part, share in _shares(summand, moves).items():
                total[part] = total.get(part, ZERO) + share
        return total
    if term.op == "mul":
        return reduce(_times, (_shares(factor, moves) for factor in term.args))
    base, exponent = terms.split_exponent(term)
    if base.op == "add" and exponent.q == 1 and 1 < exponent <= _MAX_DEGREE:
        return reduce(_times, [_shares(base, moves)] * int(exponent.p))
    if term.op == "exp":
        exponent_shares = _shares(multiplied_out(term.args[0]), moves)
        fixed = exponent_shares.pop(ONE, ZERO)
        return {terms.exp(multiplied_out(_joined(exponent_shares))): terms.exp(fixed)}
    return {term: ONE}


def apart(term: Term, x: str) -> Shares:
    """The term as a sum of products that hold x, each with its share, which does not."""
    result: Shares = {}
    for part, share in _shares(term, lambda part: x in part.variables).items():
        # Factors that hold x may have cancelled to ones that do not.
        fixed = terms.mul(*(factor for factor in terms.factors(part) if x not in factor.variables))
        moving = terms.mul(*(factor for factor in terms.factors(part) if x in factor.variables))
        result[moving] = result.get(moving, ZERO) + share * fixed
    return {
        part: expanded for part, share in result.items() if (expanded := multiplied_out(share)) is not ZERO
    }


@lru_cache(maxsize=20_000)
def multiplied_out(term: Term) -> Term:
    if term.op not in ("add", "mul", "pow"):
        return term
    return _joined(_shares(term, lambda _: True))
