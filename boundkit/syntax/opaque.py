"""Structured terms as variables, for a prover of numbers.

That proves nothing false, but a point at which the claim then fails need not be one that can occur.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.rates import as_variables, structured_parts
from boundkit.syntax.symbols import flattened
from boundkit.syntax.tree import Node

_NONNEGATIVE = ("probability", "variance", "norm", "indicator", "KL", "TV", "cardinality")


def letters_of(node: Node) -> set[str]:
    """The variables, and the letters in their subscripts."""
    return {*node.names(), *flattened(node).names()}


def is_opaque(node: Node) -> bool:
    if node.kind == "bind" and node.text in ("sum", "product") and tree.span_of(node):
        return any(set(node.letters).intersection(part.names()) for part in structured_parts(node))
    return next(structured_parts(node), None) is node


def has_opaque(node: Node) -> bool:
    return next(structured_parts(flattened(node)), None) is not None


def settle(nodes: Sequence[Node], limits: Collection[str] = ()) -> list[Node]:
    """The formulas of one scope, with each label and each rate such as beta(n) as its variable."""
    parts = (part for node in nodes for part in node.walk() if part.kind in ("indexed", "apply"))
    if any(letter in limits for part in parts for letter in part.names()):
        return list(nodes)
    return as_variables(nodes, any_letter=False)


@dataclass(frozen=True)
class Abstraction:
    """Formulas with a variable for each opaque term. `terms` names these; `implied` has their ranges."""

    nodes: tuple[Node, ...]
    terms: tuple[str, ...]
    implied: tuple[Node, ...]


def _implied(term: Node, variable: Node) -> Iterator[Node]:
    if term.kind in ("bind", "operator") and term.text in _NONNEGATIVE:
        yield tree.relation(variable, ">=", tree.number(0))
        if term.text in ("probability", "indicator"):
            yield tree.relation(variable, "<=", tree.number(1))


def abstracted(nodes: Iterable[Node]) -> Abstraction:
    variables: dict[Node, Node] = {}
    implied: dict[Node, None] = {}

    def variable(part: Node) -> Node | None:
        if part.note == "cardinality":
            implied.update(
                dict.fromkeys([tree.relation(part, ">=", tree.number(0)), Node("integer", (part,))])
            )
        if (
            part.kind in ("range", "tuple")
            or part.text in ("lesssim", "gtrsim", "asymp")
            or not is_opaque(part)
        ):
            return None
        label = to_text(part)
        named = variables.setdefault(part, tree.name(f"({label})" if label.isidentifier() else label))
        implied.update(dict.fromkeys(_implied(part, named)))
        return tree.relation(named, "=", tree.number(1)) if part.is_statement else named

    def whole(node: Node) -> Node:
        is_words = node.kind == "unread"
        return tree.relation(node, "=", tree.number(1)) if is_words else node

    plain = tuple(whole(node).replace_outermost(variable) for node in nodes)
    return Abstraction(plain, tuple(named.text for named in variables.values()), tuple(implied))
