"""Upper bounds on log E exp(Y): split Y into independent parts, or peel off increments, and bound each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Instantiate
from boundkit.logic import binders, matching, props, terms
from boundkit.logic.normal import Normaliser
from boundkit.logic.polynomials import apart, multiplied_out
from boundkit.logic.probability import law_name, space_of
from boundkit.logic.props import Rel, eq, ge, gt
from boundkit.logic.ring import collected
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import ONE, ZERO, Term, log
from boundkit.prover.search import DIRECT
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.probability import conditioning, distributions, lemmas, normalising
from boundkit.prover.structure.probability.bounding import (
    Bound,
    Bounder,
    Fact,
    arithmetic,
    from_facts,
    having,
    without_means,
)
from boundkit.prover.structure.probability.intervals import interval
from boundkit.prover.structure.probability.looking import entered, marks, opened, outcome_of
from boundkit.prover.structure.probability.martingales import by_peeling
from boundkit.prover.structure.probability.rewriting import Rewriter, averages
from boundkit.prover.structure.search import StructureSearch, ground, universals, with_atoms

# How a bounded variable is treated: by Hoeffding's lemma, as a rare event, or exactly if its law is named.
Style = Literal["gaussian", "poisson", "exact"]
_SPLITTING = (conditioning.pull_out, conditioning.forget, *normalising.SPLITTING, distributions.transfer)
_RATE = terms.var("rate#")


def is_generating(term: Term) -> bool:
    return term.op in binders.PROBABILITIES and term.args[0].op == "exp"


def _logged(goal: Goal, term: Term) -> Term:
    return multiplied_out(Normaliser(goal.shows).rewrite(log(term)))


@dataclass(frozen=True)
class Cumulants:
    search: StructureSearch
    style: Style = "gaussian"

    def bound(self, goal: Goal, generating: Term) -> Bound | None:
        """For the logarithm of a mean of an exponential. The value is in normal form."""
        if not (bound := self._of_whole(goal, generating) or self._by_range(goal, generating)):
            return None
        usual = Rewriter.of(self.search, normalising.USUAL)
        value = multiplied_out(usual.normal(goal, bound.value))
        facts = [bound.fact, (eq(bound.value, value), usual.equal)]
        return Bound(bound.term, value, from_facts(self.search, facts))

    def _of_whole(self, goal: Goal, generating: Term) -> Bound | None:
        search, splitter = self.search, Rewriter.of(self.search, _SPLITTING)
        product = splitter.normal(goal, generating)
        bounder = Bounder(
            search, lambda part: part.op == "log" and is_generating(part.args[0]), self._of_part
        )
        if not (parts := bounder.combination(goal, _logged(goal, product))):
            return None
        is_product = (eq(generating, product), splitter.equal)
        in_logs = partial(
            having,
            search,
            [is_product],
            partial(search.replacing, [(generating, product)], partial(close, search)),
        )
        facts: list[Fact] = [(eq(log(generating), parts.term), in_logs), parts.fact]
        return Bound(log(generating), parts.value, from_facts(search, facts))

    def _of_part(self, goal: Goal, logarithm: Term) -> Bound | None:
        generating = logarithm.args[0]
        ways = (
            self._by_hypothesis,
            self._by_law,
            self._by_range,
            partial(by_peeling, self.search, self.bound),
        )
        return next(filter(None, (way(goal, generating) for way in ways)), None)

    def _by_hypothesis(self, goal: Goal, generating: Term) -> Bound | None:
        search, splitter = self.search, Rewriter.of(self.search, _SPLITTING)
        for fact, laws in _hypotheses(goal, generating):
            normal = splitter.normal(goal, fact.term)
            for slack in (normal, -normal) if fact.op == "=" else (normal,):
                if (
                    not (found := _solved(search, goal, slack, generating))
                    or search.usable(laws, goal) != laws
                ):
                    continue
                is_stated = (fact, partial(search.using, laws, then=search.at(DIRECT)))
                in_normal_form = from_facts(search, [is_stated, (eq(fact.term, normal), splitter.equal)])
                return Bound(
                    found.term,
                    found.value,
                    partial(having, search, [(ge(slack), in_normal_form)], found.prove),
                )
        return None

    def _by_law(self, goal: Goal, generating: Term) -> Bound | None:
        name, search = law_name(space_of(generating)), self.search
        is_exact = name in ("normal", "poisson", "exponential", "binomial") or (
            name and self.style == "exact"
        )
        usual = Rewriter.of(search, normalising.USUAL)
        if generating.op != "mean" or not is_exact or averages(value := usual.normal(goal, generating)):
            return None
        if name != "binomial" or self.style == "exact":
            return Bound(log(generating), _logged(goal, value), usual.equal)
        (count, chance), (x, body) = space_of(generating).args, opened(goal, generating)
        coin, values = (
            lemmas.COIN if self.style == "gaussian" else lemmas.RARE_COIN,
            {"p": chance, "s": collected(body.args[0] / x)},
        )
        stated = props.instantiate(coin.goal.conclusion, values)
        assert isinstance(stated, Rel)
        exact = log(1 - chance + chance * terms.exp(values["s"]))
        facts = [(eq(log(generating), count * exact), usual.equal), (stated, coin.at(search, values))]
        return Bound(log(generating), count * (stated.term + exact), from_facts(search, facts))

    def _by_range(self, goal: Goal, generating: Term) -> Bound | None:
        if not is_generating(generating):
            return None
        x, body, inside = entered(goal, generating)
        shares = apart(body.args[0], x.name)
        scale = shares[terms.in_order(shares)[-1]]
        if any((share / scale).op != "num" for share in shares.values()):
            scale = terms.mul(*set.intersection(*(set(terms.factors(share)) for share in shares.values())))
        value = terms.add(*(multiplied_out(share / scale) * part for part, share in shares.items()))
        if not (ends := interval(inside, value, x)):
            return None
        lemma = lemmas.bounded_variable(generating.op == "conditional", self.style != "gaussian")
        values = {"u": binders.function([x.name], value), "a": ends[0], "b": ends[1], "c": scale}
        values |= lemmas.range_values(generating)
        stated = props.instantiate(lemma.goal.conclusion, values)
        conditions = (props.instantiate(prop, values) for prop in lemma.goal.hypotheses)
        if not isinstance(stated, Rel) or not all(
            without_means(self.search, goal.asking(prop)) for prop in conditions
        ):
            return None
        own = log(binders.with_body(generating, x, terms.exp(scale * value)))
        finish = partial(self.search.expanded, then=partial(close, self.search))
        return Bound(log(generating), stated.term + own, lemma.at(self.search, values, finish))


def _solved(search: StructureSearch, goal: Goal, slack: Term, generating: Term) -> Bound | None:
    """The bound that follows from slack >= 0, which is linear in the mean or in its logarithm."""
    t = terms.var("t#")
    in_logs = linear_form(multiplied_out(terms.replace(slack, {log(generating): t})), t.name)
    if in_logs and goal.shows(gt(-in_logs[0])):
        return Bound(
            log(generating),
            -in_logs[1] / in_logs[0],
            partial(arithmetic, search, [ge(slack), gt(-in_logs[0])]),
        )
    line = linear_form(multiplied_out(with_atoms(slack, {generating: t})), t.name)
    if not line or not goal.shows(gt(-line[0])) or not goal.shows(gt(line[1])):
        return None
    lemma = lemmas.QUOTIENT.at(search, {"x": generating, "a": line[1], "b": -line[0], "c": ONE})
    linear = (ge(line[1] + line[0] * generating), partial(arithmetic, search, [ge(slack)]))
    return Bound(log(generating), log(line[1]) - log(-line[0]), partial(having, search, [linear], lemma))


def _hypotheses(goal: Goal, generating: Term) -> Iterator[tuple[Rel, list[Instantiate]]]:
    """Statements that may bound the mean. One that holds at every rate is taken at the rate that fits."""

    def is_wanted(term: Term) -> bool:
        return {generating.op, "exp"} <= marks(term)

    x, body = opened(goal, generating)
    for fact in ground(goal):
        if isinstance(fact, Rel) and fact.op in (">", ">=", "=") and is_wanted(fact.term):
            yield fact, []
    for universal in filter(is_wanted, universals(goal)):
        for values in _points(goal, universal, generating):
            found = (
                part for part in binders.all_parts(props.holds(Instantiate(universal, values).statement))
            )
            exponents = (
                binders.body_at(part, x).args[0]
                for part in found
                if is_generating(part) and matching.is_closed(part)
            )
            rates = (rate for exponent in exponents for rate in _fitting(exponent, body.args[0], x))
            for rate in dict.fromkeys(rates) if _RATE in values else [ZERO]:
                law = Instantiate(universal, tuple(rate if value is _RATE else value for value in values))
                if isinstance(law.statement, Rel) and law.statement.op in (">", ">=", "="):
                    yield law.statement, [law]


def _points(goal: Goal, level: Term, generating: Term) -> Iterator[tuple[Term, ...]]:
    if level.op != "forall":
        yield ()
        return
    w = outcome_of(generating) if generating.op == "conditional" else None
    if w and binders.member(w, space_of(generating)) in props.conjuncts(binders.membership(level, w)):
        values = [w]
    elif matching.patterns(level):
        values = [
            value for value in matching.points(level, [generating]) if goal.context.admits(level, value)
        ]
    else:
        values = [_RATE]
    for value in values:
        yield from ((value, *rest) for rest in _points(goal, binders.body_at(level, value), generating))


def _fitting(general: Term, exponent: Term, x: Term) -> Iterator[Term]:
    """The rates at which one exponent has a random part in common with another."""
    own = apart(exponent, x.name)
    for part, share in apart(general, x.name).items():
        line = linear_form(share, _RATE.name) if part is not ONE and part in own else None
        if line:
            yield multiplied_out((own[part] - line[1]) / line[0])
