"""An answer as SymPy sets."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from boundkit.elaborate.display import relation_tree
from boundkit.logic.props import Prop, Rel, all_of
from boundkit.solver.pieces import EVERYTHING, Answer, Piece
from boundkit.syntax.to_sympy import to_sympy
from boundkit.syntax.tree import Node

_MOST_MERGED = 12  # SymPy compares every two parts of a union.


@dataclass(frozen=True)
class Sets:
    answer: Answer
    x: str
    is_integer: bool

    def solved(self) -> sympy.Set:
        return self._where(self.statement(all_of(*self.answer.provided)), self._union(self.answer.pieces))

    def undecided(self) -> sympy.Set:
        if self.answer.provided:
            return self._where(~self.statement(all_of(*self.answer.provided)), self._span(EVERYTHING))
        return self._union([*self.answer.undecided, *self.answer.crossings])

    def statement(self, prop: Prop) -> sympy.Basic:
        if not isinstance(prop, Rel):
            return (sympy.And if prop.op == "and" else sympy.Or)(*map(self.statement, prop.parts))
        statement = self._sympy(relation_tree(prop))
        return statement.func(*statement.args)  # Evaluated, so that putting in numbers decides it.

    def ends(self, piece: Piece) -> tuple[sympy.Expr, sympy.Expr]:
        """With the plain bounds among the piece's hypotheses counted in. Whole ends belong to the piece."""
        lows, highs = zip(*map(self._own_ends, [piece, *self._plain_bounds(piece).values()]), strict=True)
        return _extreme(sympy.Max, lows, -sympy.oo), _extreme(sympy.Min, highs, sympy.oo)

    def _sympy(self, node: Node) -> sympy.Basic:
        return to_sympy(node.substitute(self.answer.abbreviations))

    def _where(self, condition: sympy.Basic, base: sympy.Set) -> sympy.Set:
        return sympy.ConditionSet(sympy.Symbol(self.x), condition, base)

    def _plain_bounds(self, piece: Piece) -> dict[Prop, Piece]:
        return {prop: bound for prop in piece.also if not (bound := EVERYTHING.within(self.x, [prop])).also}

    def _own_ends(self, piece: Piece) -> tuple[sympy.Expr, sympy.Expr]:
        low = self._sympy(piece.low) if piece.low else -sympy.oo
        high = self._sympy(piece.high) if piece.high else sympy.oo
        if not self.is_integer:
            return low, high
        return (
            sympy.ceiling(low) if piece.has_low else sympy.floor(low) + 1,
            sympy.floor(high) if piece.has_high else sympy.ceiling(high) - 1,
        )

    def _span(self, piece: Piece) -> sympy.Set:
        if self.is_integer:
            low, high = self.ends(piece)
            return sympy.Range(low, high + 1) if piece.low or piece.high else sympy.Integers
        own = sympy.Interval(*self._own_ends(piece), not piece.has_low, not piece.has_high)
        bounds = list(map(self._span, self._plain_bounds(piece).values()))
        return sympy.Intersection(own, *bounds, evaluate=False) if bounds else own

    def _union(self, pieces: Sequence[Piece]) -> sympy.Set:
        parts = []
        for piece in pieces:
            others = (prop for prop in piece.also if prop not in self._plain_bounds(piece))
            parts.append(self._where(self.statement(all_of(*others)), self._span(piece)))
        return sympy.Union(*parts, evaluate=len(parts) <= _MOST_MERGED)


def _extreme(function: sympy.FunctionClass, ends: Sequence[sympy.Expr], neutral: sympy.Expr) -> sympy.Expr:
    first, *others = [end for end in ends if end != neutral] or [neutral]
    return function(first, *others, evaluate=False) if others else first
