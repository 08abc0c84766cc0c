"""How a bound stands against a measured quantity, with the error of both allowed for."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from math import isfinite

from flint import arb

from boundkit.certified.intervals import Box
from boundkit.elaborate.lowering import Lowering
from boundkit.logic.terms import Term
from boundkit.numeric.evaluate import constant
from boundkit.simulation.measurements import Estimate, Kind, Measurements, to_float
from boundkit.syntax.tree import Node

ROUNDING = 1e-9  # A bound that is attained must not be violated by rounding.
# Whatever its costs, AdaBoost's training risk is at most 1, and so is the 0/1 cost of its base learner.
_AT_MOST_ONE = ("training_risk", "beta_1", "eta", "zeta", "outside_band")


class Standing(StrEnum):
    HOLDS = "holds"
    VIOLATED = "violated"
    VACUOUS = "vacuous"
    INCONCLUSIVE = "inconclusive"
    NOT_APPLICABLE = "hypotheses not met"


@dataclass(frozen=True)
class Held:
    """A bound at its measured inputs, and its range over their intervals, where None is no limit.

    `looseness` is bound/measured. If the bound holds with probability 1 - delta, its standing comes from
    `failure`, the probability that a sample breaks it. `note` says what else the standing rests on.
    """

    standing: Standing
    value: float | None = None
    low: float | None = None
    high: float | None = None
    looseness: float | None = None
    failure: Estimate | None = None
    note: str = ""


@dataclass(frozen=True)
class Row:
    result: str
    quantity: str
    measured: Estimate
    bounds: Mapping[str, Held]  # By variant.


def largest_possible(m: Measurements, quantity: str) -> float:
    """What the range of the cost already gives."""
    if m.kind is Kind.COMPRESSION:
        return 1
    if m.kind is Kind.ADABOOST and quantity.removesuffix("_max") in _AT_MOST_ONE:
        return 1
    return m["B"].value ** 2 if quantity == "mean_square_gap" else m["B"].value


def standing(bound: Estimate, measured: Estimate, is_vacuous: bool) -> Standing:
    if measured.low > bound.high * (1 + ROUNDING):
        return Standing.VIOLATED
    if is_vacuous:
        return Standing.VACUOUS
    return Standing.HOLDS if measured.high <= bound.low * (1 + ROUNDING) else Standing.INCONCLUSIVE


def held(bound: Estimate, measured: Estimate, trivial: float) -> Held:
    """The bound is vacuous from `trivial` on."""
    looseness = bound.value / measured.value if measured.value else None
    numbers = (bound.value, bound.low, bound.high, looseness)
    value, low, high, looseness = (x if x is not None and isfinite(x) else None for x in numbers)
    return Held(standing(bound, measured, bound.value >= trivial), value, low, high, looseness)


def parameters_of(m: Measurements, node: Node) -> dict[str, Term]:
    """The exact values of the formula's variables that are given to the run, and not measured by it."""
    names = (name for name in node.names() if name not in m.estimates)
    return {
        name: m.parameters[name] if name in m.parameters else constant(m[name].value, name) for name in names
    }


def box_of(inputs: Mapping[str, Estimate]) -> Box:
    return Box({name: (arb(estimate.low), arb(estimate.high)) for name, estimate in inputs.items()})


def range_in(box: Box, term: Term) -> tuple[float, float]:
    low, high = box.range(term)
    return float(low), float(high)


def bound_in(formula: Node, m: Measurements) -> Estimate:
    """The formula at the run's values, and its range over their intervals. It need not be monotone."""
    fixed = parameters_of(m, formula)
    inputs = {name: m[name] for name in formula.names() if name not in fixed}
    point = {name: constant(estimate.value, name) for name, estimate in inputs.items()}
    value = to_float(Lowering(fixed | point).term(formula))
    if m.exact or not inputs:
        return Estimate(value, value, value)
    low, high = range_in(box_of(inputs), Lowering(fixed).term(formula))
    return Estimate(value, min(low, value), max(high, value))
