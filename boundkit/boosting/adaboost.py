"""One run of AdaBoost."""

from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundkit.boosting.loop import boost_learner
from boundkit.boosting.stumps import lanes
from boundkit.data.arrays import (
    TIE,
    Classes,
    Floats,
    Integers,
    as_signs,
    canonical_order,
    feature_rows,
    labelled,
)
from boundkit.data.learners import Hypothesis, Learner
from boundkit.data.parameters import MAX_ROUNDS, error_floor, whole
from boundkit.errors import BoundkitError
from boundkit.showing import Plotted


class Stump(NamedTuple):
    """Predicts `sign` where x[feature] > threshold, and the other label elsewhere."""

    feature: int
    threshold: float
    sign: int

    def __call__(self, rows: Floats) -> Integers:
        return np.where(rows[:, self.feature] > self.threshold, self.sign, -self.sign)


@dataclass(frozen=True, eq=False)
class Run(Plotted):
    """`errors` are unclipped. `message` says why the run ended early, and is empty if it did not.

    Each of `hypotheses` maps rows to -1 and 1, which stand for the two `classes`.
    """

    errors: Floats
    alphas: Floats
    hypotheses: tuple[Hypothesis, ...] = field(repr=False)
    classes: Classes
    width: int
    message: str = ""

    @property
    def stumps(self) -> tuple[Stump, ...]:
        """The hypotheses, unless a base learner was given."""
        return tuple(hypothesis for hypothesis in self.hypotheses if isinstance(hypothesis, Stump))

    def decision_function(self, X: ArrayLike) -> Floats:
        """The weighted vote H(x) at each row."""
        rows = feature_rows(X)
        if rows.shape[1] != self.width:
            raise BoundkitError(f"X has {rows.shape[1]} features, and the run was fitted on {self.width}.")
        votes = (
            alpha * hypothesis(rows) for alpha, hypothesis in zip(self.alphas, self.hypotheses, strict=True)
        )
        return sum(votes, np.zeros(len(rows)))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """A label for each row. A tied vote gives 0 if the labels are -1 and 1, and else the first label."""
        vote = self.decision_function(X)
        is_tied = np.abs(vote) <= TIE * np.abs(self.alphas[np.isfinite(self.alphas)]).sum()
        labels = self.classes[((vote > 0) & ~is_tied).astype(int)]
        return np.where(is_tied, 0, labels) if self.classes.tolist() == [-1, 1] else labels


def _boost_stumps(rows: Floats, signs: Integers, rounds: int, gamma: float) -> tuple[Any, Floats, Floats]:
    order = canonical_order(rows, signs)
    fits = lanes.fit(rows.take(order, axis=0).T[None], signs.take(order)[None], len(rows) - 1, rounds, gamma)
    odds = fits.odds.tolist()[0]
    kept = (0, slice(odds.index([inf]) + 1 if [inf] in odds else rounds), 0)
    parts = zip(
        fits.features[kept].tolist(), fits.thresholds[kept].tolist(), fits.signs[kept].tolist(), strict=True
    )
    return map(Stump._make, parts), fits.errors[kept].copy(), fits.odds[kept]


def adaboost(X: ArrayLike, y: ArrayLike, *, T: int, gamma: object = None, base: object = None) -> Run:
    """Gao and Zhou's Algorithm 1 for any two labels, with least-error stumps or the learner `base`.

    With `gamma`, alpha and the new weights use the error clipped to [gamma, 1 - gamma]. Without it,
    an error of 0 or 1 ends the run.
    """
    rows, codes, classes = labelled(X, y)
    signs, rounds = as_signs(codes, classes), whole(T, "T", MAX_ROUNDS)
    floor = None if gamma is None else float(error_floor(gamma))
    if base is None:
        hypotheses, errors, odds = _boost_stumps(rows, signs, rounds, floor or 0.0)
    else:
        hypotheses, steps = zip(
            *boost_learner(Learner.of(base, classes), rows, signs, rounds, floor), strict=True
        )
        errors, odds = np.array([step.error for step in steps]), np.array([step.odds for step in steps])
    if 0 < odds[-1] < inf:
        return Run(errors, np.log(odds) * 0.5, tuple(hypotheses), classes, rows.shape[1])
    message = (
        f"Stopped after round {len(errors)}: err = {errors[-1]:.0f} breaks the hypothesis gamma <= err <= "
        "1 - gamma, and makes alpha infinite. Pass gamma to clip the error."
    )
    with np.errstate(divide="ignore"):
        return Run(errors, np.log(odds) * 0.5, tuple(hypotheses), classes, rows.shape[1], message)
