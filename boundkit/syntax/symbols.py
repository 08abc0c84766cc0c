"""Symbols with indices, and the plain variable that each is where its indices are mere labels.

x_t, x_{t+1}, beta_1, w_{t,i}, x^{(i)} and S^{i,u} are all `indexed` nodes. Words and stars are labels, and
belong to the name: epsilon_gen is a name, and x_t^* is the name x_star with the index t. The node's text has
one character for each index, which says where it stands.
"""

from collections.abc import Callable

from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.tree import Node

LOWER = "_"
JOINED = "+"  # lower, with no comma before it, as the j of a_{ij}
UPPER = "^"
BRACKETED = "("  # upper, in round brackets


def indexed(base: Node, *indices: Node, places: str = "") -> Node:
    return Node("indexed", (base, *indices), places or LOWER * len(indices)) if indices else base


def base_of(symbol: Node) -> Node:
    """The x of x_t."""
    return symbol.args[0] if symbol.kind == "indexed" else symbol


def flat_name(symbol: Node) -> str | None:
    """beta_1 or w_t_i: the name of a symbol whose indices are all lower, and single letters or numerals."""
    if symbol.kind != "indexed":
        return symbol.text if symbol.kind == "name" else None
    base, *indices = symbol.args
    if base.kind != "name" or not set(symbol.text) <= {LOWER, JOINED}:
        return None
    if not all(index.kind in ("name", "number") and index.text.isalnum() for index in indices):
        return None
    written = "".join(
        ("" if place == JOINED else "_") + index.text
        for place, index in zip(symbol.text, indices, strict=True)
    )
    return Spelling.of(base.text).with_indices(written)


def flattened(node: Node, is_variable: Callable[[Node], bool] = lambda symbol: True) -> Node:
    """The formula with a plain name for each indexed symbol that has one and `is_variable`.

    A symbol with an index that a binder around it runs over is never one variable.
    """

    def flatten(part: Node, bound: frozenset[str]) -> Node:
        if part.kind == "indexed" and bound.isdisjoint(part.names()):
            flat = flat_name(part)
            if flat and is_variable(part):
                return Node("name", text=flat, place=part.place)
        inside = bound.union(part.letters)
        return tree.with_args(part, [flatten(arg, inside) for arg in part.args])

    return flatten(node, frozenset())
