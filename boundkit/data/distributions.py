"""The two kinds of distribution. On either, the risk of a vote of stumps is computed and not estimated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
from flint import fmpq

from boundkit.data.arrays import SIGNS, Classes, Floats, Integers, as_signs

Example: TypeAlias = tuple[tuple[float, ...], int]

_FIXED_POINTS = 20_000


def described(distribution: Mapping[Example, fmpq]) -> str:
    return ", ".join(
        f"P(x = {', '.join(f'{value:g}' for value in x)}; y = {y:+}) = {p}"
        for (x, y), p in distribution.items()
    )


@dataclass(frozen=True, eq=False, repr=False)
class Population:
    """Examples with probabilities: `weights`, or equal ones if that is None.

    Row i has the label `classes[codes[i]]`. `features` names the columns of X, if they came from a file.
    """

    name: str
    X: Floats
    codes: Integers
    weights: tuple[fmpq, ...] | None = None
    classes: Classes = field(default_factory=SIGNS.copy)
    features: tuple[str, ...] = ()

    def __repr__(self) -> str:
        if self.features:
            return f"<Population {self.name}, with the features {list(self.features)}>"
        if self.size > 12 or len(self.classes) != 2:
            return f"<Population {self.name}>"
        return f"<Population {described(self.distinct(self.y))}>"

    @cached_property
    def y(self) -> Integers:
        """The labels as -1 and 1, if there are two."""
        return as_signs(self.codes, self.classes)

    @property
    def size(self) -> int:
        return len(self.codes)

    @property
    def width(self) -> int:
        return int(self.X.shape[1])

    @cached_property
    def probabilities(self) -> Floats:
        if self.weights is None:
            return np.full(self.size, 1 / self.size)
        return np.array([float(weight) for weight in self.weights])

    @cached_property
    def _cumulative(self) -> Floats:
        return np.cumsum(self.probabilities)[:-1]

    def draw_rows(self, generator: np.random.Generator, *shape: int) -> Integers:
        if self.weights is None:
            return generator.integers(self.size, size=shape)
        return np.searchsorted(self._cumulative, generator.random(shape), side="right")

    def draw(self, generator: np.random.Generator, *shape: int) -> tuple[Floats, Integers]:
        """Independent examples: their features along one more axis, and their labels as -1 and 1."""
        rows = self.draw_rows(generator, *shape)
        return self.X.take(rows, axis=0), self.y[rows]

    def distinct(self, labels: Integers) -> dict[Example, fmpq]:
        """The exact probability of each distinct example. `labels` is `y` or `codes`."""
        merged: dict[Example, fmpq] = {}
        weights = self.weights or [fmpq(1, self.size)] * self.size
        examples = zip(map(tuple, self.X.tolist()), labels.tolist(), strict=True)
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
        return Population(f"{_FIXED_POINTS:,} fixed points of {self.name}", X, (y + 1) // 2)


Distribution = Population | Mixture
