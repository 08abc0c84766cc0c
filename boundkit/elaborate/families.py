"""Finding the symbols in a formula. x_t and x_{t+1} are one family; x, x^{(t)} and x(t) are three others."""

from collections.abc import Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.symbols import JOINED, LOWER
from boundkit.syntax.tree import Node

# Letters that count, wherever they stand as an index.
COUNTERS = frozenset([*"ijklmnstKMNT", "ell", "tau"])
AVERAGES = ("expectation", "probability", "variance")


class Family(NamedTuple):
    """`places` has a character for each index, as in syntax/symbols.py."""

    base: str
    places: str = ""
    arguments: int = 0

    @property
    def head(self) -> "Family":
        """The family that a phrase names: f_t for f_t(x)."""
        return self._replace(arguments=0)

    @property
    def is_capital(self) -> bool:
        return Spelling.of(self.base).base[0].isupper()


class Occurrence(NamedTuple):
    """A symbol with its indices and arguments, and the binders around it, outermost first."""

    node: Node
    family: Family
    binders: tuple[Node, ...]

    @property
    def bound(self) -> frozenset[str]:
        return frozenset(letter for binder in self.binders for letter in binder.letters)

    @property
    def is_free(self) -> bool:
        return self.family.base not in self.bound


def family_of(node: Node) -> Family | None:
    """None for what is no symbol. f'(x) and the gradient of f at x count as applications of f."""
    arguments = len(node.args) - 1 if node.kind == "apply" else 0
    head = head_of(node)
    if head.kind == "name":
        return Family(head.text, "", arguments)
    if head.kind == "indexed" and head.args[0].kind == "name":
        return Family(head.args[0].text, head.text.replace(JOINED, LOWER), arguments)
    return None


def is_derivative(function: Node) -> bool:
    return function.kind == "operator" and function.text in ("prime", "gradient", "hessian")


def head_of(symbol: Node) -> Node:
    """The f_t of f_t(x)."""
    if symbol.kind != "apply":
        return symbol
    head = symbol.args[0]
    while is_derivative(head):
        head = head.args[0]
    return head


def indices_of(symbol: Node) -> tuple[Node, ...]:
    head = head_of(symbol)
    return head.args[1:] if head.kind == "indexed" else ()


def parts_of(symbol: Node) -> tuple[Node, ...]:
    """Its indices, then its arguments."""
    return (*indices_of(symbol), *(symbol.args[1:] if symbol.kind == "apply" else ()))


def occurrences(nodes: Iterable[Node], binders: tuple[Node, ...] = ()) -> Iterator[Occurrence]:
    for node in nodes:
        if family := family_of(node):
            yield Occurrence(node, family, binders)
            if node.args:
                yield from occurrences(parts_of(node), binders)
        elif node.kind == "bind":
            yield from occurrences((node.args[0], *node.domain), (*binders, node))
        elif node.args:
            yield from occurrences(node.args, binders)


def is_binder(node: Node, *binders: str) -> bool:
    return node.kind == "bind" and node.text in binders


def bare(node: Node) -> Node:
    """What an abbreviation stands for."""
    while node.kind == "defined":
        node = node.args[0]
    return node


def unquantified(
    hypotheses: Iterable[Node], prefix: tuple[Node, ...] = ()
) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Each single statement, with the "for all"s around it."""
    for node in hypotheses:
        if node.kind == "and":
            yield from unquantified(node.args, prefix)
        elif is_binder(node, "forall"):
            yield from unquantified(node.args[:1], (*prefix, node))
        else:
            yield node, prefix


def subjects_of(statement: Node) -> tuple[Node, ...]:
    """The symbols that a phrase, a draw or a membership is about."""
    subject = statement.args[0]
    members = subject.args if subject.kind == "tuple" else (subject,)
    return tuple(member.args[0] if is_binder(member, "tuple") else member for member in members)


def linear_letters(node: Node) -> set[str]:
    """The letters of a formula such as T - k + 1, which is whole if they are. Any other formula has none."""
    node = bare(node)
    if node.kind == "name":
        return {node.text}
    others = [arg for arg in node.args if not (arg.kind == "number" and arg.text.isdigit())]
    if node.kind in ("add", "negate") or (node.kind == "multiply" and len(others) == 1):
        found = list(map(linear_letters, others))
        return set().union(*found) if all(found) else set()
    return set()


def clauses_of(binder: Node) -> list[Node]:
    """Single clauses, with a range for `i in [n]`, and a clause for each letter of `(x, y) in A x B`."""
    return [
        clause for written in binder.domain for link in written.links() for clause in single_clauses(link)
    ]


def single_clauses(clause: Node) -> list[Node]:
    if clause.kind == "member" and (bare(clause.args[1]).kind, bare(clause.args[1]).text) == (
        "operator",
        "difference",
    ):
        within, outside = (Node("member", (clause.args[0], part)) for part in bare(clause.args[1]).args)
        return [*single_clauses(within), Node("not", (outside,))]
    if clause.kind != "member" or bare(clause.args[1]).kind != "set":
        return [clause]
    element, collection = clause.args[0], bare(clause.args[1])
    if collection.text == "range" and element.kind == "name":
        return [Node("range", (element, *collection.args))]
    if element.kind == "tuple" and collection.text in ("power", "product"):
        factors = collection.args if collection.text == "product" else collection.args[:1] * len(element.args)
        pairs = zip(element.args, factors, strict=False)
        return [part for pair in pairs for part in single_clauses(Node("member", pair))]
    return [clause]


def plain_letters(node: Node) -> set[str]:
    """The free letters that stand by themselves. x_0 and x(t) have no x."""
    return {use.node.text for use in occurrences([node]) if use.is_free and use.node.kind == "name"}


def substituted(node: Node, values: Mapping[str, Node], wholes: Container[str] = ()) -> Node:
    """The formula with values for some letters. x_0 is another symbol than x, unless x is among `wholes`."""

    def set_apart(part: Node) -> Node:
        base = part.args[0].text if part.kind == "indexed" and part.args[0].kind == "name" else ""
        if base not in values or base in wholes:
            return part
        return tree.with_args(part, [tree.name(f"#{base}"), *part.args[1:]])

    restored = {f"#{letter}": tree.name(letter) for letter in values}
    changed = node.rewrite(set_apart).substitute(values)
    return changed.rewrite(lambda part: restored.get(part.text, part) if part.kind == "name" else part)
