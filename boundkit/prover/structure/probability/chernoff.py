"""Chernoff's method for tails, and the same for the mean of a maximum."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Instantiate, Integrate, OneTerm, new_point
from boundkit.kernel.quantifiers import Attain, Generalise
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.calculus import derivative, has_derivative
from boundkit.logic.expansion import Expansion
from boundkit.logic.normal import Normaliser
from boundkit.logic.polynomials import apart, multiplied_out
from boundkit.logic.props import Prop, ge, gt, holds, le, negation
from boundkit.logic.ring import collected
from boundkit.logic.solving import roots
from boundkit.logic.terms import HALF, ONE, ZERO, Term, exp, log
from boundkit.prover.search import DIRECT, Prover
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
from boundkit.prover.structure.probability.generating import Cumulants, Style, is_generating
from boundkit.prover.structure.probability.looking import marks, opened, summed_over
from boundkit.prover.structure.probability.normalising import USUAL
from boundkit.prover.structure.probability.rewriting import Rewriter
from boundkit.prover.structure.search import StructureSearch, atoms, sides, with_atoms

_STYLES: tuple[Style, ...] = ("gaussian", "poisson", "exact")


def is_chance(term: Term) -> bool:
    return term.op in binders.PROBABILITIES and term.args[0].op in terms.TRUTHS


def _cover(event: Term, w: Term) -> Term | None:
    """A sum of simpler indicators that is at least this one."""
    i = terms.unique_variable()
    if event.op == "or":
        return terms.add(*event.args)
    if failed := binders.denied(props.statement(event)):
        return summed_over(failed, i, holds(negation(props.statement(binders.body_at(failed, i)))))
    for summand in terms.summands(event.args[0]) if event.op in (">", ">=") else ():
        for part in terms.factors(summand):
            if w.name not in part.variables or terms.leads_negative(summand):
                continue
            level = (summand - event.args[0]) * part / summand
            if part.op == "pow" and part.args[1] is terms.num(2) and w.name not in level.variables:
                return terms.add(
                    *(terms.truth(event.op, way * part.args[0] - level**HALF) for way in (1, -1))
                )
            if part.op not in ("abs", "max", "sup"):
                continue

            def at(value: Term, part: Term = part) -> Term:
                return terms.truth(event.op, terms.replace(event.args[0], {part: value}))

            if part.op == "sup":
                return summed_over(part, i, at(binders.body_at(part, i)))
            return terms.add(*map(at, part.args if part.op == "max" else (part.args[0], -part.args[0])))
    return None


def _covered(search: StructureSearch, goal: Goal) -> Proof | None:
    """Proves at one outcome that a cover is at least its event."""
    if not goal.is_inequality:
        return search.prove(goal, DIRECT)
    slack = goal.inequality.term
    total = next((part for part in terms.summands(slack) if part.op in ("sum", "total")), None)
    supremum = next((atom for atom in atoms(slack) if atom.op == "sup"), None)
    if total is None:
        return by_indicators(search, [], goal) or search.prove(goal, 0)
    if supremum is None:
        return search.prove(goal, 1)
    j = new_point(goal)
    law = OneTerm(total, j)
    known = [law.statement, props.eq(supremum, binders.body_at(supremum, j))]
    finish = partial(by_indicators, search, known)
    return search.by(Attain(supremum, j.name), goal, partial(search.using, [law], then=finish))


def by_indicators(search: StructureSearch, known: list[Prop], goal: Goal) -> Proof | None:
    indicators = (atom for atom in atoms(*sides(goal.conclusion, *known)) if atom.op in terms.TRUTHS)
    return arithmetic(
        search, [*known, *(fact for atom in indicators for fact in goal.context.facts(atom))], goal
    )


@dataclass(frozen=True)
class Tails:
    """Bounds probabilities, at the best rate, or at one chosen by the gap between mean and threshold."""

    search: StructureSearch
    style: Style = "gaussian"
    choose: Callable[[Term], Term] | None = None

    @property
    def bounder(self) -> Bounder:
        return Bounder(self.search, is_chance, self._bound)

    def _bound(self, goal: Goal, chance: Term) -> Bound | None:
        w, event = opened(goal, chance)
        if (cover := _cover(event, w)) is None:
            return self._one_sided(goal, chance) if event.op in (">", ">=") else None
        search, union = self.search, binders.with_body(chance, w, cover)
        if not (parts := self.bounder.combination(goal, Expansion.given(goal.context).term(union))):
            return None
        law = search.named(Integrate(((union, ONE), (chance, -ONE))), "by the union bound")
        finish = partial(search.expanded, then=partial(close, search))
        covered = le(chance, parts.term), partial(pointwise, search, law, partial(_covered, search), finish)
        return Bound(chance, parts.value, from_facts(search, [covered, parts.fact]))

    def _at_rate(self, goal: Goal, chance: Term, rate: Term) -> Bound | None:
        """The value is exp of something."""
        search, (w, event) = self.search, opened(goal, chance)
        markov = _exponential(search, chance, w, rate * _excess(goal, event, w))
        if not (cumulant := Cumulants(search, self.style).bound(goal, markov.value)):
            return None
        value = exp(cumulant.value)
        exponentiated = lemmas.LOGS.at(search, {"x": markov.value, "a": cumulant.value})
        bounded = le(markov.value, value), partial(having, search, [cumulant.fact], exponentiated)
        return Bound(chance, value, from_facts(search, [markov.fact, bounded]))

    def _at_chosen(self, goal: Goal, chance: Term, rate: Term) -> Bound | None:
        search = self.search
        if not all(search.prove(goal.asking(claim), 0) for claim in (*goal.needs([rate]), gt(rate))):
            return None
        bound = self._at_rate(goal.assuming(gt(rate)), chance, rate)
        return bound and Bound(
            chance, bound.value, partial(having, search, [(gt(rate), search.at(0))], bound.prove)
        )

    def _one_sided(self, goal: Goal, chance: Term) -> Bound | None:
        search, rate = self.search, new_point(goal, chance)
        if self.choose:
            w, event = opened(goal, chance)
            excess = binders.with_body(chance, w, _excess(goal, event, w))
            gap = -Rewriter.of(search, USUAL).normal(goal, excess)
            return self._at_chosen(goal, chance, self.choose(gap)) if gap is not ZERO else None
        if not (bound := self._at_rate(goal.assuming(gt(rate)), chance, rate)):
            return None
        for best in _minimisers(goal, log(bound.value), rate):
            if all(search.prove(goal.asking(claim), 0) for claim in (*goal.needs([best]), ge(best))):
                value = exp(Normaliser(goal.shows)(terms.replace(log(bound.value), {rate: best})))
                return Bound(chance, value, partial(_at_best, search, bound, rate, best))
        return None


def _exponential(search: StructureSearch, chance: Term, w: Term, exponent: Term) -> Bound:
    """Markov's inequality for exp, where the exponent is not negative on the event."""
    generating = binders.with_body(chance, w, exp(exponent))
    law = search.named(Integrate(((generating, ONE), (chance, -ONE))), "by Chernoff's method")
    case = partial(search.expanded, then=partial(close, search))

    def prove(goal: Goal) -> Proof | None:
        split = rules.Cases(props.statement(opened(goal, chance)[1]))
        return pointwise(
            search, law, lambda inside: search.by(split, inside, case, case), partial(close, search), goal
        )

    return Bound(chance, generating, prove)


def _at_stated_rate(search: StructureSearch, rate: Term, goal: Goal, chance: Term) -> Bound | None:
    w, event = opened(goal, chance)
    return _exponential(search, chance, w, rate * event.args[0]) if event.op in (">", ">=") else None


def _excess(goal: Goal, event: Term, w: Term) -> Term:
    """What is not negative on the event, scaled so that an average becomes a sum."""
    shares = apart(event.args[0], w.name)
    scale = shares[terms.in_order(shares)[-1]]
    size = next((size for size in (scale, -scale) if goal.shows(gt(size))), ONE)
    return multiplied_out(event.args[0] / size)


def _minimisers(goal: Goal, exponent: Term, rate: Term) -> Iterator[Term]:
    unknowns = {atom: terms.var(f"t#{index}") for index, atom in enumerate(atoms(exponent))}
    plain = with_atoms(exponent, unknowns)
    if not any(rate.name in atom.variables for atom in unknowns) and has_derivative(plain, rate.name):
        for root in roots(derivative(plain, rate.name), rate.name):
            yield terms.replace(root, {x: atom for atom, x in unknowns.items()})


def for_every_rate(search: StructureSearch, rate: Term, claim: Prop, prove: Prover) -> Fact:
    return binders.for_all(rate.name, gt(rate), claim), lambda goal: search.by(
        Generalise(rate.name), goal, prove
    )


def _at_best(search: StructureSearch, bound: Bound, rate: Term, best: Term, goal: Goal) -> Proof | None:
    """At the rate 0, the bound is 1."""
    general = for_every_rate(search, rate, *bound.fact)
    law = search.named(Instantiate(holds(general[0]), (best,)), "at the best rate")
    instance = partial(
        having,
        search,
        [general],
        lambda goal: search.using([law], goal, partial(close, search, always=[law.statement])),
    )
    if search.prove(goal.asking(gt(best)), 0):
        return instance(goal)
    return search.by(rules.Cases(gt(best)), goal, instance, partial(close, search, depth=1))


def with_complements(search: StructureSearch, goal: Goal) -> tuple[Term, list[Fact]]:
    """Minus the slack, with 1 - Pr[not A] for each Pr[A] on the larger side."""
    excess, facts = multiplied_out(-goal.inequality.term), list[Fact]()
    for summand in terms.summands(excess):
        for chance in filter(is_chance, terms.factors(summand)):
            if terms.leads_negative(summand):
                w, event = opened(goal, chance)
                opposite = binders.with_body(chance, w, holds(negation(props.statement(event))))
                law = Integrate(((chance, ONE), (opposite, ONE)), -ONE, "=")
                facts.append((law.statement, partial(search.using, [law], then=partial(close, search))))
                excess = with_atoms(excess, {chance: 1 - opposite})
    return excess, facts


def _reaching(exponent: Term, gap: Term) -> Term:
    """The rate that is best for the normal law whose tail bound at the gap is exp(-exponent)."""
    return collected(2 * exponent / gap)


def _own_rates(exponent: Term, of_events: frozenset[str]) -> Iterator[Term]:
    """A claim may hold at every rate, and so have one of its own."""
    for name in sorted(exponent.variables - of_events):
        shares = apart(exponent, name)
        if terms.var(name) in shares and len(shares) > 1:
            yield terms.var(name)


def _ways(search: StructureSearch, excess: Term, depth: int) -> Iterator[Tails]:
    factors = [part for summand in terms.summands(excess) for part in terms.factors(summand)]
    of_events = frozenset[str]().union(
        *(part.variables for part in factors if part.op != "exp" and "mean" in marks(part))
    )
    exponents = dict.fromkeys(-part.args[0] for part in factors if part.op == "exp")
    if depth >= 1:
        # The usual way has failed once already, and so comes last.
        yield from (
            Tails(search, style, partial(_reaching, each)) for each in exponents for style in _STYLES[:2]
        )
        yield from (Tails(search, style) for style in _STYLES[1:])
    yield Tails(search)
    for rate in (rate for exponent in exponents for rate in _own_rates(exponent, of_events)):
        yield Tails(search, choose=partial(lambda rate, _: rate, rate))


def _as_stated(search: StructureSearch, goal: Goal, excess: Term) -> Iterator[Bounder]:
    """For a claim that stops at a moment generating function, at a rate of its own."""
    parts = list(binders.all_parts(excess))
    rates = frozenset[str]().union(*(part.variables for part in parts if is_generating(part)))
    for name in sorted(rates.difference(*(part.variables for part in parts if is_chance(part)))):
        if name[0] != "#" and goal.shows(ge(terms.var(name))):
            yield Bounder(search, is_chance, partial(_at_stated_rate, search, terms.var(name)))


def _briefly(search: StructureSearch, depth: int, goal: Goal) -> Proof | None:
    """A bound at the wrong rate is not enough, however long the search. Only a sum of bounds needs any."""
    has_sum = any(
        part.op in ("sum", "total") and "exp" in marks(part) for part in atoms(*sides(goal.conclusion))
    )
    with search.limited(search.budget / 2):
        return search.prove(goal, depth if has_sum else 0)
    return None


def bound_tails(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    if not any(map(is_chance, binders.all_parts(goal.inequality.term))):
        return None
    excess, facts = with_complements(search, goal)
    bounders = (tails.bounder for tails in _ways(search, excess, depth))
    for bounder in chain(_as_stated(search, goal, excess), bounders):
        bound = bounder.combination(goal, excess)
        if bound and multiplied_out(bound.value) is not multiplied_out(excess):
            enough = props.rel(goal.inequality.op, -bound.value), partial(_briefly, search, depth)
            if proof := from_facts(search, [enough, *facts, bound.fact])(goal):
                return proof
    return None


def bound_generating(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """For a claim about E exp(Y) itself, such as Hoeffding's lemma."""
    slack, styles = goal.inequality.term, _STYLES[: depth + 1]
    for generating in filter(is_generating, atoms(slack)):
        for cumulants in (Cumulants(search, style) for style in styles):
            if not _falls(goal, slack, generating) or not (bound := cumulants.bound(goal, generating)):
                break
            enough = props.rel(goal.inequality.op, with_atoms(slack, {generating: exp(bound.value)}))
            exponentiated = (
                le(generating, exp(bound.value)),
                lemmas.LOGS.at(search, {"x": generating, "a": bound.value}),
            )
            if proof := from_facts(search, [(enough, search.at(depth)), bound.fact, exponentiated])(goal):
                return proof
    return None


def _falls(goal: Goal, slack: Term, atom: Term) -> bool:
    """Whether the slack evidently falls as the atom grows."""
    line = tangent(slack, [atom])
    return line is not None and goal.shows(le(line[0][atom]))
