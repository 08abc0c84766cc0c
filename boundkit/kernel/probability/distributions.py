"""The laws that pass from a random variable to its distribution, and from one distribution to another."""

from dataclasses import dataclass
from functools import cached_property

from boundkit.kernel.goal import Goal, RuleError, require
from boundkit.logic import binders, distributions, domains, probability, terms
from boundkit.logic.probability import law_name, mean
from boundkit.logic.props import Prop, all_of, conjuncts, eq, gt, holds
from boundkit.logic.terms import ZERO, Term, called


def _valid(goal: Goal, law: Term) -> list[Prop]:
    return [*goal.needs([law]), *conjuncts(distributions.is_valid(law))]


@dataclass(frozen=True)
class Support:
    """What holds of an outcome of a law. With nothing else given, the law is named or a sample.

    With a `variable` whose law is `other`, its value is an outcome of that. With `other` alone, which
    dominates the law, it is an outcome of that too, at which the density is positive.
    """

    outcome: Term
    law: Term
    other: Term | None = None
    variable: Term | None = None

    @cached_property
    def statement(self) -> Prop:
        x, law, other = self.outcome, self.law, self.other
        if other is None:
            return distributions.support(law, x)
        if self.variable is not None:
            return binders.member(called(self.variable, x), other)
        return all_of(binders.member(x, other), gt(probability.density(law, other, x)))

    def conditions(self, goal: Goal) -> list[Goal]:
        x, law, other, variable = self.outcome, self.law, self.other, self.variable
        is_outcome = [*goal.needs([x, law, other or ZERO]), binders.member(x, law)]
        if other is None:
            return goal.in_turn([*is_outcome, *_valid(goal, law)])
        if variable is None:
            return goal.in_turn([*is_outcome, probability.is_dominated(law, other)])
        return goal.in_turn(
            [*is_outcome, probability.has_law(variable, other, law), *goal.needs([called(variable, x)])]
        )


@dataclass(frozen=True)
class Transfer:
    """The mean of h(X) is that of h over the law of X."""

    function: Term
    variable: Term
    law: Term
    space: Term

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        of_variable = mean(lambda w: called(self.function, called(self.variable, w)), self.space)
        return of_variable, mean(lambda x: called(self.function, x), self.law)

    @property
    def statement(self) -> Prop:
        return eq(*self.sides)

    def conditions(self, goal: Goal) -> list[Goal]:
        has_law = probability.has_law(self.variable, self.law, self.space)
        return goal.in_turn([*goal.needs([self.law, self.space]), has_law, *goal.needs(self.sides)])


@dataclass(frozen=True)
class Moment:
    """The mean of x^power * exp(tilt*x) under a named law, where that is finite."""

    law: Term
    power: int
    tilt: Term

    @cached_property
    def _formula(self) -> tuple[Term, Prop]:
        found = distributions.moment(self.law, self.power, self.tilt) if self.power >= 0 else None
        if found is None:
            raise RuleError("no such moment is known")
        return found

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        return mean(lambda x: x**self.power * terms.exp(self.tilt * x), self.law), self._formula[0]

    @property
    def statement(self) -> Prop:
        return eq(*self.sides)

    def conditions(self, goal: Goal) -> list[Goal]:
        value, exists = self._formula
        return goal.in_turn([*_valid(goal, self.law), *goal.needs([self.tilt]), exists, *goal.needs([value])])


@dataclass(frozen=True)
class Weigh:
    """A mean under a named law is the sum against its masses, or the integral against its density."""

    mean: Term

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        require(self.mean.op == "mean" and law_name(self.mean.args[1]), "no mean under a named law")
        value = distributions.weighted(self.mean.args[1], lambda x: binders.body_at(self.mean, x))
        if value is None:
            raise RuleError("the law has no weights")
        return self.mean, value

    @property
    def statement(self) -> Prop:
        return eq(*self.sides)

    def conditions(self, goal: Goal) -> list[Goal]:
        law = self.sides[0].args[1]
        has_density = [gt(law.args[1])] if law_name(law) == "normal" else []
        return goal.in_turn([*_valid(goal, law), *has_density, *goal.needs(self.sides)])


@dataclass(frozen=True)
class Reweigh:
    """The change of measure: the mean of h is that of density*h under a law that dominates its own."""

    function: Term
    law: Term
    base: Term

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        def weighted(x: Term) -> Term:
            density, value = probability.density(self.law, self.base, x), called(self.function, x)
            # Where the density is 0, x is no outcome of the law, and h may have no value.
            return (
                terms.choice(holds(gt(density)), density * value, ZERO)
                if domains.of(value)
                else density * value
            )

        return mean(lambda x: called(self.function, x), self.law), mean(weighted, self.base)

    @property
    def statement(self) -> Prop:
        return eq(*self.sides)

    def conditions(self, goal: Goal) -> list[Goal]:
        defined = goal.needs([self.law, self.base, self.sides[0]])
        return goal.in_turn([*defined, probability.is_dominated(self.law, self.base)])


@dataclass(frozen=True)
class Density:
    """That a named law is dominated by another of its kind, or any law by itself, with its density."""

    law: Term
    base: Term

    @cached_property
    def _formula(self) -> tuple[Term, Term, Prop]:
        x = terms.unique_variable()
        if (found := distributions.density_ratio(self.law, self.base, x)) is None:
            raise RuleError("no such density is known")
        return x, *found

    @property
    def statement(self) -> Prop:
        x, ratio, _ = self._formula
        has_value = eq(probability.density(self.law, self.base, x), ratio)
        everywhere = binders.for_all(x.name, binders.member(x, self.law), has_value)
        return all_of(probability.is_dominated(self.law, self.base), everywhere)

    def conditions(self, goal: Goal) -> list[Goal]:
        valid = [] if self.law is self.base else [*_valid(goal, self.law), *_valid(goal, self.base)]
        return goal.in_turn([*goal.needs([self.law]), *valid, *conjuncts(self._formula[2])])
