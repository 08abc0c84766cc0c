"""A link as a claim about any norm of any vectors, as a step by the triangle inequality is."""

from collections import Counter
from collections.abc import Iterator, Sequence

from boundkit.elaborate.families import is_binder
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conventions.convention import said
from boundkit.papers.survey.proving.generalising import Generalisation
from boundkit.papers.survey.proving.matching import canonical
from boundkit.papers.survey.proving.memberships import COUNTS
from boundkit.papers.survey.proving.sorts import Sorts
from boundkit.syntax import tree
from boundkit.syntax.symbols import IS_A_NORM
from boundkit.syntax.tree import Node

Label = tuple[Node, ...]  # The subscript of a norm, if it has one.
_SCALARS = COUNTS - {"K", "T"} | {"alpha", "beta", "gamma", "eta", "lambda"}


def _is_scalar(factor: Node) -> bool:
    """Any other factor may be a matrix or an operator."""
    return all(shapes.head_of(atom) in _SCALARS for atom in shapes.atoms(factor))


def _vectors(node: Node) -> Iterator[Node]:
    """What it is a linear combination of."""
    if node.kind in ("add", "negate"):
        yield from (vector for arg in node.args for vector in _vectors(arg))
    elif node.kind == "divide" or is_binder(node, "sum"):
        yield from _vectors(node.args[0])
    elif node.kind == "multiply" and len(node.args) > 1 and _is_scalar(node.args[0]):
        yield from _vectors(tree.product(node.args[1:]))
    else:
        yield canonical(node)


def label_of_triangle(claim: Node) -> Label | None:
    """The subscript of the norm that an inequality takes of different combinations of the same vectors."""
    norms = {part for part in claim.walk() if shapes.is_norm(part)}
    shared = Counter((norm.args[1:], vector) for norm in norms for vector in {*_vectors(norm.args[0])})
    labels = {label for (label, _), count in shared.items() if count > 1}
    is_expansion = shapes.core(claim).text == "=" and any(part.text == "inner" for part in claim.walk())
    if len(labels) != 1 or is_expansion or not shapes.is_comparison(shapes.core(claim)):
        return None
    (label,) = labels
    exponents = [each.args[1] if each.kind == "power" else each for each in label]
    # Below 1, an exponent gives no norm.
    may_be_small = any(
        each.text == "r" or each.kind == "divide" or (each.kind == "number" and 0 <= tree.value_of(each) < 1)
        for each in exponents
    )
    bound = {letter for part in claim.walk() for letter in part.letters}
    is_varying = any(not bound.isdisjoint(each.names()) for each in label)
    return None if may_be_small or is_varying else label


def guesses_about(label: Label) -> list[Node]:
    return [
        said(each, "names a norm") for each in label if each.kind not in ("number", "constant", "infinity")
    ]


class WithOneNorm(Generalisation):
    """The norms with one label stay. What they are taken of is a linear combination of unknown vectors."""

    def __init__(self, claim: Node, given: Sequence[Node], sorts: Sorts, label: Label) -> None:
        self._label = label
        super().__init__(claim, given, sorts, keeps_binders=True)
        self.given.append(IS_A_NORM)

    def _opened(self, node: Node) -> Node | None:
        if shapes.is_norm(node) and node.args[1:] == self._label:
            return tree.operator("norm", self._vector(node.args[0]))
        return super()._opened(node)

    def _is_fixed_number(self, node: Node) -> bool:
        """A random factor cannot leave a norm of moments."""
        return not self._sorts.is_array(node) and not self._sorts.may_be_random(node)

    def _vector(self, node: Node) -> Node:
        first, rest = (node.args[0], node.args[1:]) if node.args else (node, ())
        if node.kind in ("add", "negate"):
            return tree.with_args(node, [self._vector(arg) for arg in node.args])
        if node.kind == "divide" and _is_scalar(rest[0]) and self._is_fixed_number(rest[0]):
            return tree.with_args(node, [self._vector(first), self._value(rest[0])])
        if node.kind == "multiply" and rest and _is_scalar(first) and self._is_fixed_number(first):
            return tree.product([self._value(first), self._vector(tree.product(rest))])
        if is_binder(node, "sum") and [clause.kind for clause in node.domain] == ["range"]:
            return self._binder(node, self._vector(first))
        return self._unknown(node, is_vector=True)
