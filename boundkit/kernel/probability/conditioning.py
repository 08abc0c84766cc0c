"""The laws of conditional expectation. To be given a key is to know which cell the outcome lies in."""

from dataclasses import dataclass
from functools import cached_property

from boundkit.kernel.goal import Goal, require
from boundkit.kernel.laws import new_point
from boundkit.kernel.probability.sources import unshared
from boundkit.logic import binders, dependence, probability, terms
from boundkit.logic.dependence import Pattern
from boundkit.logic.probability import key_at, space_of
from boundkit.logic.props import Prop, eq, variables_of
from boundkit.logic.terms import Term, called


@dataclass(frozen=True)
class Tower:
    """E X = E E[X | key]. The outer mean may be conditional too, on something that the key tells."""

    outer: Term
    key: Term  # A function of the outcome.

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        require(self.outer.op in binders.PROBABILITIES, "not a mean")
        w, x = terms.unique_variable(), terms.unique_variable()
        given = (called(self.key, x), space_of(self.outer), called(self.key, w))
        inner = terms.bind("conditional", x.name, binders.body_at(self.outer, x), *given)
        return self.outer, binders.with_body(self.outer, w, inner)

    @property
    def statement(self) -> Prop:
        return eq(*self.sides)

    def conditions(self, goal: Goal) -> list[Goal]:
        outer = self.sides[0]
        w = new_point(goal, outer, self.key)
        x = new_point(goal, outer, self.key, w)
        anywhere = goal.assuming(binders.member(w, space_of(outer)))
        goals = [*goal.in_turn(goal.needs([outer])), *anywhere.in_turn(anywhere.needs([called(self.key, w)]))]
        if outer.op == "conditional":
            in_cell = binders.member(x, space_of(outer)), eq(called(self.key, x), called(self.key, w))
            goals.append(anywhere.asking(eq(key_at(outer, x), key_at(outer, w)), *in_cell))
        return goals


@dataclass(frozen=True)
class PullOut:
    """Taking out what is known: given the key's value at w, the mean of g(x, x) is that of g(x, w),
    if whatever g reads at its second outcome is the same throughout the cell.
    """

    body: Term  # A function of two outcomes.
    key: Term
    outcome: Term
    space: Term

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        x = terms.unique_variable()
        given = (called(self.key, x), self.space, called(self.key, self.outcome))
        before, after = (called(self.body, x, second) for second in (x, self.outcome))
        return terms.bind("conditional", x.name, before, *given), terms.bind(
            "conditional", x.name, after, *given
        )

    @property
    def statement(self) -> Prop:
        return eq(*self.sides)

    def conditions(self, goal: Goal) -> list[Goal]:
        nearby = [self.body, self.key, self.outcome, self.space]
        x = new_point(goal, *nearby)
        w = new_point(goal, *nearby, x)
        cell = goal.assuming(
            binders.member(x, self.space), eq(called(self.key, x), called(self.key, self.outcome))
        )
        told = list(dependence.revealed(Pattern(called(self.key, w)), w))
        taken = cell.variables.union(*(term.variables for term in nearby))
        goals = goal.in_turn(goal.needs(self.sides))
        for reading in dependence.readings(called(self.body, x, w), w, frozenset([w.name]), taken):
            guards = (found[1] for pattern in told if (found := pattern.match(reading.value)))
            inside, outside = (terms.replace(reading.value, {w: point}) for point in (x, self.outcome))
            claim = next(
                (guard for guard in guards if w.name not in variables_of(guard)), eq(inside, outside)
            )
            goals += cell.assuming(*reading.where).in_turn([claim])
        return goals


@dataclass(frozen=True)
class Forget:
    """E[X | key] = E X, if X and the key read different independent members."""

    conditional: Term

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        require(self.conditional.op == "conditional", "no condition")
        body = self.conditional
        return body, probability.mean(lambda x: binders.body_at(body, x), space_of(body))

    @property
    def statement(self) -> Prop:
        return eq(*self.sides)

    def conditions(self, goal: Goal) -> list[Goal]:
        given = self.sides[0]
        x = new_point(goal, given)
        body, key = binders.body_at(given, x), key_at(given, x)
        apart = unshared(goal, space_of(given), frozenset([x.name]), (body, x), (key, x))
        return [*apart, *goal.in_turn(goal.needs(self.sides))]
