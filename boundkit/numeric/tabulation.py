"""The values of a formula over arrays, with its hypotheses checked at every point."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from boundkit.elaborate.lowering import Lowering
from boundkit.errors import BoundkitError
from boundkit.logic.props import Prop
from boundkit.numeric.arrays import Grid
from boundkit.numeric.evaluate import Described, constant, is_array, require_variables
from boundkit.numeric.floats import Floats
from boundkit.syntax.printer import to_text
from boundkit.syntax.reading import read_name
from boundkit.syntax.tree import Node


def _floats(name: str, values: Any) -> Floats:
    try:
        floats = np.ma.filled(np.ma.asarray(values).astype(float, casting="unsafe"), np.nan)
    except (TypeError, ValueError, OverflowError):
        floats = np.array(np.nan)
    if np.iscomplexobj(values) or not np.isfinite(floats).all():
        raise BoundkitError(f"The array for {name} must hold only finite real numbers.")
    return floats


def tabulate(formula: Node, given: Mapping[str, object], hypotheses: Described) -> Floats:
    require_variables([formula, *(hypothesis for _, hypothesis in hypotheses)], given)
    arrays = {read_name(name): _floats(name, value) for name, value in given.items() if is_array(value)}
    numbers = {read_name(name): constant(v, name) for name, v in given.items() if not is_array(v)}
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise BoundkitError(f"The arrays' shapes do not fit together: {shapes}.") from None
    if 0 in shape:
        return np.empty(shape)
    grid, known = Grid(arrays), list[Prop]()

    def require(prop: Prop, complaint: str) -> None:
        if not (holds := grid.holds(prop)).all():
            place = np.unravel_index(np.argmin(np.broadcast_to(holds, shape)), shape)
            values = (
                f"{name} = {np.broadcast_to(array, shape)[place]:.15g}" for name, array in arrays.items()
            )
            raise BoundkitError(f"{complaint} at {', '.join(values)}.")
        known.append(prop)

    def require_defined(lowering: Lowering) -> None:
        for condition in lowering.conditions:
            # A term of a sum that has no value makes the result NaN, which is refused below.
            if (needed := condition.without_index(known)) and needed not in known:
                require(needed, f"{to_text(condition.source)} has no real value")

    with np.errstate(all="ignore"):
        for description, hypothesis in hypotheses:
            statement = (lowering := Lowering(numbers)).statement(hypothesis)
            require_defined(lowering)
            require(statement, f"{description} fails")
        term = (lowering := Lowering(numbers)).term(formula)
        require_defined(lowering)
        result = np.broadcast_to(grid.value(term), shape).copy()
    if np.isnan(result).any():
        raise BoundkitError(f"{to_text(formula)} has no value in floating point at some of the points.")
    return result
