"""AdaBoost by resampling as a compression scheme, with stumps learning an interval."""

from dataclasses import dataclass
from math import ceil, log
from typing import ClassVar, NamedTuple

import numpy as np
from flint import fmpq

from boundkit.boosting.loop import Weights, boost
from boundkit.compression.scheme import Compressed, Scheme
from boundkit.data.arrays import Floats, Integers

_ATTEMPTS_AT_ONCE, _MOST_ATTEMPTS = 64, 8_192


class Side(NamedTuple):
    """`order` puts the kernel back into the weak learner's samples. A simple majority has no `alphas`."""

    order: Integers
    alphas: Floats | None


@dataclass(frozen=True)
class Vote:
    """A weighted vote of stumps on a line: `labels` on the pieces between the sorted `thresholds`."""

    thresholds: Floats
    labels: Integers

    def __call__(self, X: Floats) -> Integers:
        return self.labels[np.searchsorted(self.thresholds, X[:, 0])]


def _weak_learner(x: Floats, y: Integers) -> tuple[Floats, Integers]:
    """The threshold and sign of the best stump on each row, which is a small sample."""
    from boundkit.boosting.stumps import lanes  # Numba is slow to import, and other schemes do without it.

    fits = lanes.fit(x[:, None], y, x.shape[1] - 1, 1, 0.5)
    return fits.thresholds[:, 0, 0].copy(), fits.signs[:, 0, 0].astype(np.int64)


@dataclass(frozen=True, repr=False, eq=False)
class Resampling(Scheme):
    """Each round draws n_0 examples by weight until their stump has the edge on the whole sample.

    The weights of the vote are real numbers, which no finite side information can hold. Theorem 4 pays for
    them with the VC dimension of halfspaces.
    """

    n_0: int
    edge: fmpq
    formulas: ClassVar = {4: "mehta.theorem4"}
    is_slow: ClassVar[bool] = True
    has_weights: ClassVar[bool] = True

    def rounds(self, n: int) -> int:
        return max(1, ceil(log(n) / (2 * float(self.edge) ** 2)))

    def parameters(self, n: int) -> dict[str, int | fmpq]:
        return {"k": self.n_0 * self.rounds(n), "T": self.rounds(n), "n_0": self.n_0, "edge": self.edge}

    def compress(self, X: Floats, y: Integers, generator: np.random.Generator) -> Compressed:
        by_size = np.argsort(X[:, 0])
        x, labels, enough, drawn = X[by_size, 0], y[by_size], 0.5 - float(self.edge), []

        def learn(weights: Weights) -> Integers:
            reach, below = np.cumsum(weights)[:-1], np.append(0, np.cumsum(weights * labels))
            for _ in range(_MOST_ATTEMPTS // _ATTEMPTS_AT_ONCE):
                attempts = np.searchsorted(reach, generator.random((_ATTEMPTS_AT_ONCE, self.n_0)))
                thresholds, signs = _weak_learner(x[attempts], labels[attempts])
                cuts = np.searchsorted(x, thresholds, side="right")
                errors = 0.5 + signs * (below[cuts] - below[-1] / 2)
                if (errors <= enough).any():
                    break
            first = np.argmin(np.maximum(errors, enough))  # If none has the edge, the best of the last few.
            drawn.append(by_size[attempts[first]])
            return np.repeat([-signs[first], signs[first]], [cuts[first], len(x) - cuts[first]])

        rounds, gamma = self.rounds(len(x)), None if self.has_weights else enough
        odds = [step.odds for step in boost(labels, np.full(len(x), 1 / len(x)), learn, rounds, gamma)]
        if len(odds) < rounds or np.isinf(odds[-1]):  # One stump fits the sample, and takes every round.
            drawn, odds = drawn[-1:] * rounds, [2.0] * rounds
        places = np.concatenate(drawn)
        sorting = np.argsort(places)
        return Compressed(
            places[sorting], Side(np.argsort(sorting), np.log(odds) / 2 if self.has_weights else None)
        )

    def reconstruct(self, X: Floats, y: Integers, side: Side) -> Vote:
        samples = side.order.reshape(-1, self.n_0)
        thresholds, signs = _weak_learner(X[samples, 0], y[samples])
        by_size = np.argsort(thresholds)
        weights = (signs if side.alphas is None else signs * side.alphas)[by_size]
        votes = 2 * np.append(0, np.cumsum(weights)) - weights.sum()
        return Vote(thresholds[by_size], np.sign(votes).astype(np.int64))

    def risk(self, hypothesis: Vote) -> float:
        """A tied vote is an error."""
        ends = np.concatenate([[0, 1], hypothesis.thresholds, self.concept.low, self.concept.high])
        ends = np.unique(ends.clip(0, 1))
        middles = ((ends[1:] + ends[:-1]) / 2)[:, None]
        return float(np.diff(ends)[hypothesis(middles) != self.concept(middles)].sum())


class Majority(Resampling):
    """With each error clipped at 1/2 - edge, all rounds weigh the same, and the vote is still consistent.

    The side information is then one of the k! orders.
    """

    formulas: ClassVar = {2: "mehta.theorem2(card_I=k!)"}
    has_weights: ClassVar[bool] = False
