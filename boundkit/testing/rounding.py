"""How far rounding alone can move a formula that is computed in floats."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from random import Random
from typing import TypeAlias

from flint import arb

from boundkit.certified.point import MAX_SUMMANDS, Point
from boundkit.elaborate.lowering import Lowering
from boundkit.logic import terms
from boundkit.syntax import tree
from boundkit.syntax.tree import Node

Inputs: TypeAlias = Mapping[str, int | float]

_ERROR = Fraction(1, 2**46)  # 64 units in the last place, for each operation.
_TRIALS = 16
_SMALLEST, _LARGEST = 1e-300, 1e300
_BITS = (256, 4096)
_WHOLE_CALLS = ("abs", "min", "max", "factorial", "binomial")


def as_point(inputs: Inputs, bits: int = _BITS[0]) -> Point:
    values = {name: terms.num(*value.as_integer_ratio()) for name, value in inputs.items()}
    return Point(values, bits, MAX_SUMMANDS)


def true_value(formula: Node, inputs: Inputs) -> float | None:
    """The value at exactly these inputs, or None if there is none that a float can hold."""
    lowering = Lowering()
    term = lowering.term(formula)
    if as_point(inputs).first_unmet(lowering.conditions):
        return None
    for bits in _BITS:
        value = arb(as_point(inputs, bits).value(term))
        if value.is_finite() and value.rel_accuracy_bits() >= 50:
            return float(value.mid()) if value == 0 or _SMALLEST < abs(value) < _LARGEST else None
    return 0.0 if abs(value) < _SMALLEST else None


def _is_whole(node: Node, inputs: Inputs) -> bool:
    """Whether Python computes this part exactly, in integers."""
    match node.kind:
        case "name":
            # A name that is no input is the index of a sum or a product.
            return node.text not in inputs or isinstance(inputs[node.text], int)
        case "number":
            return tree.value_of(node).denominator == 1
        case "call" if node.text in ("floor", "ceil"):
            return True
        case "call" if node.text not in _WHOLE_CALLS:
            return False
    return node.kind not in ("divide", "constant") and all(_is_whole(arg, inputs) for arg in node.args)


def _disturbed(node: Node, inputs: Inputs, signs: Collection[int], choices: Random) -> Node:
    if _is_whole(node, inputs) and not any(part.text in ("floor", "ceil") for part in node.walk()):
        return node
    inner = Node(node.kind, tuple(_disturbed(arg, inputs, signs, choices) for arg in node.args), node.text)
    if _is_whole(node, inputs):
        return inner
    return tree.product([inner, tree.number(1 + choices.choice(list(signs)) * _ERROR)])


def rounding_error(formula: Node, inputs: Inputs, value: float) -> float | None:
    """The most that `value` moves when each operation, as written, errs a little.

    None if that can leave the formula's domain, or if some part is beyond the range of floats.
    """
    bound = {letter for part in formula.walk() for letter in part.letters}
    parts = (part for part in formula.walk() if bound.isdisjoint(part.names()))
    if any(true_value(part, inputs) is None for part in parts):
        return None
    choices, moves = Random(0), []
    for signs in ((1,), (-1,), *[(1, -1)] * _TRIALS):
        if (moved := true_value(_disturbed(formula, inputs, signs, choices), inputs)) is None:
            return None
        moves.append(abs(moved - value))
    return max(moves)
