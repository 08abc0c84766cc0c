"""The hunt for a point where a claim is false or undefined."""

import math
import time
from collections.abc import Iterable, Iterator
from itertools import islice, product, takewhile
from random import Random

from flint import arb, fmpq

from boundkit.certified import balls
from boundkit.certified.point import Point
from boundkit.elaborate.problem import Fault, Link, Problem
from boundkit.logic import terms
from boundkit.logic.props import Rel
from boundkit.logic.terms import Term
from boundkit.numeric.hunting import CHOICES, hunt
from boundkit.numeric.sampling import Sampler, nearby_rational, rounded

_SIMPLE = [
    terms.num(*ratio)
    for ratio in [
        (0, 1),
        (1, 1),
        (2, 1),
        (-1, 1),
        (1, 2),
        (3, 1),
        (4, 1),
        (-1, 2),
        (1, 3),
        (1, 4),
        (-2, 1),
        (5, 1),
        (3, 4),
        (10, 1),
        (1, 10),
    ]
]
_GRID = 300
_SHRINKING_PASSES = 6
_MAX_MOVES, _DRAWS_A_START, _PATIENCE = 200, 8, 16


def _complexity(value: Term) -> float:
    if value.op != "num":
        return 1000 + value.size
    above, below = abs(value.value.p), value.value.q
    return math.log2(int(above) + 1) + math.log2(int(below)) + int(value.value < 0)


def _cost(point: Point) -> float:
    return sum(map(_complexity, point.values.values()))


def _relative_slack(link: Link, point: Point) -> float | None:
    left, right = (arb(point.value(side)) for side in link.sides)
    assert isinstance(link.prop, Rel)
    slack = arb(point.value(link.prop.term))
    if balls.sign(slack) is None:
        return 0.0 if slack.is_finite() and abs(slack) < 1e-30 * (abs(left) + abs(right)) else None
    # Where the sides are far apart, their ratio still shows which way is better.
    scale = min(abs(left), abs(right)) if left * right > 0 else max(abs(left), abs(right), arb(1))
    return float((slack / scale).asinh().mid())


def slack_at(problem: Problem, point: Point) -> float | None:
    """How far the tightest inequality is from failing, relative to the size of its sides."""
    inequalities = (link for link in problem.links if link.prop.op in (">", ">=") and len(link.sides) == 2)
    slacks = (_relative_slack(link, point) for link in inequalities)
    return min((slack for slack in slacks if slack is not None and math.isfinite(slack)), default=None)


class Refuter:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        inside = [condition.requirement for condition in problem.conditions if not condition.ranges]
        self.sampler = Sampler(problem.hypotheses, problem.names, [problem.conclusion, *inside])
        self.allowed: Point | None = None  # Shows that the hypotheses can be met.
        self.tried = 0
        self.tightest: tuple[float, Point] | None = None
        self._choices = Random(0)

    def examine(self, point: Point | None) -> Fault | None:
        if point is None:
            return None
        self.tried += 1
        if self.allowed is None and self.problem.allows(point):
            self.allowed = point
        slack = slack_at(self.problem, point)
        if slack is not None and (self.tightest is None or slack < self.tightest[0]):
            self.tightest = slack, point
        return self.problem.fault_at(point)

    def draws(self, deadline: float) -> Iterator[Point]:
        for _ in range(40 if self.problem.names else 1):
            if point := self.sampler.draw(self._choices):
                yield point
            if time.monotonic() > deadline:
                return

    def first_fault(self, points: Iterable[Point], deadline: float) -> Fault | None:
        """Among points that may lack a variable that cancels, or be outside the hypotheses."""
        for point in takewhile(lambda _: time.monotonic() < deadline, points):
            complete = Point(dict.fromkeys(self.problem.names, terms.ONE) | point.values)
            if self.sampler.admits(complete) and (fault := self.examine(complete)):
                return fault
        return None

    def glance(self, deadline: float) -> Fault | None:
        """A quick look at ordinary points."""
        return next(filter(None, map(self.examine, self.draws(deadline))), None)

    def climb(self, starts: int, deadline: float) -> Fault | None:
        """Moves one variable at a time, keeping each move that lessens the slack."""
        choices = self._choices
        for start in range(starts):
            best: tuple[float, Point] | None = None
            idle = 0
            for step in range(_MAX_MOVES):
                if idle > _PATIENCE * len(self.sampler.names) or time.monotonic() > deadline:
                    break
                if best is None or step < _DRAWS_A_START:
                    point = self.sampler.draw(choices, wild=start % 2 == 1)
                else:
                    point = self.sampler.nudged(best[1], choices)
                idle += 1
                if fault := self.examine(point):
                    return fault
                # A point of equality is no place to stay: nothing near it looks better.
                if point and (slack := slack_at(self.problem, point)) and (best is None or slack < best[0]):
                    idle = 0 if best is None or slack < 0.99 * best[0] else idle
                    best = slack, point
        return None

    def hunt(self, examples: int, deadline: float) -> Fault | None:
        """Lets Hypothesis steer towards the least slack, over many orders of magnitude."""

        def trial(choices: Random) -> tuple[float | None, Fault | None]:
            point = self.sampler.draw(choices, wild=True)
            return slack_at(self.problem, point) if point else None, self.examine(point)

        return hunt(CHOICES, trial, examples=examples, deadline=deadline)

    def shrink(self, fault: Fault, deadline: float) -> Fault:
        """The simplest witness of the same kind that small changes reach."""
        names = self.sampler.names
        width = max(2, min(len(_SIMPLE), int(_GRID ** (1 / max(1, len(names))))))
        grid = (
            dict(zip(names, values, strict=True)) for values in product(_SIMPLE[:width], repeat=len(names))
        )
        fault = self._simplest(fault, map(Point, islice(grid, _GRID)), deadline)
        for _ in range(_SHRINKING_PASSES):
            before = fault
            for name in names:
                fault = self._simplest(fault, self._neighbours(fault.point, name), deadline)
            if fault is before:
                break
        return fault

    def _simplest(self, fault: Fault, points: Iterable[Point], deadline: float) -> Fault:
        if time.monotonic() > deadline:
            return fault
        for point in sorted(points, key=_cost):
            if _cost(point) >= _cost(fault.point) or time.monotonic() > deadline:
                break
            found = self.sampler.admits(point) and self.problem.fault_at(point)
            if found and type(found.cause) is type(fault.cause):
                return found
        return fault

    def _neighbours(self, point: Point, name: str) -> Iterator[Point]:
        value = nearby_rational(point.value(point.values[name]))
        options = list(_SIMPLE)
        if value:
            options += [
                terms.num(rounded(value, abs(value) / 10**digits))
                for digits in (0, 1, 2, 3, 4, 6, 9, 13, 20, 40)
            ]
            size = int(float((abs(arb(value)).log() / arb(10).log()).mid()))
            powers = {0, size, size // 2, 3 * size // 4, size - 1, size + 1}
            options += [terms.num((1 if value > 0 else -1) * fmpq(10) ** power) for power in sorted(powers)]
        moved = (
            self.sampler.moved(point, name, option, follow)
            for option in dict.fromkeys(options)
            for follow in (False, True)
        )
        return filter(None, moved)
