"""Compression schemes, each with a target concept to learn. `simulate` takes one as its problem."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from flint import fmpq

from boundkit.compression.resampling import Majority, Resampling
from boundkit.compression.scheme import THEOREM_3, Box, Compressed, Scheme
from boundkit.data.arrays import Floats, Integers
from boundkit.data.parameters import probability, rational, whole
from boundkit.errors import BoundkitError

__all__ = ["intervals", "majority", "rays", "rectangles", "resampling", "thresholds"]

_LEAST_EDGE = fmpq(1, 50)


@dataclass(frozen=True, repr=False, eq=False)
class _Rectangles(Scheme):
    """Keeps the outermost positive example on each side. With none, any others give the empty box."""

    formulas: ClassVar = {1: "mehta.theorem1", 3: THEOREM_3}

    def parameters(self, n: int) -> dict[str, int | fmpq]:
        return {"k": 2 * self.width, "V": 2 * self.width}

    def compress(self, X: Floats, y: Integers, generator: np.random.Generator) -> Compressed:
        return Compressed(np.sort(_outermost(X, y).ravel()))

    def reconstruct(self, X: Floats, y: Integers, side: bool | None) -> Box:
        inside = X[y > 0]
        return Box(inside.min(axis=0, initial=np.inf), inside.max(axis=0, initial=-np.inf))

    def risk(self, hypothesis: Box) -> float:
        both = Box(
            np.maximum(hypothesis.low, self.concept.low), np.minimum(hypothesis.high, self.concept.high)
        )
        return hypothesis.volume + self.concept.volume - 2 * both.volume


def _outermost(X: Floats, y: Integers) -> Integers:
    """The places of the least and of the largest positive example, in each feature."""
    is_positive = (y > 0)[:, None]
    return np.array(
        [np.where(is_positive, X, np.inf).argmin(axis=0), np.where(is_positive, X, -np.inf).argmax(axis=0)]
    )


class _Thresholds(_Rectangles):
    """Keeps the least positive example."""

    def parameters(self, n: int) -> dict[str, int | fmpq]:
        return {"k": 1, "V": 1}

    def compress(self, X: Floats, y: Integers, generator: np.random.Generator) -> Compressed:
        return Compressed(_outermost(X, y)[0])

    def reconstruct(self, X: Floats, y: Integers, side: bool | None) -> Box:
        point = super().reconstruct(X, y, None)
        return Box(np.full(1, -np.inf), point.high) if side else Box(point.low, np.full(1, np.inf))


class _Rays(_Thresholds):
    """Keeps the positive example next to the negative ones, and one bit: whether they lie above it."""

    formulas: ClassVar = {2: "mehta.theorem2", 3: THEOREM_3}

    def parameters(self, n: int) -> dict[str, int | fmpq]:
        return {"k": 1, "card_I": 2, "V": 2}

    def compress(self, X: Floats, y: Integers, generator: np.random.Generator) -> Compressed:
        points_down = bool(y[X[:, 0].argmax()] < 0)
        return Compressed(_outermost(X, y)[int(points_down)], points_down)


def _cube(low: float, high: float, width: int = 1) -> Box:
    return Box(np.full(width, low), np.full(width, high))


def thresholds(theta: object = "1/2") -> Scheme:
    """The label is 1 from theta upwards. k = 1."""
    return _Thresholds("thresholds", _cube(float(probability(theta, "theta")), 1.0))


def rays(theta: object = "1/2") -> Scheme:
    """The label is 1 up to theta, and the scheme is not told the direction. k = 1, with two messages."""
    return _Rays("rays", _cube(0.0, float(probability(theta, "theta"))))


def rectangles(d: int = 2, volume: object = "1/2") -> Scheme:
    """The label is 1 on a cube in the middle of the unit cube. k = 2d."""
    d = whole(d, "d", 100)
    side = float(probability(volume, "volume")) ** (1 / d)
    return _Rectangles(
        "intervals" if d == 1 else f"rectangles(d={d})", _cube(0.5 - side / 2, 0.5 + side / 2, d)
    )


def intervals(length: object = "1/2") -> Scheme:
    """The label is 1 on an interval in the middle. k = 2."""
    return rectangles(1, str(probability(length, "length")))


def _boosted(kind: type[Resampling], n_0: int, edge: object) -> Scheme:
    advantage, size = rational(edge, "edge"), whole(n_0, "n_0", 100, least=2)
    if not _LEAST_EDGE <= advantage < fmpq(1, 6):
        raise BoundkitError(
            f"edge must be at least {_LEAST_EDGE}, and below 1/6, which is all that the best stump is sure "
            f"to have on an interval; got {edge}."
        )
    return kind(f"{kind.__name__.lower()}(n_0={size}, edge={advantage})", _cube(0.25, 0.75), size, advantage)


def resampling(n_0: int = 2, edge: object = "1/7") -> Scheme:
    """AdaBoost by resampling learns an interval from stumps, each fitted to n_0 examples."""
    return _boosted(Resampling, n_0, edge)


def majority(n_0: int = 2, edge: object = "1/7") -> Scheme:
    """The same with an unweighted vote: the order of the kept examples is all the side information."""
    return _boosted(Majority, n_0, edge)


BUILT_IN = {make.__name__: make for make in (thresholds, rays, intervals, rectangles, majority, resampling)}
