"""The exact risk of votes of stumps in the exponential cost, on a population or on a mixture."""

from math import erfc, sqrt
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from boundkit.boosting.stumps.compiling import compiled
from boundkit.boosting.stumps.lanes import LANES, Fits
from boundkit.boosting.stumps.vectors import Lanes, aligned, spread, vectors, where
from boundkit.data.arrays import SIGNS, Floats, Integers
from boundkit.data.distributions import Distribution, Mixture, Population


class Votes(NamedTuple):
    """Indexed by vote and round. A round multiplies exp(-H(x)) by `above` or by its inverse."""

    features: NDArray[np.int32]
    thresholds: Floats
    above: Floats

    @staticmethod
    def in_first_lane(fits: Fits) -> "Votes":
        factors = np.sqrt(fits.odds[..., 0])
        above = np.where(fits.signs[..., 0] > 0, 1 / factors, factors)
        return Votes(fits.features[..., 0].copy(), fits.thresholds[..., 0].copy(), above)


_packed: WeakKeyDictionary[Population, Floats] = WeakKeyDictionary()


def risks(problem: Distribution, votes: Votes) -> Floats:
    return _on_population(problem, votes) if isinstance(problem, Population) else _on_mixture(problem, votes)


def _pack(population: Population) -> Floats:
    """Blocks of points: each feature, then the probability with label 1, and with -1."""
    blocks, chances = -(-len(population.y) // LANES), population.probabilities
    table = aligned(np.float64, blocks, population.width + 2, LANES)
    for number, column in enumerate((*population.X.T, *(chances * (population.y == y) for y in (1, -1)))):
        table[:, number] = np.pad(column, (0, blocks * LANES - len(column))).reshape(blocks, LANES)
    return table


def _on_population(population: Population, votes: Votes) -> Floats:
    if population not in _packed:
        _packed[population] = _pack(population)
    totals = aligned(np.float64, len(votes.features), LANES)
    _sum_costs(_packed[population], *votes, 1 / votes.above, totals, (0,) * LANES)
    found: Floats = totals.sum(axis=1)
    return found


@compiled
def _sum_costs(
    points: Floats,
    features: NDArray[np.int32],
    thresholds: Floats,
    above: Floats,
    below: Floats,
    totals: Floats,
    lanes: Lanes,
) -> None:
    values, (blocks, width, _), one = vectors(points, lanes), points.shape, spread(1.0, lanes)
    for vote in range(len(features)):
        total = one * 0
        for start in range(0, blocks * width, width):
            cost = one
            for t in range(features.shape[1]):
                is_above = values[start + features[vote, t]] > thresholds[vote, t]
                cost = cost * where(is_above, above[vote, t], one * below[vote, t])
            total += values[start + width - 2] * cost + values[start + width - 1] / cost
        vectors(totals, lanes)[vote] = total


def _on_mixture(mixture: Mixture, votes: Votes) -> Floats:
    # Each part's probability with the label -1, and with 1.
    chances = np.where(mixture.labels[:, None] == SIGNS, 1 - mixture.noise, mixture.noise) / len(
        mixture.labels
    )
    found, memory = np.zeros(len(votes.features)), np.empty((3, mixture.width))
    orders = np.argsort(votes.thresholds, stable=True)
    _integrate(mixture.centres, mixture.scales, mixture.is_normal, chances, *votes, orders, memory, found)
    return found


@compiled
def _integrate(
    centres: Floats,
    scales: Floats,
    is_normal: bool,
    chances: Floats,
    features: NDArray[np.int32],
    thresholds: Floats,
    above: Floats,
    orders: Integers,
    memory: Floats,
    found: Floats,
) -> None:
    """The cost is a product of a step function of each feature, and within a part those are independent."""
    step, passed, mean = memory[0], memory[1], memory[2]
    for vote in range(len(found)):
        for part in range(len(centres)):
            for side in range(2):
                step[:], passed[:], mean[:] = 1.0, 0.0, 0.0
                for t in orders[vote]:
                    step[features[vote, t]] *= 1 / above[vote, t] if side else above[vote, t]
                for t in orders[vote]:
                    feature = features[vote, t]
                    z = (thresholds[vote, t] - centres[part, feature]) / scales[part, feature]
                    share = erfc(-z / sqrt(2)) / 2 if is_normal else min(max(z + 0.5, 0.0), 1.0)
                    mean[feature] += step[feature] * (share - passed[feature])
                    step[feature] *= above[vote, t] ** 2 if side else 1 / above[vote, t] ** 2
                    passed[feature] = share
                risk = chances[part, side]
                for feature in range(len(mean)):
                    risk *= mean[feature] + step[feature] * (1 - passed[feature])
                found[vote] += risk
