"""The points that a user's hypotheses allow, as a supply that does not run dry."""

from collections.abc import Iterable, Sequence
from random import Random

from boundkit.api.checking import DEFAULT_TIMEOUT, NUMBERS, declared_integers, judge
from boundkit.catalogue.lookup import resolve
from boundkit.certified.point import Point
from boundkit.elaborate.problem import Problem
from boundkit.errors import BoundkitError
from boundkit.numeric.evaluate import constant
from boundkit.numeric.sampling import Sampler
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.reading import assumed_by, one_or_many, read_hypotheses
from boundkit.syntax.tree import Node

_FALSEHOOD = tree.relation(tree.number(0), ">", tree.number(1))
_FIRST_DRAWS, _RETRIES, _WALK = 200, 12, 8


def hypotheses_of(given: object, integers: object) -> list[Node]:
    sources = one_or_many(given)
    return [*map(resolve, read_hypotheses(sources)), *assumed_by(sources), *declared_integers(integers)]


def names_in(variables: object) -> list[str]:
    return [name for declared in declared_integers(variables) for name in declared.names()]


def _is_rational(point: Point) -> bool:
    return all(value.op == "num" for value in point.values.values())


class Region:
    """Every point is certified to meet the hypotheses. Its values are rational where they can be."""

    def __init__(self, hypotheses: Sequence[Node], names: Iterable[str] = ()) -> None:
        self._problem = Problem(_FALSEHOOD, hypotheses)
        self.names = tuple(dict.fromkeys([*names, *self._problem.names]))
        self.integers = {name for h in hypotheses if h.kind == "integer" for name in h.names()}
        self._sampler = Sampler(self._problem.hypotheses, self.names)
        self._known = self._first_point()

    def draw(self, choices: Random) -> Point:
        """Only the first try takes its choices from `choices`, since Hypothesis limits how many there are."""
        if point := self._admitted(self._sampler.draw(choices)):
            return point
        spare = Random(choices.getrandbits(32))
        for _ in range(_RETRIES):
            if point := self._admitted(self._sampler.draw(spare)):
                return point
        point = self._known
        for _ in range(_WALK):
            point = self.nudged(point, spare) or point
        return point

    def nudged(self, point: Point, choices: Random) -> Point | None:
        return self._admitted(self._sampler.nudged(point, choices)) if self.names else None

    def allows(self, point: Point) -> bool:
        return self._problem.allows(point)

    def _admitted(self, point: Point | None) -> Point | None:
        if point is None or (_is_rational(self._known) and not _is_rational(point)):
            return None
        return point if self.allows(point) else None

    def _first_point(self) -> Point:
        choices, irrational = Random(0), None
        for _ in range(_FIRST_DRAWS):
            if (point := self._sampler.draw(choices)) and self.allows(point):
                if _is_rational(point):
                    return point
                irrational = irrational or point
        if irrational:
            return irrational
        # A counterexample to a falsehood is a point of the region. Contradictory hypotheses raise here.
        witness = judge(_FALSEHOOD, self._problem.given, NUMBERS, DEFAULT_TIMEOUT).point
        if witness is None:
            listed = ", ".join(map(to_text, self._problem.given))
            raise BoundkitError(
                f"No point was found that has {listed}. Solve an equation for one variable, or loosen one."
            )
        return Point({name: constant(witness.get(name, 1), name) for name in self.names})
