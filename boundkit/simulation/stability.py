"""Stability and generalisation of a symmetric learner on a finite space, by exact enumeration."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq, fmpz

from boundkit.certified.point import Point
from boundkit.logic import terms
from boundkit.logic.props import ge
from boundkit.logic.terms import ONE, Operand, Term

Counts: TypeAlias = tuple[int, ...]  # A sample: how often each example occurs.


class UndecidedError(Exception):
    """Two exact numbers could not be told apart."""


@dataclass(frozen=True)
class Outcome:
    """What a learner makes of one sample. Its cost at example j is `unit*costs[j]`.

    `round_costs` are the costs whose CV stability is eta: a booster's base hypotheses', or its own.
    """

    costs: Sequence[fmpq]
    round_costs: Sequence[Sequence[fmpq]]
    errors: Sequence[fmpq] = ()
    unit: Term = ONE


class Case(NamedTuple):
    """A sample, and the rest of it once the example to be replaced is taken out."""

    probability: fmpq
    sample: Counts
    rest: Counts


def multisets(size: int, kinds: int) -> Iterator[Counts]:
    """Each differs from some earlier one by a single replacement."""
    for bars in combinations(range(size + kinds - 1), kinds - 1):
        yield tuple(high - low - 1 for low, high in zip((-1, *bars), (*bars, size + kinds - 1), strict=True))


def plus(counts: Counts, example: int) -> Counts:
    return (*counts[:example], counts[example] + 1, *counts[example + 1 :])


def all_cases(probabilities: Sequence[fmpq], n: int) -> list[Case]:
    cases = []
    for rest in multisets(n - 1, len(probabilities)):
        chance, left = fmpq(1), n - 1
        for count, probability in zip(rest, probabilities, strict=True):
            chance, left = chance * fmpz.bin_uiui(left, count) * probability**count, left - count
        cases += [Case(chance * p, plus(rest, example), rest) for example, p in enumerate(probabilities)]
    return cases


def law_of(cases: Iterable[Case]) -> dict[Counts, fmpq]:
    chances: dict[Counts, fmpq] = {}
    for case in cases:
        chances[case.sample] = chances.get(case.sample, 0) + case.probability
    return chances


def tail_of(deviations: Iterable[tuple[fmpq, Term]], threshold: Term) -> Term:
    """The probability that a deviation's size reaches the threshold."""
    point, total = Point(), fmpq(0)
    for chance, deviation in deviations:
        if (is_beyond := point.decide(ge(abs(deviation), threshold))) is None:
            raise UndecidedError
        total += chance * is_beyond
    return terms.num(total)


def average(weights: Iterable[fmpq | int], values: Iterable[fmpq]) -> fmpq:
    return sum((weight * value for weight, value in zip(weights, values, strict=True)), fmpq(0))


def _total(values: Iterable[Operand]) -> Term:
    return terms.add(*map(terms.as_term, values))


def _largest(values: Iterable[Operand]) -> Term:
    return terms.maximum(*map(terms.as_term, values))


class Stability:
    """Each public method without arguments is the measured quantity of that name.

    Expectations run over `cases`: all samples, or just one. The new example u is always drawn from
    `probabilities`. A booster's errors should lie in the band [gamma, 1 - gamma].
    """

    def __init__(
        self,
        probabilities: Sequence[fmpq],
        learn: Callable[[Counts], Outcome],
        cases: Sequence[Case],
        gamma: fmpq | int = 0,
    ) -> None:
        self.probabilities, self.cases, self.gamma = probabilities, cases, gamma
        self.learn = cache(learn)
        self.n = sum(cases[0].sample)
        self._risk = cache(lambda sample: self._mean_cost(sample, probabilities))
        self._training_risk = cache(lambda sample: self._mean_cost(sample, sample) / self.n)
        self._validation = cache(
            lambda rest: _total(
                p * self.learn(new).costs[u] * self.learn(new).unit for p, u, new in self._refills(rest)
            )
        )

    def _mean_cost(self, sample: Counts, weights: Iterable[fmpq | int]) -> Term:
        outcome = self.learn(sample)
        return outcome.unit * terms.num(average(weights, outcome.costs))

    def _refills(self, rest: Counts) -> list[tuple[fmpq, int, Counts]]:
        return [(p, u, plus(rest, u)) for u, p in enumerate(self.probabilities) if p]

    @cached_property
    def _swaps(self) -> list[tuple[fmpq, Counts, Counts]]:
        """The law of a sample and its neighbour."""
        return [(c.probability * p, c.sample, new) for c in self.cases for p, _, new in self._refills(c.rest)]

    @cached_property
    def law(self) -> dict[Counts, fmpq]:
        return law_of(self.cases)

    @cached_property
    def _deviations(self) -> list[tuple[fmpq, Term]]:
        return [(chance, risk - training) for risk, training, chance in self.sample_risks]

    def _changes(self, risk: Callable[[Counts], Term]) -> list[tuple[fmpq, Term]]:
        return [(chance, abs(risk(old) - risk(new))) for chance, old, new in self._swaps if old != new]

    @cached_property
    def _training_changes(self) -> list[tuple[fmpq, Term]]:
        return self._changes(self._training_risk)

    @cached_property
    def _validation_errors(self) -> list[tuple[fmpq, Term]]:
        return [(c.probability, abs(self._risk(c.sample) - self._validation(c.rest))) for c in self.cases]

    @cached_property
    def _flips(self) -> list[list[fmpq]]:
        """For each round and case, the mean change in cost at the new example."""
        return [
            [
                sum(
                    p * abs(self.learn(c.sample).round_costs[t][u] - self.learn(new).round_costs[t][u])
                    for p, u, new in self._refills(c.rest)
                )
                for c in self.cases
            ]
            for t in range(len(self.learn(self.cases[0].sample).round_costs))
        ]

    @cached_property
    def _error_changes(self) -> list[tuple[fmpq, ...]]:
        """For each round and swap."""
        pairs = (
            zip(self.learn(old).errors, self.learn(new).errors, strict=True) for _, old, new in self._swaps
        )
        return list(zip(*([abs(a - b) for a, b in rounds] for rounds in pairs), strict=True))

    @cached_property
    def sample_risks(self) -> list[tuple[Term, Term, fmpq]]:
        """The risk, the training risk and the probability of each sample."""
        return [(self._risk(s), self._training_risk(s), chance) for s, chance in self.law.items()]

    def risk(self) -> Term:
        return _total(chance * risk for risk, _, chance in self.sample_risks)

    def training_risk(self) -> Term:
        return _total(chance * training for _, training, chance in self.sample_risks)

    def gap(self) -> Term:
        return _total(chance * abs(deviation) for chance, deviation in self._deviations)

    def mean_square_gap(self) -> Term:
        return _total(chance * deviation**2 for chance, deviation in self._deviations)

    def bias(self) -> Term:
        return abs(_total(chance * deviation for chance, deviation in self._deviations))

    def beta_1(self) -> Term:
        return _total(chance * change for chance, change in self._training_changes)

    def beta_1_max(self) -> Term:
        return _largest([0, *(change for _, change in self._training_changes)])

    def beta_2(self) -> Term:
        return _total(chance * error for chance, error in self._validation_errors)

    def beta_2_max(self) -> Term:
        return _largest(error for _, error in self._validation_errors)

    def risk_change(self) -> Term:
        return _total(chance * change for chance, change in self._changes(self._risk))

    def beta_uniform(self) -> Term:
        """Exact terms are slow, so they are made only for the changes that balls cannot rule out."""
        point, pairs = Point(), dict.fromkeys((min(old, new), max(old, new)) for _, old, new in self._swaps)
        units = cache(lambda outcome_unit: arb(point.value(outcome_unit)))
        changes = [
            (abs(units(a.unit) * x - units(b.unit) * y), a.unit, x, b.unit, y)
            for a, b in (map(self.learn, pair) for pair in pairs)
            for x, y in zip(a.costs, b.costs, strict=True)
        ]
        floor = max(size.lower() for size, *_ in changes)
        close = dict.fromkeys(tuple(parts) for size, *parts in changes if not size < floor)
        return _largest(abs(unit * x - other_unit * y) for unit, x, other_unit, y in close)

    def cost_max(self) -> Term:
        return _largest(self.learn(sample).unit * max(self.learn(sample).costs) for sample in self.law)

    def eta(self) -> Term:
        return _largest(average((c.probability for c in self.cases), flips) for flips in self._flips)

    def eta_1(self) -> Term:
        return terms.num(average((c.probability for c in self.cases), self._flips[0]))

    def eta_max(self) -> Term:
        return _largest(map(max, self._flips))

    def zeta(self) -> Term:
        return _largest(
            average((swap[0] for swap in self._swaps), changes) for changes in self._error_changes
        )

    def zeta_max(self) -> Term:
        return _largest(map(max, self._error_changes))

    def outside_band(self) -> Term:
        """The probability that a replaced sample has a round whose error leaves the band."""
        leaves = cache(
            lambda sample: any(
                not self.gamma <= error <= 1 - self.gamma for error in self.learn(sample).errors
            )
        )
        return terms.num(sum((chance for chance, _, new in self._swaps if leaves(new)), fmpq(0)))

    def tail(self, threshold: Term) -> Term:
        return tail_of(self._deviations, threshold)
