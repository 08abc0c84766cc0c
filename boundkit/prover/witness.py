"""A certified witness as a verdict."""

from boundkit.certified import balls
from boundkit.certified.point import Point
from boundkit.elaborate.display import show, term_tree
from boundkit.elaborate.problem import Fault, Link, Problem
from boundkit.logic import terms
from boundkit.logic.conditions import Condition
from boundkit.logic.props import FALSE, Junction, Prop
from boundkit.logic.terms import Term
from boundkit.messages import At, Message
from boundkit.numeric.digits import approximate
from boundkit.syntax import tree
from boundkit.verdict import Status, Verdict

_DIGITS = (6, 12, 24, 48)
_LONGEST_VALUE = 40


def _equation(name: str, value: Term) -> Message:
    """A long value is rounded."""
    if len(show(value)) <= _LONGEST_VALUE:
        return Message(tree.relation(tree.name(name), "=", term_tree(value)))
    return Message(tree.name(name), f" ≈ {approximate(value, 12)}")


def describe_point(problem: Problem, point: Point) -> Message:
    """The words "at x = 1, y = 2" after a space, or nothing."""
    return Message(At({name: _equation(name, value) for name, value in problem.values_at(point).items()}))


def side_values(link: Link, point: Point) -> tuple[str, str] | None:
    """Both sides, to as many digits as tell them apart."""
    if link.source.kind != "relation":
        return None
    left, right = (terms.substitute(side, point.values) for side in link.sides)
    if not all(balls.is_known(Point().value(side)) for side in (left, right) if side.height):
        return None  # A long sum has a range, but its digits would take too long.
    shown = [(approximate(left, digits), approximate(right, digits)) for digits in _DIGITS]
    return next((pair for pair in shown if pair[0] != pair[1]), shown[0])


def missing_hypothesis(condition: Condition) -> str:
    """What would give the term a value: for a power, the usual one of several ways."""
    requirement: Prop = condition.requirement
    if isinstance(requirement, Junction) and requirement.parts:
        requirement = requirement.parts[0]
    return "" if requirement == FALSE else show(requirement)


def fault_verdict(problem: Problem, fault: Fault) -> Verdict:
    where = describe_point(problem, fault.point)
    witness = {name: term_tree(value) for name, value in problem.values_at(fault.point).items()}
    if isinstance(fault.cause, Condition):
        message = Message(fault.cause.source, " has no real value", where, ".")
        if missing := missing_hypothesis(fault.cause):
            message = Message(message, " It needs the hypothesis ", missing, ".")
        return Verdict(Status.UNDEFINED, problem.text, message, witness)
    subject = Message("The link ", fault.cause.source, " is false") if len(problem.links) > 1 else "False"
    sides = side_values(fault.cause, fault.point)
    values = f": the left side is {sides[0]} and the right side {sides[1]}" if sides else ""
    return Verdict(Status.REFUTED, problem.text, Message(subject, where, values, "."), witness, sides)
