"""The state of a search for a structured proof, and the steps that its tactics share."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import TypeAlias, TypeVar, cast

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal, RuleError
from boundkit.kernel.laws import Integrate
from boundkit.kernel.quantifiers import Expand, Law, Use
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.props import Prop
from boundkit.logic.terms import Term
from boundkit.prover.search import DIRECT, Prover, Search, Tactic

_SCALAR_GOALS = 40
_BUDGETS = (math.inf, 500, 2500, math.inf)

SomeLaw = TypeVar("SomeLaw", bound=Law)
StructureTactic: TypeAlias = Callable[["StructureSearch", Goal, int], Proof | None]


class StructureSearch(Search):
    """A goal about plain numbers goes to `scalar`, which may stack `level` guesses however deep it stands."""

    def __init__(
        self, tactics: Sequence[StructureTactic], scalar: Search, level: int, deadline: float
    ) -> None:
        super().__init__(lambda _: cast(Sequence[Tactic], tactics), deadline)
        self.scalar, self.level = scalar, level
        self.budget = _BUDGETS[level]  # How many goals and tactics one guess may try.
        self._reasons: dict[Law, str] = {}

    def scalar_proof(self, goal: Goal, depth: int) -> Proof | None:
        """Most goals that come here are guesses, so one that resists is given up after some work."""
        for each in range(min(depth, 0), depth + 1):
            with self.scalar.limited(_SCALAR_GOALS * 3**self.level):
                if proof := self.scalar.prove(goal, each):
                    return proof
        return None

    def named(self, law: SomeLaw, reason: str) -> SomeLaw:
        """Notes what the field calls this use of a law, as in "by Jensen's inequality for log"."""
        self._reasons[law] = reason
        return law

    def using(
        self, laws: Sequence[Law], goal: Goal, then: Prover, depth: int = 0, sides: Prover | None = None
    ) -> Proof | None:
        """Proves the conditions of some laws at `depth`, and gives `then` the goal with what they state."""
        rule = Use(tuple(laws), tuple(self._reasons.get(law, "") for law in laws))
        return self.by(rule, goal, then, sides=sides or self.at(depth)) if laws else then(goal)

    def at_point(self, outer: Goal, depth: int) -> Prover:
        """For the conditions of a law: the one at a new point gets a search, and the others must be easy."""
        return lambda goal: self.prove(goal, DIRECT if goal.variables <= outer.variables else depth)

    def usable(self, laws: Iterable[SomeLaw], goal: Goal, prover: Prover | None = None) -> list[SomeLaw]:
        """The laws that state something new, and whose conditions can be proved. The proofs are kept."""
        found: dict[Prop, SomeLaw] = {}
        for law in laws:
            try:
                is_new = law.statement not in (props.TRUE, *goal.hypotheses) and law.statement not in found
                if is_new and all(self._kept(prover or self.at(0), each) for each in law.conditions(goal)):
                    found[law.statement] = law
            except RuleError:
                continue
        return list(found.values())

    def _kept(self, prover: Prover, goal: Goal) -> Proof | None:
        if goal not in self._proofs and (proof := prover(goal)):
            self._proofs[goal] = proof
        return self._proofs.get(goal)

    def expanded(self, goal: Goal, then: Prover, rule: Expand | None = None) -> Proof | None:
        rule = rule or Expand()
        (result,) = rules.premises(rule, goal)
        is_same = result.conclusion == goal.conclusion and set(result.hypotheses) <= set(goal.known)
        return then(goal) if is_same else self.by(rule, goal, then)

    def keeping(self, hypotheses: Iterable[Prop], goal: Goal, then: Prover) -> Proof | None:
        """Gives `then` the goal with only some of its hypotheses."""
        kept = Goal.of(hypotheses, goal.conclusion)
        return then(goal) if kept == goal else self.by(rules.Apply(kept), goal, then, self.at(DIRECT))

    def replacing(self, pairs: Sequence[tuple[Term, Term]], then: Prover, goal: Goal) -> Proof | None:
        """Puts each new term for its old one, which it is known to equal, and forgets that it does."""
        for index, (old, new) in enumerate(pairs):
            if old in goal.parts:
                rest = partial(
                    self._without, props.eq(old, new), partial(self.replacing, pairs[index + 1 :], then)
                )
                return self.by(rules.Replace(old, new), goal, rest)
        return then(goal)

    def _without(self, spent: Prop, then: Prover, goal: Goal) -> Proof | None:
        return self.keeping((prop for prop in goal.hypotheses if prop != spent), goal, then)


def atoms(*whole: Term) -> list[Term]:
    """The outermost parts that the scalar rules cannot look into, and sums. Indicators are looked into."""
    found: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term.is_scalar and not term.height:
            return
        if term.op in terms.STRUCTURED or term.op in terms.SERIES:
            found[term] = None
        if term.op not in (*terms.BINDERS, "apply", "at", "choice", "finite"):
            for arg in term.args:
                visit(arg)

    for term in whole:
        visit(term)
    return list(found)


def sides(*statements: Prop) -> list[Term]:
    return [relation.term for relation in props.relations(statements)]


def ground(goal: Goal) -> list[Prop]:
    """The hypotheses that are about numbers: no "for all", and nothing about sets or laws."""
    return list(filter(_is_about_numbers, goal.known))


@lru_cache(maxsize=terms.REMEMBERED)
def _is_about_numbers(prop: Prop) -> bool:
    return not any(term.op in ("forall", "finite") or term.name in _STATEMENTS for term in sides(prop))


_STATEMENTS = ("@in", "@finite", "@independent", "@has_law", "@dominated", "@gradient")


def universals(goal: Goal) -> list[Term]:
    return list(filter(None, map(binders.universal, goal.hypotheses)))


def with_atoms(term: Term, values: dict[Term, Term]) -> Term:
    """Replaces atoms where they stand outermost, and not inside one another."""
    if term in values:
        return values[term]
    if not term.args or term.op in terms.STRUCTURED or term.op in terms.SERIES:
        return term
    return terms.rebuilt(term, *(with_atoms(arg, values) for arg in term.args))


def integral_of(integral: Term, x: Term, slack: Term, sign: str = ">=") -> Iterator[Integrate]:
    """That a slack in x, integrated over the same range, is not negative or, with the sign "=", is 0."""
    merged = binders.with_body(integral, x, slack)
    if merged.op == integral.op and x.name in slack.variables:
        yield Integrate(((merged, terms.ONE),), terms.ZERO, "=" if sign == "=" else ">=")


def is_opened(goal: Goal, integrals: list[Term]) -> bool:
    """Whether the goal is at a point of the integrals' range, and they stand in it only as constants."""
    points = [terms.var(name) for name in props.variables_of(goal.conclusion) if name.startswith("x#")]
    inside = [
        x for x in points if set(props.conjuncts(binders.membership(integrals[0], x))) <= set(goal.known)
    ]
    return bool(inside) and not any(x.name in integral.variables for x in inside for integral in integrals)


def is_identity(goal: Goal, prop: Prop) -> bool:
    """Whether a hypothesis only ties an integral to its own parts."""
    return prop.op == "=" and Expand().expansion(goal).statement(prop) == props.TRUE


def is_about_vectors(integral: Term) -> bool:
    """Whether it is an inner product."""
    powers = [terms.split_exponent(factor) for factor in terms.factors(integral.args[0])]
    return all(base.op == "at" for base, _ in powers) and sum(count for _, count in powers) == 2


def is_over_coordinates(term: Term) -> bool:
    lengths = (part.args[2] for part in binders.all_parts(term) if part.op == "at")
    return term.op == "sum" and term.args[2] in lengths


def integrals_by_range(*whole: Term) -> list[list[Term]]:
    groups: dict[Term, list[Term]] = {}
    for atom in atoms(*whole):
        if atom.op in binders.INTEGRALS:
            groups.setdefault(binders.range_of(atom), []).append(atom)
    return list(groups.values())
