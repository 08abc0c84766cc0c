"""The values of both sides of a link that fails on an instance."""

from flint import arb

from boundkit.certified import balls
from boundkit.elaborate.problem import Link
from boundkit.logic import terms
from boundkit.logic.probability import OUTCOMES
from boundkit.logic.props import conjuncts, holds
from boundkit.logic.terms import Term
from boundkit.numeric.digits import approximate
from boundkit.refuter.check import laws
from boundkit.refuter.check.certificate import Certifier
from boundkit.refuter.check.grounding import Grounder
from boundkit.refuter.check.values import Instance, Outcome, UnsupportedError, Value

_DIGITS = (6, 12, 24, 48)


def side_values(
    link: Link, instance: Instance, certifier: Certifier
) -> tuple[tuple[str, str], Outcome | None]:
    """To as many digits as tell them apart. If they are random, at an outcome where the link fails."""
    grounder = Grounder(instance)
    free = [name for side in link.sides for name in side.variables if name not in instance]

    def at(outcome: Value) -> tuple[bool, Outcome | None, list[Value]]:
        statements = (holds(part) for part in conjuncts(link.prop)) if free else ()
        there = (
            grounder.number(each.args[0], {each.name: outcome}) for each in statements if each.op == "forall"
        )
        fails = not free or any(certifier.truth(truth) is False for truth in there)
        values = [grounder.value(side, dict.fromkeys(free, outcome)) for side in link.sides]
        return fails, outcome if free and isinstance(outcome, Outcome) else None, values

    for _, (fails, outcome, values) in laws.branches(grounder, grounder.symbol(OUTCOMES.name, ()), at):
        if fails and len(values) == 2:
            pairs = [(_written(values[0], certifier, n), _written(values[1], certifier, n)) for n in _DIGITS]
            return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0]), outcome
    raise UnsupportedError("the link has no sides")


def _written(value: Value, certifier: Certifier, digits: int) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(_written(member, certifier, digits) for member in value)})"
    if not isinstance(value, Term) or value.variables:
        raise UnsupportedError("a side is no number")
    if (exact := certifier.settled(value)).is_scalar:
        return approximate(exact, digits)
    ball = arb(certifier.enclosure(exact))
    if not ball.is_finite():
        raise UnsupportedError("a side has no known value")
    ends = [terms.num(balls.exact(end)) for end in (ball.lower(), ball.upper())]
    for certain in range(digits, 1, -1):
        if len(rounded := {approximate(end, certain) for end in ends}) == 1:
            return rounded.pop()
    return (
        "about 0" if abs(ball) < 1e-6 else f"between {approximate(ends[0], 3)} and {approximate(ends[1], 3)}"
    )
