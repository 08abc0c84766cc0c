"""A property that a paper states by its defining formula alone."""

from collections.abc import Sequence
from dataclasses import replace

from boundkit.elaborate.families import clauses_of
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conditions import is_about, is_all_of_space
from boundkit.papers.survey.proving.instances import GeneralFact
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.facts import Fact
from boundkit.syntax import tree
from boundkit.syntax.tree import Node


def _ends(size: Node) -> tuple[Node, ...]:
    """The a and b of the Euclidean norm of a - b."""
    is_euclidean = shapes.is_norm(size) and size.args[1:] in ((), (tree.number(2),))
    match size.args[0] if is_euclidean else None:
        case Node("add", (first, Node("negate", (second,)))):
            return first, second
    return ()


def as_smoothness(fact: Fact, in_force: Sequence[Fact]) -> Fact | None:
    """From ‖∇f(x) - ∇f(y)‖ <= L ‖x - y‖ assumed on all of space, that f is L-smooth."""
    match shapes.core(fact.node) if fact.role is not Role.ASSERTS else None:
        case Node("relation", (gap, Node("multiply", (constant, distance))), "<=") if _ends(distance):
            slopes, points = _ends(gap), _ends(distance)
        case _:
            return None
    gradient = slopes[0].args[0] if slopes and slopes[0].kind == "apply" else None
    if not gradient or gradient.text != "gradient" or {*slopes} != {tree.apply(gradient, x) for x in points}:
        return None
    general, letters = GeneralFact(fact, in_force, set()), {x.text for x in points if x.kind == "name"}
    is_general = len(letters & general.letters) == 2 and letters.isdisjoint(
        [*constant.names(), *gradient.names()]
    )
    others = [each for each in general.conditions if not is_all_of_space(each)]
    if not is_general or any(not letters.isdisjoint(each.names()) for each in others):
        return None
    said, node = Node("declare", (gradient.args[0], constant), "smooth"), fact.node
    while (node.kind, node.text) == ("bind", "forall"):
        if indices := [x for x in node.letters if x not in letters]:
            said = tree.bind(
                "forall", said, indices, *(c for c in clauses_of(node) if is_about(c, {*indices}))
            )
        node = node.args[0]
    return replace(fact, node=said) if node.kind == "relation" else None
