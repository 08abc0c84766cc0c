"""Symbols of which the prover would assume too much: that they commute, or that a set has a member."""

from collections.abc import Sequence
from itertools import pairwise

from boundkit.elaborate.families import Family, family_of
from boundkit.elaborate.kinds import Kinds
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conventions.convention import letter_of
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

_MATRICES = (*"ABCHMPQUVWX", "Sigma", "Lambda")


def may_be_empty(formulas: Sequence[Node], kinds: Kinds) -> list[Node]:
    """The sets that are only summed over or counted. One with a maximum over it has a member."""
    parts = [part for node in formulas for part in node.walk()]
    members = [(part, c) for part in parts if part.kind == "bind" for c in part.domain if c.kind == "member"]
    inhabited = {c.args[1] for part, c in members if part.text not in ("sum", "product", "forall")}
    summed = (c.args[1] for part, c in members if part.text in ("sum", "product"))
    counted = (part.args[0] for part in parts if part.text in ("abs", "cardinality") and part.args)
    sets = (*summed, *(each for each in counted if family_of(each) in kinds.sets))
    return [each for each in sets if family_of(each) and each not in inhabited]


def may_not_commute(claim: Node, kinds: Kinds) -> list[Node]:
    """The capitals of an equation that has AB and BA, or the inverse of AB."""
    parts = list(claim.walk()) if claim.text == "=" else []
    pairs = {pair for part in parts for pair in _neighbouring_capitals(part)}
    inverted = (part.args[0] for part in parts if part.kind == "power" and part.args[1].kind == "negate")
    turned = {pair for part in inverted for pair in _neighbouring_capitals(part)}
    swapped = (pair for pair in pairs if pair[0] != pair[1] and (pair[::-1] in pairs or pair in turned))
    found = {symbol for pair in swapped for factor in pair for symbol in _capitals_in(factor)}
    found |= _swapped_with_transposes(parts)
    return sorted((x for x in found if not kinds.is_declared(family_of(x) or Family(""))), key=to_text)


def _swapped_with_transposes(parts: Sequence[Node]) -> set[Node]:
    """The F' and the G of F'G = GF', whatever their letters."""
    pairs = {pair for part in parts if part.kind == "multiply" for pair in pairwise(part.args)}
    swapped = (pair for pair in pairs if pair[::-1] in pairs and pair[0].text.endswith("_prime"))
    return {x for pair in swapped if all(each.text[:1].isupper() for each in pair) for x in pair}


def _capitals_in(factor: Node) -> list[Node]:
    """Those that would make it a matrix: the A of A_1, of A^(-1), of A + B, and of an unread adjoint."""
    if shapes.head_of(factor):
        return [factor] if factor.kind != "apply" and letter_of(factor) in _MATRICES else []
    inside = factor.args[:1] if factor.kind == "power" else factor.args
    is_linear = factor.kind in ("power", "add", "negate", "unread")
    return [symbol for arg in inside for symbol in _capitals_in(arg)] if is_linear else []


def _neighbouring_capitals(product: Node) -> list[tuple[Node, Node]]:
    """Its pairs of such factors, with and without their powers."""
    factors = list(filter(_capitals_in, product.args)) if product.kind == "multiply" else []
    bases = [factor.args[0] if factor.kind == "power" else factor for factor in factors]
    return [*pairwise(factors), *pairwise(bases)]
