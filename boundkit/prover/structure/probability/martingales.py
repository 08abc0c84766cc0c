"""Azuma's method: bound E exp(Y_n) by conditioning on the past, one increment at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Integrate, Split
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.expansion import Expansion
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.props import eq, ge, is_integer, le
from boundkit.logic.terms import ONE, ZERO, Term, exp, log
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.probability import conditioning, lemmas
from boundkit.prover.structure.probability.bounding import (
    Bound,
    Fact,
    arithmetic,
    from_facts,
    having,
    pointwise,
)
from boundkit.prover.structure.probability.looking import entered, given, marks_of, newest_outcome, opened
from boundkit.prover.structure.probability.rewriting import Rewriter
from boundkit.prover.structure.search import StructureSearch, atoms, with_atoms

Cumulant = Callable[[Goal, Term], Bound | None]


def _last_apart(term: Term, n: Term) -> tuple[Term, list[Split]]:
    """The term at n + 1, with the last term of each sum up to there written by itself."""
    later = terms.replace(term, {n: n + 1})
    laws = [Split(atom, n) for atom in atoms(later) if atom.op == "sum" and atom.args[2] is n + 1]
    return with_atoms(later, {law.whole: terms.add(*law.parts) for law in laws}), laws


@dataclass(frozen=True)
class _Process:
    """The mean of exp(Y_n), in which n counts the steps."""

    search: StructureSearch
    cumulant: Cumulant
    generating: Term
    n: Term

    def _at(self, k: Term) -> Term:
        return terms.replace(self.generating, {self.n: k})

    def _increment(self, goal: Goal, k: Term) -> tuple[Term, Term]:
        """The mean of exp(Y_k + increment), and that of the increment's exponential alone."""
        w, body = opened(goal, self._at(k))
        later, _ = _last_apart(body.args[0], k)
        step = multiplied_out(later - body.args[0])
        return binders.with_body(self.generating, w, exp(later)), binders.with_body(
            self.generating, w, exp(step)
        )

    def step_bound(self, goal: Goal, k: Term) -> tuple[Term, Term] | None:
        """What to condition on at time k, and a constant that then bounds the increment's cumulant."""
        increment = self._increment(goal, k)[1]
        w, _, inside = entered(goal, increment)
        for key in dict.fromkeys(conditioning.keys_near(goal, increment)):
            bound = self.cumulant(inside, given(increment, key, w))
            if bound and w.name not in bound.value.variables:
                return key, bound.value
        return None

    def peel(self, k: Term, goal: Goal) -> Fact | None:
        """That the mean grows by at most that constant's exponential from k to k + 1."""
        if not (found := self.step_bound(goal, k)):
            return None
        search, (key, value), (whole, increment) = self.search, found, self._increment(goal, k)
        space = whole.args[1]
        rewriter = Rewriter.of(search, (conditioning.pull_out,))
        tower = conditioning.tower(rewriter, whole, key)

        def in_one_cell(inside: Goal) -> Proof | None:
            w = newest_outcome(inside, space)
            part = given(increment, key, w)
            if not (bound := self.cumulant(inside, part)):
                return None
            facts: list[Fact] = [
                (
                    le(part, exp(value)),
                    partial(having, search, [bound.fact], lemmas.LOGS.at(search, {"x": part, "a": value})),
                ),
                (eq(given(whole, key, w), binders.body_at(self._at(k), w) * part), rewriter.equal),
            ]
            return from_facts(search, facts)(inside)

        def split(inside: Goal) -> Proof | None:
            laws = _last_apart(binders.body_at(self._at(k), newest_outcome(inside, space)).args[0], k)[1]
            pairs = [(law.whole, terms.add(*law.parts)) for law in laws]
            return search.using(laws, inside, partial(search.replacing, pairs, partial(close, search)))

        finish = partial(close, search)
        same = Integrate(((self._at(k + 1), ONE), (whole, -ONE)), ZERO, "=")
        law = search.named(
            Integrate(((self._at(k), exp(value)), (tower.new, -ONE))), "by conditioning on the past"
        )
        facts: list[Fact] = [
            (eq(self._at(k + 1), whole), partial(pointwise, search, same, split, finish)),
            (eq(whole, tower.new), lambda goal: search.by(tower.rule, goal, finish, sides=tower.prove)),
            (law.statement, partial(pointwise, search, law, in_one_cell, finish)),
        ]
        values = {"x": self._at(k + 1), "a": exp(value), "b": ONE, "c": self._at(k)}
        grows = le(self._at(k + 1), exp(value) * self._at(k)), from_facts(search, facts)
        in_logs = partial(having, search, [grows], lemmas.QUOTIENT.at(search, values))
        return le(log(self._at(k + 1)), log(self._at(k)) + value), in_logs


def by_peeling(search: StructureSearch, cumulant: Cumulant, goal: Goal, generating: Term) -> Bound | None:
    if generating.op != "mean" or "conditional" not in marks_of(goal):
        return None
    w, body = opened(goal, generating)
    places = (arg for atom in atoms(body) for arg in (atom.args[2:] if atom.op == "sum" else atom.args[:1]))
    for n in dict.fromkeys(arg for arg in places if arg.op == "var" and goal.shows(is_integer(arg))):
        process, k = _Process(search, cumulant, generating, n), terms.var(goal.fresh(n.name))
        start = Expansion.given(goal.context).term(terms.replace(body, {n: ZERO}))
        if w.name in start.variables or not goal.shows(ge(n)):
            continue
        if not (found := process.step_bound(goal.assuming(binders.between(k, ZERO, n - 1)), k)):
            continue
        t = terms.unique_variable()
        value = log(start) + terms.bind("sum", t.name, terms.replace(found[1], {k: t - 1}), ONE, n)
        return Bound(log(generating), value, partial(_by_induction, process, value))
    return None


def _by_induction(process: _Process, value: Term, goal: Goal) -> Proof | None:
    search, n = process.search, process.n
    k = terms.var(goal.fresh(n.name))

    def step(inside: Goal) -> Proof | None:
        fact, laws = process.peel(k, inside), _last_apart(terms.replace(value, {n: k}), k)[1]
        if not fact:
            return None
        claims = [fact[0], props.instantiate(goal.conclusion, {n.name: k}), *(law.statement for law in laws)]
        return search.using(
            laws, inside, partial(having, search, [fact], partial(arithmetic, search, claims))
        )

    return search.by(rules.Induct(n.name, 0), goal, search.at(0), step)
