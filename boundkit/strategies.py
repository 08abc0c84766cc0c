"""Hypothesis strategies for tests of your own."""

import math
from fractions import Fraction
from random import Random
from typing import Any

from hypothesis.strategies import SearchStrategy

from boundkit.api.checking import statement_of
from boundkit.api.region import Region, hypotheses_of, names_in
from boundkit.certified.point import Point
from boundkit.elaborate.display import term_tree
from boundkit.elaborate.problem import Problem
from boundkit.errors import BoundkitError
from boundkit.logic.terms import Term
from boundkit.numeric.hunting import CHOICES
from boundkit.prover.structure.refuting import refuter_for
from boundkit.refuter.check.values import Instance
from boundkit.refuter.tables import Tables
from boundkit.simulation.models.generation import adaboost_runs, distributions, learners, samples
from boundkit.syntax.printer import to_text

__all__ = ["adaboost_runs", "distributions", "instances", "learners", "points", "samples"]

_FIRST_TRIES, _TRIES = 60, 8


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


def instances(claim: object, *, given: object = (), integers: object = ()) -> SearchStrategy[dict[str, Any]]:
    """Draws small instances of a claim's symbols that meet `given`, and on which the claim is defined.

    They have the form of `Verdict.witness`, but with an int or a Fraction for each rational number.

    >>> from hypothesis import find
    >>> weights = instances("sum(p_i^2 for i in [n]) <= 1", given=["sum(p_i for i in [n]) = 1"])
    >>> sum(find(weights, lambda drawn: drawn["n"] == 2)["p"].values()) == 1
    True
    """
    (stated, *hypotheses), _ = statement_of(claim, given, integers)
    problem = Problem(stated, hypotheses)
    if problem.is_scalar:
        raise BoundkitError("The claim is about plain numbers. Draw them with points().")
    if problem.obstacles:
        raise BoundkitError(f"instances() cannot draw this claim's symbols. {problem.obstacles[0]}")
    refuter = refuter_for(problem, math.inf)

    def first(choices: Random, tries: int) -> Instance | None:
        # Only the first try takes its choices from Hypothesis, which limits how many there are.
        spare = Random(choices.getrandbits(32))
        return next(filter(None, (refuter.draw(spare if n else choices) for n in range(tries))), None)

    if not (known := first(Random(0), _FIRST_TRIES)):
        listed = ", ".join(map(to_text, problem.given))
        raise BoundkitError(f"No instance was found that has {listed}. Loosen one of these.")

    def drawn(choices: Random) -> dict[str, Any]:
        instance = first(choices, _TRIES) or known
        return Tables(refuter.question, instance, refuter.certifier).instance().in_fractions()

    return CHOICES.map(drawn)


def _number(value: Term, is_integer: bool) -> Any:
    if value.op != "num":
        from boundkit.syntax.to_sympy import to_sympy

        return to_sympy(term_tree(value))
    return int(value.value.p) if is_integer else Fraction(int(value.value.p), int(value.value.q))
