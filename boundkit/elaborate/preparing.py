"""Rewrites that let each symbol have one spelling: a_t for a sequence a, and S_i for the member z_i."""

from collections.abc import Sequence
from dataclasses import replace

from boundkit.elaborate.families import (
    Family,
    bare,
    family_of,
    indices_of,
    is_binder,
    occurrences,
    subjects_of,
    unquantified,
)
from boundkit.elaborate.statistics import with_statistics
from boundkit.syntax import tree
from boundkit.syntax.symbols import indexed
from boundkit.syntax.tree import Node

OF_FUNCTIONS = frozenset(tree.PROPERTIES_OF_FUNCTIONS)
OF_SETS = frozenset(["set", "finite", "closed", "convex set", "set of functions", "possibly empty"])
OF_ARRAYS = frozenset(
    ["vector", "probability vector", "matrix", "symmetric", "positive semidefinite", "positive definite"]
)


def sample_size(law: Node) -> Node | None:
    """The n of D^n."""
    law = bare(law)
    return law.args[1] if law.kind == "power" or (law.kind, law.text) == ("set", "power") else None


def is_draw(node: Node) -> bool:
    """Whether a binder draws its letters at random."""
    return node.kind == "bind" and any(clause.kind == "draw" for clause in node.domain)


def prepared(nodes: Sequence[Node]) -> list[Node]:
    """The claim and its hypotheses, with a phrase about `a` made one about `a_t`, and `z_i` as `S_i`."""
    claim, *given = nodes = [with_statistics(node) for node in nodes]
    stated = [node for node, _ in unquantified(given) if node.kind != "declare"]
    families = {use.family.head for use in occurrences([claim, *stated])}

    def whole_family(subject: Node) -> Node:
        indexed_ones = [family for family in families if family.base == subject.text and family.places]
        if subject.kind != "name" or Family(subject.text) in families or len(indexed_ones) != 1:
            return subject
        places = indexed_ones[0].places
        return indexed(
            subject, *(tree.name("i" + "_prime" * (n + 2)) for n in range(len(places))), places=places
        )

    def spread(part: Node) -> Node:
        if part.kind == "draw" or (part.kind == "operator" and part.text in ("KL", "TV")):
            # A prior is often named pi.
            return tree.with_args(part, [tree.name("pi") if arg.text == "pi" else arg for arg in part.args])
        if part.kind != "declare" or part.text in OF_ARRAYS:
            return part
        subject = part.args[0]
        if subject.kind == "tuple":
            subject = replace(subject, args=tuple(map(whole_family, subject.args)))
        return replace(part, args=(whole_family(subject), *part.args[1:]))

    return with_samples([node.rewrite(spread) for node in nodes])


def with_samples(nodes: list[Node]) -> list[Node]:
    """A formula and its hypotheses, with S_i for z_i where one of those is S = (z_1, ..., z_n)."""
    declared = {
        family
        for statement, _ in unquantified(nodes[1:])
        if statement.kind == "draw" or (statement.kind == "declare" and statement.text not in OF_ARRAYS)
        for family in map(family_of, subjects_of(statement))
    }
    members: dict[Family | None, Node] = {}
    for node in nodes[1:]:
        if named := sample_named(node):
            family = family_of(node.args[1].args[0])
            if family not in declared:
                members[family] = named

    def renamed(part: Node) -> Node:
        if part.kind == "indexed" and (sample := members.get(family_of(part))):
            return indexed(sample, *part.args[1:])
        return part

    return [node.rewrite(renamed) for node in nodes] if members else nodes


def sample_named(node: Node) -> Node | None:
    """The S of S = (z_1, ..., z_n)."""
    if (node.kind, node.text) != ("relation", "=") or node.args[0].kind != "name":
        return None
    listing = node.args[1]
    if not is_binder(listing, "tuple") or listing.args[0].kind != "indexed":
        return None
    letter, first, _ = listing.domain[0].args
    return node.args[0] if indices_of(listing.args[0]) == (letter,) and first == tree.number(1) else None
