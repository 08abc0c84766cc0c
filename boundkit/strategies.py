"""Hypothesis strategies for tests of your own."""

from fractions import Fraction
from typing import Any

from hypothesis.strategies import SearchStrategy

from boundkit.api.region import Region, hypotheses_of, names_in
from boundkit.certified.point import Point
from boundkit.elaborate.display import term_tree
from boundkit.errors import BoundkitError
from boundkit.logic.terms import Term
from boundkit.numeric.hunting import CHOICES
from boundkit.simulation.models.generation import adaboost_runs, distributions, learners, samples

__all__ = ["adaboost_runs", "distributions", "learners", "points", "samples"]


def points(
    given: object = (), *, integers: object = (), variables: object = ()
) -> SearchStrategy[dict[str, Any]]:
    """Draws {name: exact number} that meets `given`, with boundaries and many scales among the draws.

    `integers` get an int and other variables a Fraction. Only where an equation allows no rational
    point is a value a SymPy number. `variables` names those that no hypothesis mentions.

    >>> from hypothesis import find
    >>> find(points(["0 < k < n"], integers=["k", "n"]), lambda point: point["k"] > 1)["k"] > 1
    True
    """
    region = Region(hypotheses_of(given, integers), names_in(variables))
    if not region.names:
        raise BoundkitError('points() has no variable to draw. Pass given=["x > 0"] or variables=["x"].')

    def as_numbers(point: Point) -> dict[str, Any]:
        return {name: _number(point.values[name], name in region.integers) for name in region.names}

    return CHOICES.map(region.draw).map(as_numbers)


def _number(value: Term, is_integer: bool) -> Any:
    if value.op != "num":
        from boundkit.syntax.to_sympy import to_sympy

        return to_sympy(term_tree(value))
    return int(value.value.p) if is_integer else Fraction(int(value.value.p), int(value.value.q))
