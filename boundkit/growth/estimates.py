"""Bounds on a term by sums of monomials with constant coefficients, and how their proofs combine."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from boundkit.growth.deduction import Deduction
from boundkit.kernel.theorem import Proof
from boundkit.logic import terms
from boundkit.logic.props import ge
from boundkit.logic.terms import ONE, ZERO, Term

ABOVE, BELOW = 1, -1
Shares = dict[Term, Term]  # A coefficient for each monomial. Both are at least 0.


def total(shares: Shares) -> Term:
    return terms.add(*(share * monomial for monomial, share in shares.items()))


def gathered(pairs: Sequence[tuple[Term, Term]]) -> Shares:
    shares: Shares = {}
    for monomial, share in pairs:
        shares[monomial] = shares.get(monomial, ZERO) + share
    return shares


def raised(monomial: Term, power: fmpq) -> Term:
    return terms.mul(
        *(base ** (count * power) for base, count in map(terms.split_exponent, terms.factors(monomial)))
    )


@dataclass(frozen=True)
class Estimate:
    """`proof` shows that the sum is above the term if `way` is 1, and below it if -1."""

    term: Term
    way: int
    shares: Shares
    proof: Proof

    @property
    def bound(self) -> Term:
        return total(self.shares)


def sign_of(way: int) -> str:
    return "<=" if way == ABOVE else ">="


class Joiner:
    def __init__(self, steps: Deduction) -> None:
        self._steps = steps

    def stated(self, term: Term, way: int, shares: Shares) -> Estimate:
        return Estimate(term, way, shares, self._steps.plain(ge((total(shares) - term) * way), 1))

    def chained(self, term: Term, step: Proof, rest: Estimate) -> Estimate:
        """From a step that bounds the term by another, and an estimate of that."""
        if term is rest.term:
            return rest
        law = "a {0} z if a {0} x, x {0} z".format(sign_of(rest.way))
        proof = self._steps.by_law(law, step, rest.proof, a=term, x=rest.term, z=rest.bound)
        return Estimate(term, rest.way, rest.shares, proof)

    def restated(
        self, term: Term, way: int, bound: Term, proof: Proof, shares: Shares, *reasons: Proof
    ) -> Estimate:
        """From a proof that `bound` bounds the term, and reasons why the shares bound `bound`."""
        if total(shares) is bound:
            return Estimate(term, way, shares, proof)
        link = self._steps.following(ge((total(shares) - bound) * way), *reasons)
        return self.chained(term, proof, Estimate(bound, way, shares, link))

    def added(self, first: Estimate, second: Estimate) -> Estimate:
        law = "a + b {0} x + y if a {0} x, b {0} y".format(sign_of(first.way))
        proof = self._steps.by_law(
            law, first.proof, second.proof, a=first.term, b=second.term, x=first.bound, y=second.bound
        )
        shares = gathered([*first.shares.items(), *second.shares.items()])
        return self.restated(first.term + second.term, first.way, first.bound + second.bound, proof, shares)

    def multiplied(self, first: Estimate, second: Estimate) -> Estimate:
        law = (
            "a*b <= x*y if 0 <= a <= x, 0 <= b <= y"
            if first.way == ABOVE
            else "a*b >= x*y if 0 <= x <= a, 0 <= y <= b"
        )
        proof = self._steps.by_law(
            law, first.proof, second.proof, a=first.term, b=second.term, x=first.bound, y=second.bound
        )
        shares = gathered([(m * k, c * d) for m, c in first.shares.items() for k, d in second.shares.items()])
        return self.restated(first.term * second.term, first.way, first.bound * second.bound, proof, shares)

    def merged(self, estimate: Estimate) -> Estimate:
        """With the sum of its monomials as one monomial."""
        if len(estimate.shares) <= 1:
            return estimate
        shares = estimate.shares.values()
        share = (
            terms.maximum(*shares) if estimate.way == ABOVE else -terms.maximum(*(-share for share in shares))
        )
        merged = {terms.add(*estimate.shares): share}
        return self.restated(estimate.term, estimate.way, estimate.bound, estimate.proof, merged)

    def power_of(self, pairs: list[tuple[Term, Term]], power: fmpq, way: int) -> Estimate:
        term = total(dict(pairs)) ** power
        if len(pairs) <= 1:
            return self.stated(
                term, way, {raised(monomial, power): share**power for monomial, share in pairs}
            )
        parts = self.added(self.power_of(pairs[:1], power, way), self.power_of(pairs[1:], power, way))
        half = ONE if way == ABOVE else terms.HALF
        law = f"(x + y)^({power}) {sign_of(way)} (x^({power}) + y^({power}))*({half}) if x >= 0, y >= 0"
        step = self._steps.by_law(law, x=total(dict(pairs[:1])), y=total(dict(pairs[1:])))
        return self.chained(
            term,
            step,
            self.multiplied(self.stated(half, way, {ONE: half}), parts) if way == BELOW else parts,
        )
