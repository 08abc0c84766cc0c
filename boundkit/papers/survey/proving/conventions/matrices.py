"""Guesses at which symbols of a link are matrices, and at what its norms and inverses ask of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from boundkit.elaborate.families import bare, family_of, is_derivative
from boundkit.elaborate.kinds import Kinds
from boundkit.elaborate.shape_table import ROW
from boundkit.elaborate.shapes import suggests_matrix
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conventions.convention import Convention, said
from boundkit.papers.survey.proving.matching import placed_parts, throughout
from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.symbols import flat_name
from boundkit.syntax.tree import Node

_MINUS_ONE, _I = tree.number(-1), tree.name("I")


def _leaves(node: Node) -> Iterator[Node]:
    """The symbols that sums, products, powers and transposes are taken of."""
    node = bare(node)
    if node.kind in ("power", "divide") or node.text == "transpose":
        yield from _leaves(node.args[0])
    elif node.kind in ("add", "negate", "multiply"):
        for arg in node.args:
            yield from _leaves(arg)
    elif family_of(node):
        yield node


def _is_capital(symbol: Node) -> bool:
    family = family_of(symbol)
    return bool(family and family.is_capital) and not is_derivative(symbol.args[0] if symbol.args else symbol)


def _is_identity(symbol: Node) -> bool:
    spelling = Spelling.of(flat_name(symbol) or "x")
    is_sized = spelling.subscripts in ((), ("d",), ("m",), ("n",), ("p",))
    return spelling.base in ("I", "Id") and is_sized and {*spelling.marks} <= {"bold", "bb", "rm"}


def _matrices(claim: Node) -> Iterator[Node]:
    """The capitals that are added to I, and those that have a norm and are also multiplied under one."""
    parts = list(claim.walk())
    normed = [bare(part.args[0]) for part in parts if (part.kind, part.text) == ("operator", "norm")]
    alone = {leaf for each in normed for leaf in _leaves(each) if not _has_product(each)}
    for product in (part for each in normed for part in each.walk() if part.kind == "multiply"):
        capitals = [leaf for leaf in _leaves(product) if leaf in alone and _is_capital(leaf)]
        factors = [arg for arg in product.args if alone & {*_leaves(arg)}]
        yield from capitals if len(factors) > 1 else ()
    operands = (arg for part in parts if part.kind in ("multiply", "power") for arg in part.args)
    for total in (factor for factor in operands if factor.kind == "add"):
        capitals = list(filter(_is_capital, _leaves(total)))
        if any(map(_is_identity, capitals)):
            yield from (each for each in capitals[-1:] + capitals[:1] if not _is_identity(each))


def _has_product(node: Node) -> bool:
    return any(
        part.kind == "multiply" and sum(bool(arg.names()) for arg in part.args) > 1 for part in node.walk()
    )


def _weights(claim: Node) -> Iterator[Node]:
    """The V of a norm with the subscript V or V^{-1}, where V is also inverted or multiplied."""
    parts = list(claim.walk())
    labels = [p.args[-1] for p in parts if (p.text, len(p.args)) in (("norm", 2), ("inner", 3))]
    spaces = [label for label in labels if not suggests_matrix(label)]
    operations = (part for part in parts if part.kind in ("multiply", "power") and part not in spaces)
    used = {arg for part in operations for arg in part.args}
    for label in labels:
        weight = label.args[0] if label.kind == "power" and label not in spaces else label
        if _is_capital(weight) and weight in used:
            yield weight


def matrix_kinds(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    kinds, weights = Kinds([claim, *given]), list(dict.fromkeys(_weights(claim)))
    for symbol in dict.fromkeys([*weights, *_matrices(claim)]):
        family, adjective = family_of(symbol), "positive definite" if symbol in weights else "matrix"
        assert family
        is_known = len(kinds.shapes.of(family)) == 2 and (
            symbol not in weights or kinds.says(family, adjective)
        )
        if not is_known and not kinds.says(family, "vector", "number", "integer", "random"):
            phrase = Node("declare", (symbol,), adjective)
            yield Convention(phrase, (phrase,))


def quadratic_forms(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """The A of x^T A x is symmetric."""
    products = [part.args for part in claim.walk() if part.kind == "multiply"]
    triples = (args[n : n + 3] for args in products for n in range(len(args) - 2))
    forms = (A for row, A, x in triples if row.text == "transpose" and row.args[0] == x and _is_capital(A))
    for matrix in dict.fromkeys(forms):
        if tree.operator("transpose", matrix) not in claim.walk():
            phrase = Node("declare", (matrix,), "symmetric")
            yield from () if phrase in given else [Convention(phrase, (phrase,))]


def identities(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """I_n is the identity, where it is added to a matrix. Its size is that of its place."""
    added = (leaf for part in claim.walk() if part.kind == "add" for leaf in _leaves(part))
    sized = {leaf for leaf in added if _is_identity(leaf) and leaf != _I}
    identity = sized.pop() if len(sized) == 1 else None
    if identity and len(Kinds([claim, *given]).shapes.infer(identity)) == 2:

        def plain(formula: Node) -> Node:
            return formula.replace_outermost(lambda part: _I if part == identity else None)

        yield Convention(said(identity, "is the identity"), (), plain)


def inverses_and_norms(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """A matrix that is inverted has an inverse, and its norm is the operator norm unless it is named."""
    if not any(part.text == "norm" or _MINUS_ONE in part.args for part in claim.walk()):
        return
    kinds = Kinds([claim, *given])

    def is_matrix(node: Node) -> bool:
        return len(kinds.shapes.infer(node)) == 2 and kinds.shapes.infer(node)[0] != ROW

    def is_unnamed(part: Node) -> bool:
        return (
            part.kind == "operator" and (part.text, len(part.args)) == ("norm", 1) and is_matrix(part.args[0])
        )

    unnamed = {part for formula in (claim, *given) for part in formula.walk() if is_unnamed(part)}

    def named(formula: Node) -> Node:
        def with_name(part: Node) -> Node | None:
            operator = Node("constant", text="operator")
            return replace(part, args=(named(part.args[0]), operator)) if part in unnamed else None

        return formula.replace_outermost(with_name)

    if norms := [part for part in claim.walk() if part in unnamed]:
        yield Convention(said(norms[0], "is the operator norm"), (), named)
    placed = dict(placed_parts(shapes.core(claim)))
    for inverse in (part for part in placed if part.kind == "power" and part.args[1] == _MINUS_ONE):
        family = family_of(inverse.args[0])
        if is_matrix(inverse.args[0]) and not (family and kinds.says(family, "positive definite")):
            # The terms of a hypothesis are taken to be defined.
            exists = throughout(tree.relation(inverse, "=", inverse), placed[inverse])
            yield Convention(said(inverse, "exists"), (exists,))
