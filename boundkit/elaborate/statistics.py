"""A letter that stands for a function of the outcome, as the f of sup_f E[f] and of (P_n - P) f does."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import pairwise

from boundkit.elaborate.families import AVERAGES, is_binder
from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.tree import Node

_FUNCTIONS = ("f", "g", "h", "ell", "phi", "varphi", "psi")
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
    if is_binder(node, *AVERAGES):
        body = node.args[0]
        is_alone = bound.issuperset(body.names())  # Then nothing else there could be random.
        letters = frozenset(x for x in bound - {*node.letters} if is_alone or _looks_like_statistic(x))
        node = replace(node, args=(_varying(body, letters), *node.args[1:])) if letters else node
    elif node.kind == "bind" and all(clause.kind != "range" for clause in node.domain):
        bound = bound.union(node.letters)
    args = tuple(with_statistics(arg, bound) for arg in node.args)
    return node if args == node.args else replace(node, args=args)


def _laws_of(factor: Node) -> list[Node]:
    terms = factor.args if factor.kind == "add" else [factor]
    return [term.args[0] if term.kind == "negate" else term for term in terms]


def _is_measure(node: Node) -> bool:
    return node.kind in ("name", "indexed") and Spelling.of(node.names()[0]).base in ("P", "Q")


def differences_of_measures(claim: Node) -> Iterator[Node]:
    """The P_n - P of (P_n - P) f."""
    products = (part for part in claim.walk() if part.kind == "multiply")
    for factor, operand in (pair for product in products for pair in pairwise(product.args)):
        is_integrand = operand.kind != "apply" and any(map(_looks_like_statistic, operand.names()[:1]))
        laws = _laws_of(factor) if factor.kind == "add" and is_integrand else []
        if all(map(_is_measure, laws)) and any(Spelling.of(law.names()[0]).base == "P" for law in laws):
            yield factor


def measures_in(claim: Node) -> set[Node]:
    return {law for factor in differences_of_measures(claim) for law in _laws_of(factor)}


def with_means(product: Node, measures: Container[Node]) -> Node:
    """P f is the mean of f under P, and (P_n - P) f is a difference of means."""

    def mean(law: Node, body: Node) -> Node:
        if law.kind in ("add", "negate"):
            return replace(law, args=tuple(mean(term, body) for term in law.args))
        return tree.bind("expectation", body, (), Node("under", (law,)))

    factors = product.args
    for n in reversed(range(len(factors) - 1)):
        if all(law in measures for law in _laws_of(factors[n])):
            body = tree.product(factors[n + 1 :])
            letters = frozenset(filter(_looks_like_statistic, body.names()))
            factors = (*factors[:n], mean(factors[n], _varying(body, letters)))
    return product if factors is product.args else tree.product(factors)
