"""A bound letter that stands for a function of the outcome, as the f of sup_f E[f] does."""

from dataclasses import replace

from boundkit.syntax.names import Spelling
from boundkit.syntax.tree import Node

_FUNCTIONS = ("f", "g", "h", "ell", "phi", "varphi", "psi")
_MEANS = ("expectation", "probability", "variance")
_OPERATIONS = (
    "add",
    "negate",
    "multiply",
    "divide",
    "power",
    "call",
    "relation",
    "and",
    "or",
    "not",
    "given",
)


def _is_mean(node: Node) -> bool:
    return node.kind == "bind" and node.text in _MEANS


def _looks_like_statistic(letter: str) -> bool:
    """A loss, a test or an estimator."""
    spelling = Spelling.of(letter)
    return spelling.base in _FUNCTIONS or not {"hat", "tilde"}.isdisjoint(spelling.marks)


def _varying(node: Node, letters: frozenset[str]) -> Node:
    """Where a letter is an index, an argument or a function that is applied, it stays as it is."""
    if node.kind == "name" and node.text in letters:
        return Node("unread", (node,), r"#0(\cdot)", node.place)
    is_size = node.kind == "operator" and node.text in ("norm", "indicator")
    if node.kind not in _OPERATIONS and not is_size:
        return node
    return replace(node, args=tuple(_varying(arg, letters) for arg in node.args))


def with_statistics(node: Node, bound: frozenset[str] = frozenset()) -> Node:
    """Each such letter becomes an unknown term, so that no mean takes it for a constant."""
    if _is_mean(node):
        body = node.args[0]
        is_alone = bound.issuperset(body.names())  # Then nothing else there could be random.
        letters = frozenset(x for x in bound - {*node.letters} if is_alone or _looks_like_statistic(x))
        node = replace(node, args=(_varying(body, letters), *node.args[1:])) if letters else node
    elif node.kind == "bind" and all(clause.kind != "range" for clause in node.domain):
        bound = bound.union(node.letters)
    args = tuple(with_statistics(arg, bound) for arg in node.args)
    return node if args == node.args else replace(node, args=args)
