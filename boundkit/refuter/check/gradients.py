"""Gradients on an instance. No hypothesis says what a gradient is, so the check computes it."""

from typing import TYPE_CHECKING

from boundkit.logic import calculus, terms
from boundkit.logic.terms import ZERO, Term
from boundkit.refuter.check.values import Gradient, UnsupportedError, Value, coordinates, number

if TYPE_CHECKING:
    from boundkit.refuter.check.grounding import Grounder


def gradient(grounder: "Grounder", meaning: Gradient, args: tuple[Value, ...]) -> Value:
    point, place = args[meaning.place], meaning.place
    if isinstance(point, Term) and meaning.length:
        point = coordinates(point, meaning.length)
    given = [number(part) for part in (point if isinstance(point, tuple) else [point])]
    moving = [grounder.generic() for _ in given]
    near = tuple(moving) if isinstance(point, tuple) else moving[0]
    body = number(grounder.symbol(meaning.function, (*args[:place], near, *args[place + 1 :])))
    grounder.spend(len(moving) * body.size // 4)
    if not meaning.may_kink and not all(_is_smooth(body, x.name) for x in moving):
        raise UnsupportedError("the function may have no gradient")
    back = dict(zip(moving, given, strict=True))
    slopes = tuple(terms.replace(calculus.derivative(body, x.name, _slope), back) for x in moving)
    return slopes if isinstance(point, tuple) else slopes[0]


def _is_smooth(term: Term, x: str) -> bool:
    """Whether it is continuously differentiable everywhere, as max(0, u)^2 is."""
    if x not in term.variables or term.op == "var":
        return True
    if term.op == "pow":
        base, exponent = term.args
        is_ramp = base.op == "max" and len(base.args) == 2 and base.args[0] is ZERO
        is_whole = exponent.is_whole_number and exponent.value >= 2
        return is_whole and _is_smooth(base.args[1] if is_ramp else base, x)
    return term.op in ("add", "mul", "exp", "sin", "cos") and all(_is_smooth(arg, x) for arg in term.args)


def _slope(term: Term, *inner: Term) -> Term:
    if term.op == "abs":
        return terms.choice(terms.truth(">=", term.args[0]), inner[0], -inner[0])
    if term.op != "max" and term.op not in calculus.DIFFERENTIABLE:
        raise UnsupportedError("the function has no slope")
    # A ramp stands only under a power, whose own factor is 0 wherever the ramp is flat.
    return inner[1] if term.op == "max" else calculus.slope(term, *inner)
