"""Rewriting means by the laws of probability, under sums and other binders too, until none applies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TypeAlias

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal, RuleError
from boundkit.kernel.laws import Congruence, Integrate
from boundkit.kernel.quantifiers import Law, Use
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.expansion import Expansion
from boundkit.logic.props import Prop, eq
from boundkit.logic.terms import Term
from boundkit.prover.search import DIRECT, Prover
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.probability.looking import entered, marks
from boundkit.prover.structure.search import StructureSearch, ground, sides

_MAX_ROUNDS = 10
_ENTERED = (*binders.INTEGRALS, "product", "sup", "tuple")


@dataclass(frozen=True)
class Rewrite:
    """`rule` puts old = new among the hypotheses, and `prove` proves its other premises."""

    old: Term
    new: Term
    rule: Use | rules.Have
    prove: Prover


Step: TypeAlias = Callable[["Rewriter", Goal, Term], Rewrite | None]


def averages(*whole: Term) -> list[Term]:
    """The outermost binders that are means, or hold one."""
    parts = (part for part in terms.subterms(whole) if part.op in _ENTERED)
    return [part for part in parts if not marks(part).isdisjoint(binders.PROBABILITIES)]


class Rewriter:
    """Each step is offered each mean, and the first that has a use for it rewrites it."""

    def __init__(self, search: StructureSearch, steps: Sequence[Step]) -> None:
        self.search, self._steps = search, steps
        self._pending: list[Term] = []
        self._sought: set[tuple[tuple[Prop, ...], Term]] = set()
        self._found: dict[tuple[tuple[Prop, ...], Term], Rewrite | None] = {}

    @staticmethod
    @lru_cache(maxsize=32)
    def of(search: StructureSearch, steps: tuple[Step, ...]) -> "Rewriter":
        """The one that remembers what these steps have found in this search."""
        return Rewriter(search, steps)

    def holds(self, goal: Goal) -> bool:
        """Whether a side condition is proved with next to no search."""
        if goal.conclusion == props.FALSE:
            return self.search.by(rules.Evident(), goal) is not None
        is_plain = not any(term.op in ("forall", "finite") for term in sides(goal.conclusion))
        return self.search.prove(goal, DIRECT if is_plain else 0) is not None

    def allows(self, goal: Goal, law: Law) -> bool:
        try:
            return all(map(self.holds, law.conditions(goal)))
        except RuleError:
            return False

    def by_laws(self, goal: Goal, old: Term, new: Term, reason: str, *laws: Law) -> Rewrite | None:
        """If the laws' conditions hold. They need state the equation only up to linearity."""
        if not all(self.allows(goal, law) for law in laws):
            return None
        if len(laws) == 1 and eq(old, new) in props.conjuncts(laws[0].statement):
            return Rewrite(old, new, Use(laws, (reason,)), self.search.at(0))
        named = [self.search.named(law, reason) for law in laws]
        finish = partial(self.search.expanded, then=partial(close, self.search))
        return self.shown(old, new, lambda goal: self.search.using(named, goal, finish))

    def shown(self, old: Term, new: Term, prove: Prover) -> Rewrite:
        return Rewrite(old, new, rules.Have(eq(old, new)), partial(self._equation, prove))

    def _equation(self, prove: Prover, goal: Goal) -> Proof | None:
        """The other premises say that terms are defined."""
        return (
            prove(goal)
            if goal.conclusion.op == "=" or goal.conclusion == props.TRUE
            else self.search.prove(goal, 0)
        )

    def step(self, goal: Goal, binder: Term) -> Rewrite | None:
        key = goal.known, binder
        if key in self._sought:
            return None
        if key not in self._found:
            self.search.keep_time()
            self._sought.add(key)
            try:
                steps = self._steps if binder.op in binders.PROBABILITIES else ()
                own = next(filter(None, (step(self, goal, binder) for step in steps)), None)
                self._found[key] = own or self._inside(goal, binder)
            finally:
                self._sought.remove(key)
        return self._found[key]

    def _inside(self, goal: Goal, binder: Term) -> Rewrite | None:
        if marks(binder.args[0]).isdisjoint(binders.PROBABILITIES):
            return None
        x, body, inside = entered(goal, binder)
        if not any(self.step(inside, part) for part in averages(body)):
            return None
        return self.with_body(binder, x, self.normal(inside, body), self.equal)

    def with_body(self, binder: Term, x: Term, body: Term, prove: Prover) -> Rewrite:
        """`prove` shows that the new body is the old one at each point."""
        new = binders.with_body(binder, x, body)
        law: Law = Congruence(binder, new)
        if x.name not in body.variables and binder.op in binders.INTEGRALS and (mass := binders.mass(binder)):
            new, law = body * mass, Integrate(((binder, terms.ONE),), -body, "=")
        return Rewrite(binder, new, Use((law,)), partial(self._equation, prove))

    def normal(self, goal: Goal, term: Term) -> Term:
        """What the steps and linearity make of a term."""
        expansion = Expansion.given(goal.context)
        for _ in range(_MAX_ROUNDS):
            term = expansion.term(term)
            found = list(filter(None, (self.step(goal, part) for part in averages(term))))
            if not found:
                break
            term = terms.replace(term, {rewrite.old: rewrite.new for rewrite in found})
        return term

    def _rewrites(self, goal: Goal, everywhere: bool) -> list[Rewrite]:
        parts = averages(*sides(goal.conclusion, *(ground(goal) if everywhere else ())))
        found = filter(None, (self.step(goal, part) for part in parts if part not in self._pending))
        return sorted(found, key=lambda rewrite: -rewrite.old.size)

    def changes(self, goal: Goal) -> bool:
        return bool(self._rewrites(goal, True))

    def rewritten(
        self, then: Prover, goal: Goal, everywhere: bool = True, rounds: int = _MAX_ROUNDS
    ) -> Proof | None:
        """Gives `then` the goal with its conclusion in normal form, and if `everywhere` its facts too."""
        found = self._rewrites(goal, everywhere) if rounds else []
        if not found:
            return then(goal)
        # A hypothesis such as E X = 0 is spent when it is put in, and the other rewrites may yet bring E X.
        found = [each for each in found if eq(each.old, each.new) not in goal.hypotheses] or found
        again = partial(self.rewritten, then, everywhere=everywhere, rounds=rounds - 1)
        pairs = [(rewrite.old, rewrite.new) for rewrite in found]
        return self._stating(
            found, partial(self.search.replacing, pairs, partial(self.search.expanded, then=again)), goal
        )

    def _stating(self, found: Sequence[Rewrite], then: Prover, goal: Goal) -> Proof | None:
        if not found:
            return then(goal)
        rest = partial(self._stating, found[1:], then)
        return self.search.by(found[0].rule, goal, rest, sides=partial(self._premise, found[0]))

    def _premise(self, rewrite: Rewrite, goal: Goal) -> Proof | None:
        """A side condition of a rewrite must not wait for that rewrite."""
        if goal.conclusion.op == "=":
            return rewrite.prove(goal)
        self._pending.append(rewrite.old)
        try:
            return rewrite.prove(goal)
        finally:
            self._pending.pop()

    def equal(self, goal: Goal) -> Proof | None:
        """For an equation whose sides have one normal form."""
        return self.search.expanded(
            goal, partial(self.rewritten, partial(close, self.search), everywhere=False)
        )
