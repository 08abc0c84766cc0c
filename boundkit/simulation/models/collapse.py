"""Gao and Zhou's Lemma 2, by exhaustion: L1 stability forces a classifier to ignore its sample."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from boundkit.boosting.loop import Predictions, Round, boost, shares, stump_learner
from boundkit.data.distributions import Example
from boundkit.data.parameters import rational, whole
from boundkit.errors import BoundkitError
from boundkit.showing import Plotted
from boundkit.simulation.stability import Counts, multisets, plus

MAX_N = 2_000
_MAX_N_ON_TWO_POINTS = 20
_BOOSTING_ROUNDS = 3

Sample: TypeAlias = tuple[tuple[int, int, int], ...]  # (x, y, how often), for the examples that occur.


@dataclass(frozen=True)
class Collapse(Plotted):
    """The space is x in range(points) with y = -1 or 1. A learner maps each sample to a label for each x.

    `constant`: every learner with L1 stability `lambda_` on samples of size n is constant. If not,
    `example` is a stable learner that is not. `learners` counts the stable ones that were found: all
    of them if `constant`.
    `stump_lambda` is the least L1 constant of stumps, which `stump_pair` forces. `mean_lambda` is that
    of the real-valued learner that predicts the mean label, which has `mean_outputs` outputs.
    `boosted` maps each multiple of h that AdaBoost makes of a constant base learner h to a sample on
    which it does: 1, -1, 0 for a tied vote, and None where an error of 0 or 1 stops it.
    """

    n: int
    lambda_: Fraction
    points: int
    samples: int
    constant: bool
    learners: int
    example: Mapping[Sample, Predictions] | None = field(repr=False)
    stump_lambda: Fraction
    stump_pair: tuple[Sample, Sample]
    mean_lambda: Fraction
    mean_outputs: int
    boosted: Mapping[int | None, Sample]
    later_rounds_vote: bool

    def to_json(self) -> dict[str, Any]:
        plain = (
            "n",
            "points",
            "samples",
            "constant",
            "learners",
            "stump_pair",
            "mean_outputs",
            "later_rounds_vote",
        )
        return {name: getattr(self, name) for name in plain} | {
            "lambda": str(self.lambda_),
            "example": self.example and [{"sample": s, "predictions": h} for s, h in self.example.items()],
            "stump_lambda": str(self.stump_lambda),
            "mean_lambda": str(self.mean_lambda),
            "boosted": [
                {"multiple": multiple, "sample": sample} for multiple, sample in self.boosted.items()
            ],
        }


def _stable_learners(
    samples: Sequence[Counts], hypotheses: Sequence[Predictions], lambda_: fmpq
) -> Iterator[list[int]]:
    """Every stable learner, by backtracking: a partial table that breaks Definition 4 is not extended."""
    counts, n = np.array(samples), sum(samples[0])
    mistakes = np.array(
        [[[h != y for y in (1, -1)] for h in hypothesis] for hypothesis in hypotheses], dtype=int
    )
    cost_change = np.abs(mistakes[:, None] - mistakes[None]).max(axis=(2, 3))
    # The largest whole change in cost that each L1 distance between counts allows.
    allowed_change = np.array(
        [int(min(lambda_ * distance / n, fmpq(1)).floor()) for distance in range(2 * n + 1)]
    )
    table = np.zeros(len(samples), dtype=int)

    def options(place: int) -> list[int]:
        allowed = allowed_change[np.abs(counts[:place] - counts[place]).sum(axis=1)]
        return np.flatnonzero((cost_change[:, table[:place]] <= allowed).all(axis=1)).tolist()[::-1]

    untried = [options(0)]
    while untried:
        if not untried[-1]:
            untried.pop()
            continue
        table[len(untried) - 1] = untried[-1].pop()
        if len(untried) == len(samples):
            yield table.tolist()
        else:
            untried.append(options(len(untried)))


def _neighbours(n: int, kinds: int) -> Iterator[tuple[Counts, Counts]]:
    """Samples 2/n apart. Any two are joined by a shortest path of these, so they set the L1 constant."""
    for rest in multisets(n - 1, kinds):
        yield from ((plus(rest, old), plus(rest, new)) for old in range(kinds) for new in range(old))


def _boost_constant(labels: Sequence[int], sample: Counts) -> list[Round] | None:
    if not all(
        any(count for count, y in zip(sample, labels, strict=True) if y == label) for label in (1, -1)
    ):
        return None
    return list(boost(labels, shares(sample), lambda _: (1,) * len(labels), _BOOSTING_ROUNDS, None))


def collapse(*, n: int | str, lambda_: object) -> Collapse:
    """Searches all classifiers on two values of x, or on one if n is above 20."""
    n, constant = whole(n, "n", MAX_N), rational(lambda_, "lambda")
    if constant < 0:
        raise BoundkitError(f"lambda must be at least 0; got {lambda_}.")
    points = 2 if n <= _MAX_N_ON_TWO_POINTS else 1
    examples: list[Example] = [((x,), y) for x in range(points) for y in (1, -1)]
    labels, samples = [y for _, y in examples], list(multisets(n, len(examples)))
    hypotheses = list(product((1, -1), repeat=points))

    def shown(sample: Counts) -> Sample:
        return tuple((int(x), y, count) for ((x,), y), count in zip(examples, sample, strict=True) if count)

    learners, example = 0, None
    for table in _stable_learners(samples, hypotheses, constant):
        learners += 1
        if len(set(table)) > 1:
            example = {
                shown(sample): hypotheses[choice] for sample, choice in zip(samples, table, strict=True)
            }
            break
    stumps = {sample: stump_learner(examples, sample)(shares(sample)) for sample in samples}
    pair = max(_neighbours(n, len(examples)), key=lambda pair: stumps[pair[0]] != stumps[pair[1]])
    means = {sample: Fraction(int(np.dot(sample, labels)), n) for sample in samples}
    mean_change = max(
        abs(abs(means[a] - y) - abs(means[b] - y)) for a, b in _neighbours(n, len(examples)) for y in (1, -1)
    )
    runs = {sample: _boost_constant(labels, sample) for sample in samples}
    total_odds = {sample: prod(step.odds for step in run) if run else None for sample, run in runs.items()}
    distance = Fraction(2, n)
    return Collapse(
        n=n,
        lambda_=Fraction(int(constant.p), int(constant.q)),
        points=points,
        samples=len(samples),
        constant=example is None,
        learners=learners,
        example=example,
        stump_lambda=(stumps[pair[0]] != stumps[pair[1]]) / distance,
        stump_pair=(shown(pair[0]), shown(pair[1])),
        mean_lambda=mean_change / distance,
        mean_outputs=len(set(means.values())),
        boosted={
            None if odds is None else (odds > 1) - (odds < 1): shown(sample)
            for sample, odds in total_odds.items()
        },
        later_rounds_vote=any(step.odds != 1 for run in runs.values() if run for step in run[1:]),
    )
