"""For orders of growth: each part that is not arithmetic as a variable, with the range of its notation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from boundkit.elaborate.labels import is_scalar
from boundkit.elaborate.ranges import Range, range_of
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

_KEPT = (
    "relation",
    "in",
    "integer",
    "and",
    "defined",
    "add",
    "negate",
    "multiply",
    "divide",
    "power",
    "call",
)


@dataclass(frozen=True)
class Abstraction:
    """`terms` names the new variables. `given` has the hypotheses about numbers, and their ranges."""

    claim: Node
    given: tuple[Node, ...]
    terms: tuple[str, ...]


def _identity(node: Node) -> Node:
    """The same for formulas that differ only in abbreviations and in the names of bound letters."""

    def renamed(part: Node) -> Node:
        if not part.letters or not all(clause.kind == "range" for clause in part.domain) or not part.domain:
            return part
        new = {letter: tree.name(f"#{part.depth}.{n}") for n, letter in enumerate(part.letters)}
        ranges = (replace(c, args=(c.args[0].substitute(new), *c.args[1:])) for c in part.domain)
        return tree.bind(
            part.text, part.args[0].substitute(new), [each.text for each in new.values()], *ranges
        )

    return tree.expanded(node).rewrite(renamed)


def abstracted(claim: Node, given: Sequence[Node]) -> Abstraction:
    variables: dict[Node, Node] = {}
    ranges: list[Node] = []

    def variable(part: Node) -> Node | None:
        if is_scalar(part):
            return part
        if part.kind in _KEPT:
            return None
        if (identity := _identity(part)) not in variables:
            label = to_text(part)
            if label.isidentifier() or any(label == other.text for other in variables.values()):
                label += f" (term {len(variables) + 1})"
            variables[identity] = named = tree.name(label)
            if known := range_of(part):
                ranges.append(tree.relation(named, ">" if Range.NONZERO in known else ">=", tree.number(0)))
            if Range.AT_MOST_ONE in known:
                ranges.append(tree.relation(named, "<=", tree.number(1)))
        return replace(variables[identity], place=part.place)

    plain = claim.replace_outermost(variable)
    comparisons = (node for node in given if node.kind in _KEPT and node.text not in tree.ORDERINGS)
    kept = [node.replace_outermost(variable) for node in comparisons]
    return Abstraction(plain, (*kept, *ranges), tuple(named.text for named in variables.values()))
