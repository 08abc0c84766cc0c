"""Gram and Schmidt: k functions lie in a space of k dimensions, in which they have triangular coordinates."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

from boundkit.kernel.goal import Goal, require
from boundkit.logic import binders, terms
from boundkit.logic.props import Prop, eq, ge
from boundkit.logic.terms import ONE, Term


@dataclass(frozen=True)
class Coordinates:
    """The integral of weight*f*g is the dot product of new variables that stand for f and for g.

    `functions` and `weight` are terms in the variable x, which ranges as in the integral `over`.
    The weight must not be negative.
    """

    over: Term
    x: str
    functions: tuple[Term, ...]
    stem: str
    weight: Term = ONE

    def _coordinates(self, index: int) -> list[Term]:
        return [terms.var(f"{self.stem}{index + 1}_{axis + 1}") for axis in range(index + 1)]

    @cached_property
    def products(self) -> dict[Term, Term]:
        """Each integral, with its value in coordinates."""
        products: dict[Term, Term] = {}
        for (i, f), (j, g) in combinations_with_replacement(enumerate(self.functions), 2):
            body = self.weight * f * g
            mass = binders.mass(self.over) if body is ONE else None
            integral = mass or binders.with_body(self.over, terms.var(self.x), body)
            products.setdefault(
                integral, terms.add(*map(terms.mul, self._coordinates(i), self._coordinates(j)))
            )
        return products

    def premises(self, goal: Goal) -> list[Goal]:
        x, own = terms.var(self.x), (*self.functions, self.weight)
        require(self.over.op in binders.INTEGRALS and self.over in goal.parts, "the integral does not occur")
        require(self.x not in goal.variables and self.x[0] != "#", "the variable is not new")
        require(all(part.variables <= {self.x, *goal.variables} for part in own), "a variable is new")
        new = [self._coordinates(index) for index in range(len(self.functions))]
        require(
            {self.x, *goal.variables}.isdisjoint(c.name for row in new for c in row), "not new coordinates"
        )
        inside = goal.assuming(binders.membership(self.over, x))
        facts: list[Prop] = [eq(integral, value) for integral, value in self.products.items()]
        return [
            *inside.in_turn([*inside.needs(own), ge(self.weight)]),
            *goal.in_turn(goal.needs(self.products)),
            goal.assuming(*facts, *(ge(row[-1]) for row in new)),
        ]
