"""The mean of a maximum, by the soft maximum: maximal inequalities and Massart's lemma."""

from collections.abc import Callable, Iterator
from functools import partial

from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Integrate, LeastBound, OneTerm, new_point
from boundkit.kernel.quantifiers import Use
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.expansion import Expansion
from boundkit.logic.normal import Normaliser
from boundkit.logic.polynomials import apart
from boundkit.logic.props import gt, le
from boundkit.logic.ring import collected
from boundkit.logic.terms import HALF, ONE, ZERO, Term, exp, log
from boundkit.prover.search import Prover
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.merging import tangent
from boundkit.prover.structure.probability import lemmas
from boundkit.prover.structure.probability.bounding import (
    Bound,
    Bounder,
    Fact,
    arithmetic,
    from_facts,
    having,
    pointwise,
)
from boundkit.prover.structure.probability.chernoff import for_every_rate
from boundkit.prover.structure.probability.generating import Cumulants, is_generating
from boundkit.prover.structure.probability.looking import opened, summed_over
from boundkit.prover.structure.search import StructureSearch, atoms, with_atoms


def _signed(value: Term) -> list[Term]:
    return [value.args[0], -value.args[0]] if value.op == "abs" else [value]


def quadratic(exponent: Term, rate: Term) -> tuple[Term, Term] | None:
    """The coefficients of rate and of rate^2, if that is all."""
    shares = apart(exponent, rate.name)
    return (shares.get(rate, ZERO), shares.get(rate**2, ZERO)) if shares.keys() <= {rate, rate**2} else None


class _Maximum:
    """E max of some members, each of which has log E exp(rate*member) <= rate*centre + rate^2*spread."""

    def __init__(self, search: StructureSearch, goal: Goal, average: Term) -> None:
        self.search, self.average, self.rate = search, average, new_point(goal, average)
        self.goal = goal.assuming(gt(self.rate))

    def _members(self, w: Term, j: Term) -> list[Term]:
        return _signed(binders.body_at(binders.body_at(self.average, w), j))

    def _total(self, w: Term, body: Callable[[Term], Term]) -> Term | None:
        j = terms.unique_variable()
        return summed_over(binders.body_at(self.average, w), j, terms.add(*map(body, self._members(w, j))))

    def count(self) -> Term | None:
        total = self._total(terms.unique_variable(), lambda _: ONE)
        return total and Expansion.given(self.goal.context).term(total)

    def parameters(self, target: Term, count: Term) -> Iterator[tuple[Term, Term]]:
        """A centre and a spread that may serve for all members."""
        w, supremum = opened(self.goal, self.average)
        j = new_point(self.goal, supremum)
        if w.name in binders.range_of(supremum).variables:
            return
        generating = binders.with_body(self.average, w, exp(self.rate * self._members(w, j)[0]))
        bound = Cumulants(self.search).bound(self.goal.assuming(binders.membership(supremum, j)), generating)
        if not bound or not (found := quadratic(bound.value, self.rate)):
            return
        centre = ZERO if j.name in found[0].variables else found[0]
        if j.name not in found[1].variables:
            yield centre, found[1]
            return
        yield centre, collected(Normaliser(self.goal.shows)((target - centre) ** 2 / (4 * log(count))))
        yield centre, binders.with_body(supremum, j, found[1])

    def at_rate(self, count: Term, level: Term, goal: Goal) -> Proof | None:
        """Shows rate * E max <= log(count) + level, where the level bounds each member's cumulant."""
        search, rate, shift = self.search, self.rate, log(count) + level
        w = new_point(goal, self.average)
        soft = self._total(w, lambda member: exp(rate * member))
        assert soft is not None
        soft_mean = binders.with_body(self.average, w, soft)

        def each_member(inside: Goal, generating: Term) -> Bound | None:
            if not (cumulant := Cumulants(search).bound(inside, generating)):
                return None
            is_below = (
                le(log(generating), level),
                from_facts(search, [(le(cumulant.value, level), search.at(0)), cumulant.fact]),
            )
            exponentiated = lemmas.LOGS.at(search, {"x": generating, "a": level})
            return Bound(generating, exp(level), partial(having, search, [is_below], exponentiated))

        expansion = Expansion.given(goal.context)
        if not (
            total := Bounder(search, is_generating, each_member).combination(goal, expansion.term(soft_mean))
        ):
            return None

        signs = [gt(rate), gt(count)]

        def below_soft(inside: Goal) -> Proof | None:
            supremum = binders.body_at(self.average, w)
            j = new_point(inside, supremum)
            one_term = OneTerm(soft, j)
            values = [{"x": rate * member, "a": level, "b": count} for member in self._members(w, j)]
            tangents = (props.instantiate(lemmas.SOFT.goal.conclusion, each) for each in values)
            finish = partial(arithmetic, search, [one_term.statement, *tangents, *signs])
            prove: Prover = partial(search.using, [one_term], then=finish)
            for each in values:
                prove = lemmas.SOFT.at(search, each, prove)
            least = LeastBound(supremum, (soft * exp(-level) / count - 1 + shift) / rate)
            return search.by(
                Use((least,)), inside, prove, partial(arithmetic, search, [least.statement, *signs])
            )

        law = Integrate(((soft_mean, exp(-level) / count), (self.average, -rate)), shift - 1)
        by_linearity = partial(search.expanded, then=partial(close, search))
        facts = [
            (le(soft_mean, count * exp(level)), partial(having, search, [total.fact], by_linearity)),
            (
                law.statement,
                partial(
                    pointwise,
                    search,
                    search.named(law, "by the soft maximum"),
                    below_soft,
                    partial(close, search),
                ),
            ),
        ]
        return from_facts(search, facts)(goal)


def at_best_rate(search: StructureSearch, values: dict[str, Term], rate: Term, prove: Prover) -> Fact:
    """That x <= 2*sqrt(a*c). `prove` shows x <= a/rate + rate*c at a positive rate."""
    claim = le(values["x"], values["a"] / rate + rate * values["c"])
    general = for_every_rate(search, rate, claim, prove)
    conclusion = props.instantiate(lemmas.BEST_RATE.goal.conclusion, values)
    return conclusion, partial(having, search, [general], lemmas.BEST_RATE.at(search, values))


def bound_maxima(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    slack = goal.inequality.term
    for average in (
        atom for atom in atoms(slack) if atom.op in binders.PROBABILITIES and atom.args[0].op == "sup"
    ):
        line, maximum = tangent(slack, [average]), _Maximum(search, goal, average)
        if not line or not line[2] or not goal.shows(gt(-line[0][average])) or not (count := maximum.count()):
            continue
        for centre, spread in maximum.parameters(-line[1] / line[0][average], count):
            rate = maximum.rate
            prove = partial(maximum.at_rate, count, rate * centre + rate**2 * spread)
            fact = at_best_rate(search, {"x": average - centre, "a": log(count), "c": spread}, rate, prove)
            value = centre + 2 * (log(count) * spread) ** HALF
            enough = props.rel(goal.inequality.op, with_atoms(slack, {average: value})), search.at(depth)
            if proof := from_facts(search, [enough, fact])(goal):
                return proof
    return None
