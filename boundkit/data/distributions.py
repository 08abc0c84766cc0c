"""The two kinds of distribution. On either, the risk of a vote of stumps is computed and not estimated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
from flint import fmpq

from boundkit.data.arrays import SIGNS, Classes, Floats, Integers

Example: TypeAlias = tuple[tuple[float, ...], int]

_FIXED_POINTS = 20_000


def described(distribution: Mapping[Example, fmpq]) -> str:
    return ", ".join(
        f"P(x = {', '.join(f'{value:g}' for value in x)}; y = {y:+}) = {p}"
        for (x, y), p in distribution.items()
    )


@dataclass(frozen=True, eq=False, repr=False)
class Population:
    """Examples with probabilities: `weights`, or equal ones if that is None. `y` is -1 or 1."""

    name: str
    X: Floats
    y: Integers
    weights: tuple[fmpq, ...] | None = None
    classes: Classes = field(default_factory=SIGNS.copy)

    def __repr__(self) -> str:
        if len(self.y) > 12:
            return f"<Population {self.name}>"
        return f"<Population {described(self.distinct())}>"

    @property
    def width(self) -> int:
        return int(self.X.shape[1])

    @cached_property
    def probabilities(self) -> Floats:
        if self.weights is None:
            return np.full(len(self.y), 1 / len(self.y))
        return np.array([float(weight) for weight in self.weights])

    @cached_property
    def _cumulative(self) -> Floats:
        return np.cumsum(self.probabilities)[:-1]

    def draw(self, generator: np.random.Generator, *shape: int) -> tuple[Floats, Integers]:
        """Independent examples: their features along one more axis, and their labels as -1 and 1."""
        if self.weights is None:
            rows = generator.integers(len(self.y), size=shape)
        else:
            rows = np.searchsorted(self._cumulative, generator.random(shape), side="right")
        return self.X.take(rows, axis=0), self.y[rows]

    def distinct(self) -> dict[Example, fmpq]:
        """The exact probability of each distinct example."""
        merged: dict[Example, fmpq] = {}
        weights = self.weights or [fmpq(1, len(self.y))] * len(self.y)
        examples = zip(map(tuple, self.X.tolist()), self.y.tolist(), strict=True)
        for example, weight in zip(examples, weights, strict=True):
            merged[example] = merged.get(example, 0) + weight
        return merged


@dataclass(frozen=True, eq=False, repr=False)
class Mixture:
    """Equally likely parts, each with a label and independent features. A share `noise` of labels is flipped.

    A feature is normal with deviation `scales`, or uniform on an interval of that length.
    """

    name: str
    labels: Integers
    centres: Floats
    scales: Floats
    is_normal: bool
    noise: float

    def __repr__(self) -> str:
        return f"<Mixture {self.name}>"

    @property
    def width(self) -> int:
        return int(self.centres.shape[1])

    def draw(self, generator: np.random.Generator, *shape: int) -> tuple[Floats, Integers]:
        """Independent examples: their features along one more axis, and their labels as -1 and 1."""
        parts, size = generator.integers(len(self.labels), size=shape), (*shape, self.width)
        X = generator.standard_normal(size) if self.is_normal else generator.random(size) - 0.5
        X *= self.scales.take(parts, axis=0)
        X += self.centres.take(parts, axis=0)
        return X, self.labels[parts] * (1 - 2 * (generator.random(shape) < self.noise))

    def population(self) -> Population:
        """Points that are drawn once and are the same in every run. Any risk on them is exact."""
        X, y = self.draw(np.random.default_rng(0), _FIXED_POINTS)
        return Population(f"{_FIXED_POINTS:,} fixed points of {self.name}", X, y)


Distribution = Population | Mixture
