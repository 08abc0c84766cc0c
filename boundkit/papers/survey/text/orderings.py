"""What a chain with dots says of all the members between its ends, as a_1 >= ... >= a_n >= 0 does."""

from collections.abc import Sequence

from boundkit.papers.survey import shapes
from boundkit.syntax import tree
from boundkit.syntax.symbols import indexed
from boundkit.syntax.tree import Node


def _is_member(side: Node) -> bool:
    return side.kind == "indexed" and side.text == "_"


def _numbered(side: Node) -> Node:
    """The reader takes a_1 for a name, where nothing shows a to be a sequence."""
    base, _, number = side.text.rpartition("_")
    is_numbered = side.kind == "name" and number.isdigit()
    return indexed(tree.name(base), tree.number(int(number))) if is_numbered else side


def in_order(chain: Sequence[Node]) -> list[Node]:
    """`chain` holds the links that are left once its dots are passed over."""
    if not all(map(shapes.is_comparison, chain)) or {link.text[0] for link in chain} not in ({"<"}, {">"}):
        return []
    sides = list(map(_numbered, [chain[0].args[0], *(link.args[1] for link in chain)]))
    members, sign = list(filter(_is_member, sides)), f"{chain[0].text[0]}="
    if len(members) < 2 or len({member.args[0] for member in members}) > 1:
        return []
    sequence, first, *between, last = members[0].args[0], *(member.args[1] for member in members)
    # Only a count that rises by one leaves no member out.
    starts = ([], [tree.number(tree.value_of(first) + 1)]) if first.text in ("0", "1") else ()
    if between not in starts or last.kind != "name" or last.text in "ij":
        return []
    i, j = tree.name("i"), tree.name("j")
    pair = tree.relation(indexed(sequence, i), sign, indexed(sequence, j))
    facts = [
        tree.bind("forall", pair, ["i", "j"], Node("range", (i, first, last)), Node("range", (j, i, last)))
    ]
    for link, end in ((chain[0], 0), (chain[-1], 1)):
        if not link.args[end].names():
            bound = tree.with_args(
                link,
                [link.args[0], indexed(sequence, i)] if end == 0 else [indexed(sequence, i), link.args[1]],
            )
            facts.append(tree.bind("forall", bound, ["i"], Node("range", (i, first, last))))
    return facts
