"""The measured quantities of a run on a small population, by going through every sample."""

from math import comb

import numpy as np
from flint import fmpq

from boundkit.data.distributions import Distribution, Example, Population
from boundkit.data.losses import Loss
from boundkit.errors import BoundkitError
from boundkit.logic import terms
from boundkit.logic.terms import Term
from boundkit.simulation.measurements import Estimate, Found, SampleRisks, to_float
from boundkit.simulation.stability import Counts, Outcome, Stability, UndecidedError, all_cases

MAX_WORK = 1_000_000


def small_distribution(problem: Distribution, n: int, rounds: int | None) -> dict[Example, fmpq]:
    """With `rounds` of AdaBoost, the labels are -1 and 1. Without, they are places among the classes."""
    if not isinstance(problem, Population):
        raise BoundkitError(
            f"{problem.name} has too many samples to enumerate. Use problems.finite, or sample."
        )
    distribution = problem.distinct(problem.y if rounds else problem.codes)
    kinds = len(distribution)
    if (
        max(kinds**2, n) > MAX_WORK
        or comb(n + kinds - 2, kinds - 1) * kinds**2 * ((rounds or 1) + n // 20) > MAX_WORK
    ):
        raise BoundkitError(
            f"{kinds:,} distinct examples make too many samples of size {n:,} to enumerate. Use fewer "
            "examples, a smaller n or fewer rounds, or sample."
        )
    return distribution


def learner_stability(distribution: dict[Example, fmpq], n: int, loss: Loss) -> Stability:
    """The losses are floats. All that is made of them is exact."""
    X, codes = (np.array(part) for part in zip(*distribution, strict=True))
    probabilities = list(distribution.values())

    def learn(sample: Counts) -> Outcome:
        rows = np.repeat(np.arange(len(X)), sample)
        losses = loss.at(loss.learner.train(X[rows], codes[rows]), X, codes)
        costs = [fmpq(*value.as_integer_ratio()) for value in losses.tolist()]
        return Outcome(costs, [costs])

    return Stability(probabilities, learn, all_cases(probabilities, n))


def exactly(stability: Stability, names: tuple[str, ...]) -> Found:
    def tail(threshold: Term) -> Estimate:
        try:
            return Estimate.exactly(stability.tail(threshold))
        except UndecidedError:
            raise BoundkitError(
                "A deviation is too close to this threshold to be compared with it."
            ) from None

    estimates = {name: Estimate.exactly(getattr(stability, name)()) for name in names}
    table = np.array([[to_float(terms.as_term(number)) for number in row] for row in stability.sample_risks])
    return Found(estimates, tail, SampleRisks(*table.T))
