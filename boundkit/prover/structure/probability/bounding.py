"""Upper bounds that are worked out first, and proved only if they are wanted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Integrate
from boundkit.kernel.quantifiers import Use
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, terms
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.props import Prop, ge
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.prover.search import DIRECT, Prover
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.probability.looking import entered, marks
from boundkit.prover.structure.search import StructureSearch, ground, sides

_SMALL = 12

Fact: TypeAlias = tuple[Prop, Prover]


@dataclass(frozen=True)
class Bound:
    """`prove` takes a goal that asks for value >= term."""

    term: Term
    value: Term
    prove: Prover

    @property
    def fact(self) -> Fact:
        return ge(self.value, self.term), self.prove


def having(search: StructureSearch, facts: Sequence[Fact], then: Prover, goal: Goal) -> Proof | None:
    if not facts:
        return then(goal)
    (claim, prove), rest = facts[0], partial(having, search, facts[1:], then)
    return rest(goal) if goal.shows(claim) else search.by(rules.Have(claim), goal, prove, rest)


def arithmetic(search: StructureSearch, claims: Sequence[Prop], goal: Goal) -> Proof | None:
    """For a goal that follows from some of its hypotheses, most likely with no law of exp or log."""
    by_algebra = partial(search.by, rules.Polynomial())
    return (
        search.keeping(claims, goal, by_algebra)
        or search.keeping(
            [*claims, *filter(_is_small, ground(goal))], goal, lambda few: close(search, few, always=claims)
        )
        or close(search, goal, always=claims)
    )


def _is_small(prop: Prop) -> bool:
    return sum(term.size for term in sides(prop)) <= _SMALL


def without_means(search: StructureSearch, goal: Goal) -> Proof | None:
    """For a side condition about values at single outcomes, which the facts about means only slow down."""
    kept = (
        prop
        for prop in goal.hypotheses
        if all(marks(term).isdisjoint(binders.PROBABILITIES) for term in sides(prop))
    )
    return search.keeping(kept, goal, search.at(0))


def from_facts(search: StructureSearch, facts: Sequence[Fact]) -> Prover:
    return partial(having, search, facts, partial(arithmetic, search, [claim for claim, _ in facts]))


def pointwise(
    search: StructureSearch, law: Integrate, prove: Prover, then: Prover, goal: Goal
) -> Proof | None:
    """Like search.using, with a prover of one's own for the integrand."""
    return search.by(Use((law,)), goal, prove, then)


@dataclass(frozen=True)
class Bounder:
    """Bounds a combination of some targets, also under sums, by bounding each."""

    search: StructureSearch
    is_target: Callable[[Term], bool]
    bound_target: Callable[[Goal, Term], Bound | None]

    def _has_target(self, part: Term) -> bool:
        inside = terms.summands(multiplied_out(part.args[0])) if part.op in ("sum", "total") else ()
        return self.is_target(part) or any(
            self._has_target(each) for term in inside for each in terms.factors(term)
        )

    def combination(self, goal: Goal, term: Term) -> Bound | None:
        values, facts = [], []
        for summand in terms.summands(multiplied_out(term)):
            part = next(filter(self._has_target, terms.factors(summand)), None)
            if part is None:
                values.append(summand)
                continue
            bound = self.bound_target(goal, part) if self.is_target(part) else self._sum(goal, part)
            if not bound or not self.search.prove(goal.asking(ge(summand / part)), DIRECT):
                return None
            values.append(summand / part * bound.value)
            facts += [bound.fact, (ge(summand / part), self.search.at(DIRECT))]
        return Bound(term, terms.add(*values), from_facts(self.search, facts))

    def _sum(self, goal: Goal, total: Term) -> Bound | None:
        x, body, inside = entered(goal, total)
        if not (bound := self.combination(inside, body)):
            return None
        value = binders.with_body(total, x, bound.value)
        law = Integrate(((total, -ONE), *([] if value is ZERO else [(value, ONE)])))

        def prove(goal: Goal) -> Proof | None:
            # The kernel may have another name for the point.
            y, body, inside = entered(goal, total)
            again = bound if y is x else self.combination(inside, body)
            return (
                pointwise(self.search, law, again.prove, partial(close, self.search), goal) if again else None
            )

        return Bound(total, value, prove)
