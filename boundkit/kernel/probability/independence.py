"""The laws of independent variables, and of samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

from boundkit.kernel.goal import Goal, require
from boundkit.kernel.laws import new_point
from boundkit.kernel.probability.sources import unshared
from boundkit.logic import binders, domains, probability, props, terms
from boundkit.logic.probability import mean
from boundkit.logic.props import Prop, Rel, eq, holds, ne
from boundkit.logic.terms import ONE, ZERO, Term, called


def _is_finiteness(condition: Prop) -> bool:
    """Whether a domain condition says, under its "for all"s, that a supremum is finite."""
    truth = holds(condition)
    while truth.op == "forall":
        truth = truth.args[0]
    return truth.op == "finite" and truth.args[0].op == "sup"


def _alike(left: Term, right: Term) -> Prop:
    """Two means whose bodies have one law are equal, and the right one's suprema are finite too."""
    return props.all_of(*filter(_is_finiteness, domains.of(right)), eq(left, right))


def _defined_but_for_suprema(goal: Goal, term: Term) -> list[Goal]:
    goals: list[Goal] = []
    for condition in domains.of(term):
        goals += [] if _is_finiteness(condition) else goal.in_turn([condition])
        goal = goal.assuming(condition)
    return goals


@dataclass(frozen=True)
class Decouple:
    """E g(w, w) = E E g(w, v), if g reads different independent members at its two outcomes."""

    body: Term  # A function of two outcomes.
    law: Term

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        together = mean(lambda w: called(self.body, w, w), self.law)
        return together, mean(lambda w: mean(lambda v: called(self.body, w, v), self.law), self.law)

    @property
    def statement(self) -> Prop:
        return _alike(*self.sides)

    def conditions(self, goal: Goal) -> list[Goal]:
        w = new_point(goal, self.body, self.law)
        v = new_point(goal, self.body, self.law, w)
        value = called(self.body, w, v)
        suprema = [*filter(_is_finiteness, domains.of(value))]
        whole = probability.jointly(value, *map(holds, suprema))
        at_one = goal.assuming(binders.member(w, self.law))
        return [
            *unshared(goal, self.law, frozenset([w.name, v.name]), (whole, w), (whole, v)),
            *goal.in_turn(goal.needs(self.sides[:1])),
            *at_one.in_turn(props.instantiate(prop, {v.name: w}) for prop in domains.of(value) if suprema),
            *_defined_but_for_suprema(goal, self.sides[1]),
        ]


@dataclass(frozen=True)
class Factorise:
    """The mean of a product is the product of the means, if no two factors read one independent member.

    If it `is_event`, the factors are indicators, and their product is written as a "for all".
    """

    factor: Term  # A function of the index and the outcome.
    first: Term
    last: Term
    law: Term
    is_event: bool = False

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        i, ends = terms.unique_variable(), (self.first, self.last)

        def whole(w: Term) -> Term:
            value = called(self.factor, i, w)
            if self.is_event:
                return holds(binders.for_all(i.name, binders.between(i, *ends), props.statement(value)))
            return terms.bind("product", i.name, value, *ends)

        each = mean(lambda w: called(self.factor, i, w), self.law)
        return mean(whole, self.law), terms.bind("product", i.name, each, *ends)

    @property
    def statement(self) -> Prop:
        return eq(*self.sides)

    def conditions(self, goal: Goal) -> list[Goal]:
        nearby = [self.factor, self.first, self.last, self.law]
        w = new_point(goal, *nearby)
        i = new_point(goal, *nearby, w)
        j = new_point(goal, *nearby, w, i)
        one, other = called(self.factor, i, w), called(self.factor, j, w)
        require(not self.is_event or one.op in terms.TRUTHS, "not an indicator")
        ends = [
            props.is_integer(self.first),
            props.is_integer(self.last),
            props.ge(self.last + 1, self.first),
        ]
        pair = goal.assuming(*(binders.between(k, self.first, self.last) for k in (i, j)), ne(i, j))
        apart = unshared(pair, self.law, frozenset([w.name]), (one, w), (other, w))
        return [*apart, *goal.in_turn([*goal.needs([self.first, self.last]), *ends, *goal.needs(self.sides)])]


@dataclass(frozen=True)
class Regroup:
    """Variables are independent if no two of them read one member of `source`, or else of a sample."""

    independence: Term
    source: Prop = props.TRUE

    @property
    def statement(self) -> Prop:
        return props.gt(self.independence)

    def conditions(self, goal: Goal) -> list[Goal]:
        require(self.independence.name == "@independent", "no statement of independence")
        (space, *members), w = self.independence.args, new_point(goal, self.independence)
        # Independence in pairs, each by another statement, is not mutual.
        require(self.source == props.TRUE or not probability.law_name(space), "two sources")
        kept = (
            p
            for p in goal.known
            if p == self.source or not (isinstance(p, Rel) and p.term.name == "@independent")
        )
        single = Goal.of(kept, props.TRUE)

        def opened(member: Term, *taken: Term) -> tuple[list[Term], Term]:
            indices: list[Term] = []
            while member.name == "@family":
                indices.append(new_point(goal, self.independence, w, *taken, *indices))
                member = called(member.args[0], indices[-1])
            require(member.op == "function", "not a random variable")
            return indices, called(member, w)

        goals = goal.in_turn(goal.needs([self.independence]))
        for first, second in combinations_with_replacement(range(len(members)), 2):
            indices, one = opened(members[first])
            others, other = opened(members[second], *indices)
            differ = props.any_of(*map(ne, indices, others)) if first == second else props.TRUE
            if differ != props.FALSE:
                goals += unshared(single.assuming(differ), space, frozenset([w.name]), (one, w), (other, w))
        return goals


@dataclass(frozen=True)
class Draws:
    """Sequences of random values. Each is a function of the index, and of one outcome of each law."""

    laws: tuple[Term, ...]
    sequences: tuple[Term, ...]

    def _put_in(self, term: Term, names: Sequence[str], guard: Term) -> tuple[Term, list[Term]]:
        """The term with a sequence for each name, taken as 0 outside the guard, and the outcomes in it."""
        i, outcomes = terms.unique_variable(), [terms.unique_variable() for _ in self.laws]
        values = (terms.choice(called(guard, i), called(each, i, *outcomes), ZERO) for each in self.sequences)
        sequences = (binders.function([i.name], value) for value in values)
        return terms.replace(term, {}, dict(zip(names, sequences, strict=True))), outcomes

    def mean_of(self, statistic: Term, names: Sequence[str], guard: Term) -> Term:
        return self._averaged(*self._put_in(statistic, names, guard))

    def everywhere(self, claim: Prop, names: Sequence[str], guard: Term) -> Prop:
        truth, outcomes = self._put_in(holds(claim), names, guard)
        claim = props.statement(truth)
        for outcome, law in zip(outcomes[::-1], self.laws[::-1], strict=True):
            claim = binders.for_all(outcome.name, binders.member(outcome, law), claim)
        return claim

    def tested(self, test: str, index: Term) -> Term:
        outcomes = [terms.unique_variable() for _ in self.laws]
        values = (called(each, index, *outcomes) for each in self.sequences)
        return self._averaged(terms.apply(test, *values), outcomes)

    def _averaged(self, body: Term, outcomes: list[Term]) -> Term:
        for outcome, law in zip(outcomes[::-1], self.laws[::-1], strict=True):
            body = terms.bind("mean", outcome.name, body, law)
        return body

    def are_independent(self, pair: Goal, i: Term, j: Term) -> list[Goal]:
        """The goals that the values at i and at j read no member in common."""
        outcomes: list[Term] = []
        for _ in self.laws:
            outcomes.append(new_point(pair, *self.laws, *self.sequences, *outcomes))
        drawn = frozenset(outcome.name for outcome in outcomes)
        one, other = (
            probability.jointly(*(called(each, k, *outcomes) for each in self.sequences)) for k in (i, j)
        )
        by_law = zip(self.laws, outcomes, strict=True)
        return [each for law, w in by_law for each in unshared(pair, law, drawn, (one, w), (other, w))]


@dataclass(frozen=True)
class SameLaw:
    """A statistic has one mean on two sequences, if each is independent from index to index, and at each
    index an arbitrary function has one mean on both. That flips signs, and swaps a draw with its ghost.
    """

    statistic: Term
    names: tuple[str, ...]  # What the statistic calls the sequences.
    guard: Term  # A function that is 1 at the indices, and otherwise 0.
    left: Draws
    right: Draws

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        left, right = (
            side.mean_of(self.statistic, self.names, self.guard) for side in (self.left, self.right)
        )
        return left, right

    @property
    def statement(self) -> Prop:
        return _alike(*self.sides)

    def conditions(self, goal: Goal) -> list[Goal]:
        both = (self.left, self.right)
        require(all(len(side.sequences) == len(set(self.names)) for side in both), "a name has no sequence")
        nearby = [self.guard, *(term for side in both for term in (*side.laws, *side.sequences))]
        i = new_point(goal, *nearby)
        j = new_point(goal, *nearby, i)
        test = new_point(goal, *nearby, i, j).name
        require(called(self.guard, i).op in terms.TRUTHS, "the guard is no statement")
        at_one = goal.assuming(props.statement(called(self.guard, i)))
        pair = at_one.assuming(props.statement(called(self.guard, j)), ne(i, j))
        on_left = (self.left.everywhere(prop, self.names, self.guard) for prop in domains.of(self.statistic))
        tests = [side.tested(test, i) for side in both]
        return [
            *(each for side in both for each in side.are_independent(pair, i, j)),
            *goal.in_turn([*goal.needs([self.guard, self.sides[0]]), *on_left]),
            *_defined_but_for_suprema(goal, self.sides[1]),
            *at_one.in_turn(at_one.needs(tests)),
            at_one.asking(eq(*tests)),
        ]


@dataclass(frozen=True)
class Redraw:
    """A mean over a sample stays the same when one member is replaced by a fresh draw."""

    mean: Term
    index: Term

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        require(self.mean.op == "mean" and probability.law_name(self.mean.args[1]) == "sample", "no sample")
        law, count = self.mean.args[1].args

        def redrawn(sample: Term) -> Term:
            return mean(
                lambda u: binders.body_at(self.mean, probability.replaced(sample, self.index, u, count)), law
            )

        return self.mean, mean(redrawn, self.mean.args[1])

    @property
    def statement(self) -> Prop:
        return eq(*self.sides)

    def conditions(self, goal: Goal) -> list[Goal]:
        count = self.sides[0].args[1].args[1]
        in_range = props.conjuncts(binders.between(self.index, ONE, count))
        return goal.in_turn([*goal.needs([self.mean, self.index]), props.is_integer(count), *in_range])
