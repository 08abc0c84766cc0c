"""Symbols with indices, and the plain variable that each is where its indices are mere labels.

x_t, x_{t+1}, beta_1, w_{t,i}, x^{(i)} and S^{i,u} are all `indexed` nodes. Words and stars are labels, and
belong to the name: epsilon_gen is a name, and x_t^* is the name x_star with the index t. The node's text has
one character for each index, which says where it stands.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from boundkit.syntax import tree
from boundkit.syntax.names import GREEK, STARS, Spelling, is_label
from boundkit.syntax.tree import Node

LOWER = "_"
JOINED = "+"  # lower, with no comma before it, as the j of a_{ij}
UPPER = "^"
BRACKETED = "("  # upper, in round brackets


def indexed(base: Node, *indices: Node, places: str = "") -> Node:
    return Node("indexed", (base, *indices), places or LOWER * len(indices)) if indices else base


def with_indices(symbol: Node, indices: Sequence[Node], place: str) -> Node:
    """The symbol with further indices, all in one place."""
    earlier = symbol.text if symbol.kind == "indexed" else ""
    return indexed(base_of(symbol), *symbol.args[1:], *indices, places=earlier + place * len(indices))


def base_of(symbol: Node) -> Node:
    """The x of x_t."""
    return symbol.args[0] if symbol.kind == "indexed" else symbol


def flat_name(symbol: Node) -> str | None:
    """beta_1 or w_t_i: the name of a symbol whose indices are all lower, and single letters or numerals."""
    if (symbol.kind, symbol.text) == ("operator", "cardinality"):
        card = re.fullmatch(r"(\w)_cal(_\w+)?", flat_name(symbol.args[0]) or "")
        return f"card_{card[1]}{card[2] or ''}" if card else None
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


def from_flat(name: str) -> Node:
    """The symbol that a typed name such as w_t_i or epsilon_gen spells. It is the inverse of flat_name."""
    spelling = Spelling.of(name)
    labels: list[str] = []
    indices: list[Node] = []
    places = ""
    for before, part in zip(["", *spelling.subscripts], spelling.subscripts, strict=False):
        if not part.isalnum() or is_label(part) or part in STARS.values() or before == "up":
            labels.append(part)
            continue
        run = [part] if part in GREEK else re.findall(r"[0-9]+|.", part)
        indices += [Node("number" if letter.isdigit() else "name", text=letter) for letter in run]
        places += LOWER + JOINED * (len(run) - 1)
    base = "_".join([spelling.head, *labels, *["prime"] * spelling.primes])
    symbol = indexed(tree.name(base), *indices, places=places)
    # In x_1_max the label comes last, and only the plain name keeps that order.
    is_numbered = all(index.kind == "number" for index in indices)
    return tree.name(name) if is_numbered and flat_name(symbol) != name else symbol


def unflattened(node: Node) -> Node:
    """The formula with the indices of each plain name brought out."""

    def unflatten(part: Node) -> Node | None:
        if part.kind == "indexed":
            return tree.with_args(part, [part.args[0], *map(unflattened, part.args[1:])])
        is_free = part.kind == "name" and part.text not in bound
        return replace(from_flat(part.text), place=part.place) if is_free else None

    bound = {letter for part in node.walk() for letter in part.letters}
    return node.replace_outermost(unflatten)


PLACEHOLDER = Node("constant", text="dot")  # The dot of f(., z).
IS_A_NORM = Node("declare", (Node("operator", (PLACEHOLDER,), "norm"),), "norm")


def is_symbol(node: Node) -> bool:
    return node.kind in ("name", "indexed")


def flattened(node: Node, is_variable: Callable[[Node], bool] = lambda symbol: True) -> Node:
    """The formula with a plain name for each indexed symbol that has one and `is_variable`.

    A symbol with an index that a binder around it runs over is never one variable.
    """

    def flatten(part: Node, bound: frozenset[str]) -> Node:
        if not part.args:
            return part
        if part.kind in ("indexed", "operator") and bound.isdisjoint(part.names()):
            flat = flat_name(part)
            if flat and is_variable(part):
                note: tree.Note = "cardinality" if part.kind == "operator" else ""
                return Node("name", text=flat, place=part.place, note=note)
        inside = bound.union(part.letters)
        return tree.with_args(part, [flatten(arg, inside) for arg in part.args])

    return flatten(node, frozenset())
