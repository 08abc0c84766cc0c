"""The solutions of a relation, as pieces of the line."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from boundkit.elaborate.display import term_tree
from boundkit.logic.props import Prop, Rel
from boundkit.logic.solving import linear_form
from boundkit.syntax import tree
from boundkit.syntax.tree import Node


@dataclass(frozen=True)
class Piece:
    """The numbers between two ends that also meet `also`. An end that is None is infinite."""

    low: Node | None
    has_low: bool
    high: Node | None
    has_high: bool
    also: tuple[Prop, ...] = ()

    def within(self, x: str, hypotheses: Iterable[Prop]) -> "Piece":
        """A hypothesis that is a plain bound takes the place of an infinite end."""
        piece = self
        for prop in hypotheses:
            line = linear_form(prop.term, x) if isinstance(prop, Rel) and prop.op in (">", ">=") else None
            end = term_tree(-line[1] / line[0]) if line and line[0].op == "num" else None
            if line and end and line[0].value > 0 and piece.low is None:
                piece = replace(piece, low=end, has_low=prop.op == ">=")
            elif line and end and line[0].value < 0 and piece.high is None:
                piece = replace(piece, high=end, has_high=prop.op == ">=")
            else:
                piece = replace(piece, also=(*piece.also, prop))
        return piece

    def statement(self, x: Node) -> Node | None:
        signs = ["<=" if is_closed else "<" for is_closed in (self.has_low, self.has_high)]
        if self.low and self.high:
            links = (tree.relation(self.low, signs[0], x), tree.relation(x, signs[1], self.high))
            return tree.relation(x, "=", self.low) if self.low == self.high else Node("and", links)
        if self.low:
            return tree.relation(x, signs[0].replace("<", ">"), self.low)
        return self.high and tree.relation(x, signs[1], self.high)


@dataclass(frozen=True)
class Answer:
    """`provided` restricts the other variables. In each of `crossings` an equation's sides change order."""

    pieces: tuple[Piece, ...]
    undecided: tuple[Piece, ...] = ()
    crossings: tuple[Piece, ...] = ()
    provided: tuple[Prop, ...] = ()
    abbreviations: Mapping[str, Node] = field(default_factory=dict)


EVERYTHING = Piece(None, False, None, False)
