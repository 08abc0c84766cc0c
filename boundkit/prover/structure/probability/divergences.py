"""The change of measure, and the inequalities for KL that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import new_point
from boundkit.kernel.probability.distributions import Reweigh
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, probability, props, terms
from boundkit.logic.props import ge, gt, holds, le
from boundkit.logic.terms import ONE, ZERO, Term, exp, log
from boundkit.prover.search import Prover, first
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.merging import tangent
from boundkit.prover.structure.probability import lemmas, normalising
from boundkit.prover.structure.probability.bounding import Fact, having
from boundkit.prover.structure.probability.generating import Cumulants, is_generating
from boundkit.prover.structure.probability.looking import marks, marks_of, stated
from boundkit.prover.structure.probability.maxima import at_best_rate, quadratic
from boundkit.prover.structure.search import StructureSearch, atoms, ground, sides


@dataclass(frozen=True)
class _Divergence:
    """KL(law || base), with functions written in the variable x."""

    search: StructureSearch
    law: Term
    base: Term
    x: Term

    @property
    def value(self) -> Term:
        return self.mean(log(probability.density(self.law, self.base, self.x)))

    def mean(self, body: Term, law: Term | None = None) -> Term:
        return terms.bind("mean", self.x.name, body, law or self.law)

    def variational(self, gain: Term) -> Fact:
        values = {"P": self.law, "Q": self.base, "f": binders.function([self.x.name], gain)}
        lemma = lemmas.change_of_measure()
        return props.instantiate(lemma.goal.conclusion, values), lemma.at(self.search, values)

    def bounded(self, goal: Goal, gain: Term) -> tuple[Term, Prover] | None:
        """A bound on log E exp(gain) under the base, and a prover of what that makes of the inequality."""
        if not (bound := Cumulants(self.search).bound(goal, self.mean(exp(gain), self.base))):
            return None
        finish = partial(self.search.expanded, then=partial(close, self.search))
        return bound.value, partial(having, self.search, [self.variational(gain), bound.fact], finish)

    def transport(self, goal: Goal, gain: Term) -> Iterator[Fact]:
        """The mean of a sub-Gaussian function moves by at most a multiple of the root of KL."""
        rate = new_point(goal, self.x)
        found = self.bounded(goal.assuming(gt(rate)), rate * gain)
        if found and (shares := quadratic(found[0], rate)):
            values = {"x": self.mean(gain) - shares[0], "a": self.value, "c": shares[1]}
            yield at_best_rate(self.search, values, rate, found[1])

    def facts(self, goal: Goal) -> Iterator[list[Fact]]:
        """Groups of facts, each of which may be enough."""
        x, found = self.x, atoms(*sides(goal.conclusion, *ground(goal)))
        gibbs = self.variational(ZERO)
        stated_gains = (
            binders.body_at(atom, x).args[0]
            for atom in found
            if is_generating(atom) and atom.args[1] is self.base
        )
        yield [gibbs, *map(self.variational, stated_gains)]
        means = [
            atom
            for atom in atoms(*sides(goal.conclusion))
            if atom.op == "mean" and atom.args[1] is self.law and atom is not self.value
        ]
        line = tangent(goal.inequality.term, [self.value, *means]) if goal.is_inequality and means else None
        if line and line[2] and self.value in line[0]:
            gain = terms.add(
                *(-line[0][atom] / line[0][self.value] * binders.body_at(atom, x) for atom in means)
            )
            if bounded := self.bounded(goal, gain):
                yield [(le(self.mean(gain), self.value + bounded[0]), bounded[1])]
        for body in (binders.body_at(atom, x) for atom in means):
            yield [gibbs, *self.transport(goal, body), *self.transport(goal, -body)]
        density = probability.density(self.law, self.base, x)
        if (distance := self.mean(abs(density - 1), self.base)) in found:
            likelier = holds(gt(density, 1))
            gap = props.eq(distance, 2 * (self.mean(likelier) - self.mean(likelier, self.base)))
            yield [
                gibbs,
                *self.transport(goal, likelier),
                (gap, partial(self.search.expanded, then=partial(under_the_base, self.search, depth=1))),
            ]


def _is_about_means(goal: Goal) -> bool:
    return "@dominated" in marks_of(goal) and any("mean" in marks(term) for term in sides(goal.conclusion))


def _dominations(goal: Goal) -> list[Term]:
    return list(dict.fromkeys(stated(goal, "@dominated", *sides(goal.conclusion))))


def by_change_of_measure(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    found = atoms(*sides(goal.conclusion, *ground(goal))) if _is_about_means(goal) else []
    finish = partial(search.expanded, then=partial(_closed, search))
    for fact in _dominations(goal) if found else ():
        divergence = _Divergence(search, fact.args[0], fact.args[1], new_point(goal))
        is_new = (
            divergence.value in atoms(*sides(goal.conclusion)) or ge(divergence.value) not in goal.hypotheses
        )
        if divergence.value not in found or not is_new:
            continue
        if proof := first(having(search, facts, finish, goal) for facts in divergence.facts(goal)):
            return proof
    return None


def _closed(search: StructureSearch, goal: Goal) -> Proof | None:
    return normalising.in_normal_form(search, partial(close, search), goal) or close(search, goal)


def under_the_base(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Writes all means under one law that dominates the others, and compares them point by point."""
    if not _is_about_means(goal):
        return None
    x, means = (
        new_point(goal),
        [atom for atom in atoms(*sides(goal.conclusion, *ground(goal))) if atom.op == "mean"],
    )
    for base in dict.fromkeys(fact.args[1] for fact in _dominations(goal)):
        above = [fact.args[0] for fact in _dominations(goal) if fact.args[1] is base]
        bodies = [
            (law, body)
            for law in above
            for body in (ONE, *(binders.body_at(mean, x) for mean in means if mean.args[1] is law))
        ]
        laws = [
            search.named(Reweigh(binders.function([x.name], body), law, base), "by a change of measure")
            for law, body in bodies
        ]
        pairs = [law.sides for law in laws if law.sides[0] is not ONE]
        finish = partial(search.expanded, then=partial(normalising.merged, search, depth))
        if proof := search.using(laws, goal, partial(search.replacing, pairs, finish)):
            return proof
    return None
