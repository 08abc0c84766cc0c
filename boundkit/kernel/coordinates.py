"""Gram and Schmidt: k functions lie in a space of k dimensions, in which they have triangular coordinates."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

from boundkit.kernel.goal import Goal, require
from boundkit.logic import binders, terms
from boundkit.logic.props import eq, ge
from boundkit.logic.terms import ONE, Term


@dataclass(frozen=True)
class Coordinates:
    """The integral of weight*f*g is the dot product of new variables that stand for f and for g.

    `over` lists integrals, the outermost first, each with a new variable for its range. `functions` and
    `weight` are terms in those variables. The weight must not be negative.
    """

    over: tuple[tuple[Term, str], ...]
    functions: tuple[Term, ...]
    stem: str
    weight: Term = ONE

    def _coordinates(self, index: int) -> list[Term]:
        return [terms.var(f"{self.stem}{index + 1}_{axis + 1}") for axis in range(index + 1)]

    def integral(self, f: Term, g: Term) -> Term:
        body = self.weight * f * g
        for integral, x in reversed(self.over):
            body = binders.with_body(integral, terms.var(x), body)
        return body

    @cached_property
    def products(self) -> list[tuple[Term, Term]]:
        """Each integral, with its value in coordinates."""
        return [
            (self.integral(f, g), terms.add(*map(terms.mul, self._coordinates(i), self._coordinates(j))))
            for (i, f), (j, g) in combinations_with_replacement(enumerate(self.functions), 2)
        ]

    def premises(self, goal: Goal) -> list[Goal]:
        points, own = [x for _, x in self.over], (*self.functions, self.weight)
        rows = [self._coordinates(index) for index in range(len(self.functions))]
        new = [*points, *(coordinate.name for row in rows for coordinate in row)]
        require(len(set(new) - goal.variables) == len(new) and not any(x[0] == "#" for x in new), "not new")
        require(all(part.variables <= {*points, *goal.variables} for part in own), "a variable is new")
        for integral, _ in self.over:
            require(integral.op in binders.INTEGRALS and integral.variables <= goal.variables, "not a range")
        inside = goal.assuming(*(binders.membership(integral, terms.var(x)) for integral, x in self.over))
        ranges = [
            binders.with_body(integral, terms.var(x), ONE)
            for integral, x in self.over
            if integral not in goal.parts
        ]
        return [
            *goal.in_turn(goal.needs([*ranges, *(integral for integral, _ in self.products)])),
            *inside.in_turn([*inside.needs(own), ge(self.weight)]),
            goal.assuming(*(eq(*pair) for pair in self.products), *(ge(row[-1]) for row in rows)),
        ]
