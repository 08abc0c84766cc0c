"""Proves a claim from lemmas. The kernel says what each instance, case and induction needs."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace

from boundkit.certified import balls
from boundkit.certified.point import QUICK_BITS
from boundkit.elaborate.context import is_arbitrary_in
from boundkit.elaborate.display import show
from boundkit.elaborate.lemmas import Induction, Lemma
from boundkit.elaborate.problem import Problem
from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.theorem import certify, obligations
from boundkit.logic import binders, props, terms
from boundkit.logic.props import TRUE, Prop, all_of, conjuncts
from boundkit.messages import Message, joined
from boundkit.prover.search import OutOfTimeError, Search
from boundkit.prover.strategy import tactics_for
from boundkit.prover.structure import strategy
from boundkit.prover.structure.decide import StructuredDecision
from boundkit.prover.structure.refuting import refuter_for
from boundkit.prover.using.fitting import Values
from boundkit.prover.using.instances import General, Instance, closed
from boundkit.syntax.tree import Node
from boundkit.verdict import Status, Verdict

_MAX_TRIED, _MAX_KEPT = 6, 3  # Instances of one lemma.
_MAX_CASE_PARTS = 3
_SIDE_LEVEL = 1  # How hard a lemma's hypothesis is tried.


@dataclass(frozen=True)
class Fact:
    """It holds wherever the goal's hypotheses and the `case` do."""

    prop: Prop
    case: tuple[Prop, ...] = ()


def decide_using(
    claim: Node, given: Sequence[Node], seconds: float, lemmas: Sequence[Lemma], induction: Induction | None
) -> Verdict:
    deadline = time.monotonic() + seconds
    asides = [equation.args[1] for lemma in lemmas for equation in lemma.values]
    problem = Problem(claim, given, asides=asides)
    rules.forget()
    with balls.precision(QUICK_BITS):
        argument = Argument(problem, lemmas, deadline)
        with suppress(OutOfTimeError):
            argument.gather(induction)
        problem.hypotheses = (*problem.hypotheses, *argument.facts)
        verdict = _ProofOnly(problem, deadline).verdict()
    if verdict.status is Status.PROVED:
        return replace(verdict, message=Message(verdict.message, *argument.ways))
    return replace(verdict, message=joined([*argument.failures, verdict.message], " "))


class _ProofOnly(StructuredDecision):
    """The refuter does not know the lemmas, so its instances only show that the hypotheses can be met."""

    def __init__(self, problem: Problem, deadline: float) -> None:
        super().__init__(problem, deadline)
        setting = copy(problem)
        setting.links, setting.conditions, setting.conclusion = (), (), TRUE
        self.refuter = refuter_for(setting, deadline)

    def _work(self, max_level: int) -> None:
        with suppress(OutOfTimeError):
            any(map(self.prove, range(max_level + 1)))


class Argument:
    """Gathers `facts` that follow from a problem's hypotheses. `failures` says which lemmas gave none."""

    def __init__(self, problem: Problem, lemmas: Sequence[Lemma], deadline: float) -> None:
        self._problem, self._deadline = problem, deadline
        self._scalar = Search(tactics_for, deadline)
        self._generals: list[tuple[General, Values]] = []
        values = iter(problem.asides)
        for general in map(General, lemmas):
            named = (general.named(equation, next(values)) for equation in general.lemma.values)
            self._generals.append((general, {name: value for each in named for name, value in each.items()}))
        self._settled: dict[tuple[Goal, int], bool] = {}
        self.facts: list[Prop] = []
        self.failures: list[str] = []
        self.ways: list[str] = []

    def gather(self, induction: Induction | None) -> None:
        problem = self._problem
        *conditions, goal = obligations(problem.hypotheses, problem.conditions, problem.conclusion)
        found = [] if induction else list(self._instances(goal, Goal.of(problem.hypotheses, TRUE), {}))
        self.facts = [fact.prop for fact in found if not fact.case]
        if not induction and not any(fact.case for fact in found):
            return
        # The claim becomes a hypothesis, which says that its terms are defined.
        if not all(self._proves(each.assuming(*self.facts), strategy.MAX_LEVEL) for each in conditions):
            return
        if self._by_induction(goal, induction) if induction else self._by_cases(goal, found):
            self.facts += [*(each.conclusion for each in conditions), goal.conclusion]
            self.ways.append(
                f" It is by induction on {induction.letter}." if induction else " It is by cases."
            )

    def _proves(self, goal: Goal, max_level: int) -> bool:
        hypotheses = goal.hypotheses
        (goal,) = obligations(hypotheses, (), goal.conclusion)
        for level in range(max_level + 1):
            if (goal, level) not in self._settled:
                proof = strategy.prove(goal, level, self._scalar, self._deadline)
                self._settled[goal, level] = bool(proof and certify(hypotheses, (), goal.conclusion, [proof]))
            if self._settled[goal, level]:
                return True
        return False

    def _instances(self, goal: Goal, known: Goal, preset: Values) -> Iterator[Fact]:
        """Instances that bear on `goal`, with their hypotheses proved from those of `known`."""
        for general, named in self._generals:
            kept, lacking = list[Fact](), list[Prop]()
            values = named if general.lemma.is_fixed else {**preset, **named}
            instances = general.instances(self._problem, goal, values)
            best = -1.0
            for instance in [each for each in instances if each.is_complete][:_MAX_TRIED]:
                if len(kept) == _MAX_KEPT or instance.score < best:
                    break
                fact = self._applied(general, instance, known)
                if not isinstance(fact, Fact) or fact.case:
                    lacking.append(fact.case[0] if isinstance(fact, Fact) else fact)
                if isinstance(fact, Fact) and fact.prop != TRUE and fact not in kept:
                    kept.append(fact)
                    best = best if fact.case or instance.is_literal else instance.score
                    if not fact.case and (named or goal.conclusion in conjuncts(fact.prop)):
                        break
            certain = [fact.prop for fact in kept if not fact.case]
            known = known.assuming(*certain)
            yield from (*kept, *map(Fact, self._bridges(goal, known, certain[:1])))
            if not certain:
                self._note_failure(general.lemma.name, lacking[0] if lacking else None)

    def _bridges(self, goal: Goal, known: Goal, facts: Sequence[Prop]) -> Iterator[Prop]:
        """How a probability or a mean in a fact compares with one that the goal writes in another way."""
        wanted, offered = props.subterms_of([goal.conclusion]), props.subterms_of(facts)
        for own in (part for part in offered if part.op == "mean" and part not in wanted):
            for other in (part for part in wanted if part.op == "mean" and part not in offered):
                if (own.args[0].op in terms.TRUTHS) != (other.args[0].op in terms.TRUTHS):
                    continue
                for bridge in (props.ge(own, other), props.ge(other, own)):
                    if all(self._proves(each, 0) for each in rules.Have(bridge).premises(known)[:-1]):
                        yield bridge

    def _note_failure(self, name: str, lacking: Prop | None) -> None:
        if lacking is None:
            failure = Message(f"No values were found at which {name} fits. Name them, as in using a(t=T).")
        else:
            hypothesis = show(lacking, self._problem.symbols)
            failure = Message(f"To use {name}, its hypothesis ", hypothesis, " must be proved here.")
        if failure not in self.failures:
            self.failures.append(failure)

    def _applied(self, general: General, instance: Instance, known: Goal) -> Fact | Prop:
        """The fact that an instance gives, or else the hypothesis of it that was not proved."""
        inside = known.assuming(*(guard for _, guard in instance.ranges))
        *sides, _, _ = rules.Apply(general.goal, instance.values).premises(inside)
        case, existing = list[Prop](), list[Prop]()
        for side in sides:
            if _is_taken_to_exist(side.conclusion):
                existing.append(side.conclusion)
            elif not self._proves(side, _SIDE_LEVEL):
                if not instance.is_literal or instance.ranges or len(case) == _MAX_CASE_PARTS:
                    return case[0] if case else side.conclusion
                case.append(side.conclusion)
        conclusion = props.instantiate(general.goal.conclusion, dict(instance.values))
        return Fact(closed(instance, all_of(*existing, conclusion)), tuple(case))

    def _by_cases(self, goal: Goal, facts: Sequence[Fact]) -> bool:
        holding = [fact for fact in facts if set(fact.case) <= set(goal.hypotheses)]
        goal, waiting = (
            goal.assuming(*(fact.prop for fact in holding)),
            [f for f in facts if f not in holding],
        )
        if not waiting:
            return self._proves(goal, strategy.MAX_LEVEL)
        if self._proves(goal, 0):
            return True
        case = waiting[0].case
        *defined, within, outside = rules.Cases(all_of(*case)).premises(goal)
        return (
            all(self._proves(each, _SIDE_LEVEL) for each in defined)
            and self._by_cases(
                within, [fact for fact in waiting if set(fact.case) <= set(case)] or waiting[1:]
            )
            and self._by_cases(outside, [fact for fact in waiting if fact.case != case])
        ) or self._by_cases(goal, [fact for fact in waiting if fact.case != case])

    def _by_induction(self, goal: Goal, induction: Induction) -> bool:
        n, k = induction.letter, terms.var(goal.fresh(induction.letter))
        if n not in goal.variables:
            return False
        *conditions, base, step = rules.Induct(n, induction.first).premises(goal)
        if not all(self._proves(each, strategy.MAX_LEVEL) for each in conditions):
            self.failures.append(f"The induction needs {n} to be an integer of at least {induction.first}.")
            return False
        for name, part, value in (("first case", base, terms.num(induction.first)), ("step", step, k)):
            self.failures = []
            facts = [] if self._proves(part, 0) else list(self._instances(part, part, {f"?{n}": value}))
            if not self._by_cases(part, facts):
                self.failures.insert(0, f"The {name} of the induction was not proved.")
                return False
        return True


def _is_taken_to_exist(prop: Prop) -> bool:
    """Whether it says that a supremum, a series or an integral of an arbitrary function is finite."""
    while universal := binders.universal(prop):
        prop = props.statement(binders.body_at(universal, terms.unique_variable()))
    if not isinstance(prop, props.Rel) or (prop.op, prop.term.op) != (">", "finite"):
        return False
    x = terms.unique_variable()
    return is_arbitrary_in(x, binders.body_at(prop.term.args[0], x))
