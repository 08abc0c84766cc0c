"""A learner on drawn samples, and on each with one example replaced."""

from abc import ABC, abstractmethod
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundkit.boosting.loop import boost_learner
from boundkit.data.arrays import TIE, Floats, Integers
from boundkit.data.distributions import Distribution, Population
from boundkit.data.learners import Hypothesis, Learner
from boundkit.simulation.experiment import BATCH_SECONDS, Stop

Truths = NDArray[np.bool_]
_SECONDS_A_STEP = 1e-10  # Of the kernel, for one row, feature and round; roughly.


class Refits(NamedTuple):
    """Indexed by sample, by round where there is one, and by fit: that of S first, then those of each S'."""

    risks: Floats  # Of the first fit.
    errors: Floats
    odds: Floats
    wrong_before: Truths  # Whether the first fit errs at each new example,
    wrong_after: Truths  # and whether the fit that was given it does.


class Observations(NamedTuple):
    """What each sample shows. Means and maxima run over its replacements."""

    deviation: Floats  # R - R_S
    is_outside_band: Any
    training_change: Floats
    training_change_max: Floats
    validation_above: Floats  # On average no less than |R - E_u c(A_S', u)|,
    validation_below: Floats  # and on average no more.
    error_change_max: Floats
    flips: Floats  # By round.
    error_changes: Floats  # By round.

    @staticmethod
    def from_table(table: Floats) -> "Observations":
        plain = len(Observations._fields) - 2
        return Observations(*table.T[:plain], *np.split(table[:, plain:], 2, axis=1))


@dataclass(frozen=True)
class Refitting(ABC):
    """A learner that is not boosted counts as one round, with no band."""

    problem: Distribution
    n: int
    replacements: int
    rounds: int = 1
    gamma: float = 0
    holds_the_lock: ClassVar[bool] = True

    @property
    def batch_size(self) -> int:
        return 1

    @property
    def tries_every_example(self) -> bool:
        """If so, the mean over the new example is exact."""
        return isinstance(self.problem, Population) and len(self.problem.y) <= self.replacements

    @abstractmethod
    def refit(self, X: Floats, y: Integers, stop: Stop) -> Refits:
        """For each sample, the first n rows are S. Each later row in turn replaces the last of those."""

    def cost(self, mistakes: Floats | Truths, odds: Floats) -> Floats:
        """The cost at a point, from whether each round errs there; the training risk, from their errors."""
        costs: Floats = (1 - mistakes + mistakes * odds).prod(axis=1) / np.sqrt(odds.prod(axis=1))
        return costs

    def _draw(self, generator: np.random.Generator, size: int) -> tuple[Floats, Integers, Floats]:
        """Each sample followed by its new examples, and the weights of those."""
        problem = self.problem
        if not (isinstance(problem, Population) and self.tries_every_example):
            X, y = problem.draw(generator, size, self.n + self.replacements)
            return X, y, np.full(self.replacements, 1 / self.replacements)
        X, y = (
            np.concatenate([drawn, np.broadcast_to(each, (size, *each.shape))], axis=1)
            for drawn, each in zip(problem.draw(generator, size, self.n), (problem.X, problem.y), strict=True)
        )
        return X, y, problem.probabilities

    def observe(self, generator: np.random.Generator, size: int, stop: Stop) -> Floats:
        X, y, chances = self._draw(generator, size)
        refits = self.refit(X, y, stop)
        training, before = (
            self.cost(refits.errors, refits.odds),
            self.cost(refits.wrong_before, refits.odds[..., :1]),
        )
        cost_changes = before - self.cost(refits.wrong_after, refits.odds[..., 1:])
        training_changes = np.abs(training[:, 1:] - training[:, :1])
        error_changes = np.abs(refits.errors[..., 1:] - refits.errors[..., :1])

        def mean(values: Floats | Truths) -> Floats:
            """Not by BLAS, whose threads would compete with ours."""
            means: Floats = np.einsum("...i,i", values, chances)
            return means

        above = np.abs(mean(cost_changes))
        seen = Observations(
            deviation=refits.risks - training[:, 0],
            is_outside_band=(np.abs(refits.errors[..., 0] - 0.5) > 0.5 - self.gamma + TIE).any(axis=1),
            training_change=mean(training_changes),
            training_change_max=training_changes.max(axis=1),
            validation_above=above,
            validation_below=above if self.tries_every_example else _signed_by_other_half(cost_changes),
            error_change_max=error_changes.max(axis=(1, 2)),
            flips=mean(refits.wrong_before != refits.wrong_after),
            error_changes=mean(error_changes),
        )
        table = np.column_stack(seen)
        return np.where(np.abs(table) > TIE, table, 0)  # Rounding must not pass for instability.


def _signed_by_other_half(changes: Floats) -> Floats:
    """The size of a sampled mean is too large on average. With its sign guessed independently, it is not."""
    if changes.shape[1] < 2:
        return changes[:, 0]
    first, second = changes[:, ::2].mean(axis=1), changes[:, 1::2].mean(axis=1)
    sizes: Floats = (np.where(first < -TIE, -second, second) + np.where(second < -TIE, -first, first)) / 2
    return sizes


class BoostedStumps(Refitting):
    holds_the_lock: ClassVar[bool] = False

    @property
    def batch_size(self) -> int:
        fits = (
            len(self.problem.y)
            if isinstance(self.problem, Population) and self.tries_every_example
            else self.replacements
        )
        steps = (self.n + 64) * (self.problem.width + 4) * (self.rounds + 2) * (fits + 64)
        return 1 + int(BATCH_SECONDS / _SECONDS_A_STEP / steps)

    def refit(self, X: Floats, y: Integers, stop: Stop) -> Refits:
        from boundkit.boosting.stumps import lanes  # Numba is slow to import, and only stumps need it.
        from boundkit.boosting.stumps.risks import Votes, risks

        columns = np.ascontiguousarray(X.transpose(0, 2, 1))
        fits = lanes.fit(columns, y, self.n - 1, self.rounds, self.gamma, stop)
        samples, width, rows = columns.shape
        new = np.arange(samples)[:, None, None] * (width * rows) + np.arange(self.n, rows)

        def is_wrong(fitted: slice) -> Truths:
            features, thresholds, signs = (array[..., fitted] for array in fits[:3])
            is_above = columns.take(new + features * rows) > thresholds
            wrong: Truths = is_above != (signs == y[:, None, self.n :])
            return wrong

        if stop[0]:  # The fits are not filled in.
            raise CancelledError
        first = risks(self.problem, Votes.in_first_lane(fits))
        return Refits(first, fits.errors, fits.odds, is_wrong(slice(1)), is_wrong(slice(1, None)))


@dataclass(frozen=True, kw_only=True)
class BoostedLearner(Refitting):
    learner: Learner

    def run(self, X: Floats, y: Integers) -> list[tuple[Hypothesis, float, float]]:
        """Each round's hypothesis, error and odds."""
        return [
            (h, step.error, step.odds)
            for h, step in boost_learner(self.learner, X, y, self.rounds, self.gamma)
        ]

    def refit(self, X: Floats, y: Integers, stop: Stop) -> Refits:
        (rows,), (labels,), problem = X, y, self.problem
        assert isinstance(problem, Population)
        errors, odds = np.empty((2, 1, self.rounds, len(rows) - self.n + 1))
        before, after = np.empty((2, 1, self.rounds, len(rows) - self.n), np.bool_)
        for fit, last in enumerate(range(self.n - 1, len(rows))):
            if stop[0]:
                raise CancelledError
            sample = np.append(np.arange(self.n - 1), last)
            hypotheses, errors[0, :, fit], odds[0, :, fit] = zip(
                *self.run(rows[sample], labels[sample]), strict=True
            )
            if fit:
                after[0, :, fit - 1] = [h(rows[last : last + 1])[0] != labels[last] for h in hypotheses]
            else:
                before[0] = [h(rows[self.n :]) != labels[self.n :] for h in hypotheses]
                mistakes = np.array([[h(problem.X) != problem.y for h in hypotheses]])
        first = (self.cost(mistakes, odds[..., :1]) * problem.probabilities).sum(axis=1)
        return Refits(first, errors, odds, before, after)


class PlainLearner(BoostedLearner):
    """A learner on its own, with the 0/1 cost."""

    def run(self, X: Floats, y: Integers) -> list[tuple[Hypothesis, float, float]]:
        hypothesis = self.learner.fit(X, y)
        return [(hypothesis, float((hypothesis(X) != y).mean()), 1)]

    def cost(self, mistakes: Floats | Truths, odds: Floats) -> Floats:
        return mistakes[:, 0].astype(np.float64)
