"""AdaBoost as a plain loop over any base learner, in exact arithmetic or in floats."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from math import inf
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike, NDArray

from boundkit.data.arrays import Floats, Integers, canonical_order
from boundkit.data.distributions import Example
from boundkit.data.learners import Hypothesis, Learner
from boundkit.errors import BoundkitError
from boundkit.logic import terms
from boundkit.logic.terms import Term

Predictions: TypeAlias = tuple[int, ...]
Weights: TypeAlias = NDArray[Any]  # Of fmpq, or of floats.
BaseLearner: TypeAlias = Callable[[Weights], Any]  # From weights, a label for each example.

_MAX_WEIGHT_BITS = 4_000


@dataclass(frozen=True)
class Round:
    """Its numbers are of the same kind as the weights."""

    predictions: Any
    error: fmpq  # Unclipped.
    odds: fmpq  # exp(2*alpha)

    @property
    def alpha(self) -> Term:
        return terms.log(terms.num(self.odds)) / 2


def shares(counts: Sequence[int]) -> Weights:
    """The exact first weights of a sample that holds each example so many times."""
    return np.array([fmpq(count, sum(counts)) for count in counts], dtype=object)


def boost(
    labels: ArrayLike, weights: Weights, learner: BaseLearner, rounds: int, gamma: fmpq | float | None
) -> Iterator[Round]:
    """Without gamma, an error of 0 or 1 ends the run, with odds that are infinite or 0."""
    labels = np.asarray(labels)
    for number in range(1, rounds + 1):
        predictions = learner(weights)
        is_wrong = labels != predictions
        wrong, right = (weights[rows].sum(initial=0 * weights[0]) for rows in (is_wrong, ~is_wrong))
        error = wrong / (wrong + right)
        if isinstance(error, fmpq) and error.height_bits() > _MAX_WEIGHT_BITS:
            raise BoundkitError(
                f"Exact weights outgrow {_MAX_WEIGHT_BITS:,} bits in round {number}. Lower T, or sample."
            )
        clipped = error if gamma is None else min(max(error, gamma), 1 - gamma)
        odds = (1 - clipped) / clipped if clipped else inf
        yield Round(predictions, error, odds)
        if clipped in (0, 1):
            return
        weights = weights / (right + wrong * odds)
        weights[is_wrong] *= odds


def boost_learner(
    learner: Learner, X: Floats, signs: Integers, rounds: int, gamma: float | None
) -> Iterator[tuple[Hypothesis, Round]]:
    order = canonical_order(X, signs)
    X, signs, fitted = X[order], signs[order], []

    def learn(weights: Weights) -> Integers:
        fitted.append(learner.fit(X, signs, weights))
        return fitted[-1](X)

    return ((fitted.pop(), step) for step in boost(signs, np.full(len(X), 1 / len(X)), learn, rounds, gamma))


def _stumps(examples: Sequence[Example], counts: Sequence[int]) -> Iterator[Predictions]:
    """In the order that breaks ties."""
    yield from ((sign,) * len(examples) for sign in (1, -1))
    for column in zip(*(x for x, _ in examples), strict=True):
        for low, high in pairwise(sorted(set(compress(column, counts)))):
            threshold = midpoint(low, high)
            yield from (tuple(sign if value > threshold else -sign for value in column) for sign in (1, -1))


def midpoint(low: float, high: float) -> float:
    """Rounded down if need be, so that it separates the two."""
    middle = low / 2 + high / 2
    return middle if middle < high else low


def stump_learner(examples: Sequence[Example], counts: Sequence[int]) -> BaseLearner:
    labels = [y for _, y in examples]
    mistakes = {
        stump: [h != y for h, y in zip(stump, labels, strict=True)] for stump in _stumps(examples, counts)
    }

    def least_error(weights: Weights) -> Predictions:
        listed = weights.tolist()
        return min(mistakes, key=lambda stump: sum(compress(listed, mistakes[stump])))

    return least_error
