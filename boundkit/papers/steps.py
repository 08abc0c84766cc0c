"""From one task to its verdict."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from boundkit.api.checking import NUMBERS, judge, judge_using, with_conditions
from boundkit.errors import BoundkitError
from boundkit.messages import joined
from boundkit.papers.facts import Facts
from boundkit.papers.tasks import Citation, Task
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node
from boundkit.verdict import Status, Verdict

_MAX_OBSTACLES = 3
_FIRST_LOOK = 0.5  # Seconds for a counterexample to a step that will need lemmas. Most are found in far less.


class Outcome(StrEnum):
    AS_STATED = "as stated"
    NOT_AS_STATED = "not as stated"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Step:
    """One link of a derivation. `rests_on` holds the citations and searched claims that it takes on trust.

    `theorems` are those of the library that it rests on, and `assumed` the formulas that it took on trust.
    """

    task: Task
    verdict: Verdict
    outcome: Outcome
    rests_on: tuple[Task | Citation, ...] = ()
    theorems: tuple[str, ...] = ()
    assumed: tuple[Node, ...] = ()

    @property
    def path(self) -> str:
        return self.task.place.path

    @property
    def line(self) -> int:
        return self.task.place.line

    @property
    def name(self) -> str | None:
        return self.task.name

    @property
    def ok(self) -> bool:
        return self.outcome is Outcome.AS_STATED

    def __repr__(self) -> str:
        return f"<Step {self.task.place}: {self.verdict.status}, {self.outcome}: {self.verdict.claim}>"

    def to_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "line": self.line,
            "statement": self.task.keyword,
            "name": self.name,
            "ok": self.ok,
            "outcome": self.outcome,
            "verdict": self.verdict.to_json(),
            "rests_on": [str(step.place) for step in self.rests_on],
            "theorems": list(self.theorems),
        }


def _outcome(task: Task, verdict: Verdict) -> Outcome:
    wanted = {Status.REFUTED} if task.keyword == "refute" else {Status.PROVED, Status.SURVIVED}
    if verdict.status is Status.UNKNOWN:
        return Outcome.UNKNOWN
    return Outcome.AS_STATED if verdict.status in wanted else Outcome.NOT_AS_STATED


def _abbreviations(node: Node, binders: tuple[Node, ...] = ()) -> Iterator[tuple[Node, Node]]:
    """What `let` has defined, each with the claim that it has a value. A catalogue name has a dot."""
    for arg in node.args:
        yield from _abbreviations(arg, (*binders, node) if node.letters else binders)
    if node.kind != "defined" or "." in node.text:
        return
    claim = tree.relation(node, "=", node)
    for binder in reversed(binders):
        if set(binder.letters).isdisjoint(claim.names()):
            continue
        if not binder.domain or any(clause.kind in ("draw", "at") for clause in binder.domain):
            return  # Its range is wherever it has a value.
        claim = tree.bind("forall", claim, binder.letters, *binder.domain)
    yield node, claim


@dataclass(frozen=True)
class Checker:
    """`earlier` gives the step of a task that comes before, waiting for it if need be."""

    timeout: float
    earlier: Callable[[Task], Step]

    def step(self, task: Task) -> Step:
        for undefined in self._undefined_definitions(task):
            return Step(task, undefined, _outcome(task, undefined))
        facts = Facts(task, self.earlier, self.timeout)
        step = self._best(task, facts)
        verdict = step.verdict
        if (facts.obstacles or facts.is_doubtful) and verdict.status is not Status.PROVED:
            # A point that breaks what the claim was meant to rest on is no counterexample.
            verdict = (
                Verdict(Status.UNKNOWN, verdict.claim, "")
                if facts.is_doubtful and verdict.status is not Status.UNKNOWN
                else verdict
            )
            reasons = filter(None, [*facts.obstacles[:_MAX_OBSTACLES], verdict.message])
            verdict = replace(verdict, message=joined(reasons, " "))
        outcome = Outcome.UNKNOWN if verdict.status is not step.verdict.status else step.outcome
        verdict = with_conditions(verdict, task.conditions)
        return Step(task, verdict, outcome, tuple(facts.trusted), tuple(facts.theorems), tuple(facts.assumed))

    def _best(self, task: Task, facts: Facts) -> Step:
        """With the facts as they stand, and then with them at other values."""
        given = [*task.hypotheses, *facts.stated]
        may_apply = task.keyword != "refute" and task.subject == NUMBERS and bool(task.facts)
        is_read = all(part.kind != "remarked" for part in task.claim.walk())
        if not (may_apply and is_read and (facts.lemmas or task.induction)):
            return self._judged(task, given)
        needs_lemmas = facts.needs_lemmas or task.induction is not None
        first = replace(self, timeout=min(self.timeout, _FIRST_LOOK)) if needs_lemmas else self
        plain = first._judged(task, given)
        if plain.ok or (plain.verdict.status is not Status.UNKNOWN and not facts.is_doubtful):
            return plain
        applied = judge_using(task.claim, given, self.timeout, facts.lemmas, task.induction)
        if applied.status is Status.PROVED:
            return Step(task, applied, Outcome.AS_STATED)
        if first.timeout < self.timeout and plain.verdict.status is Status.UNKNOWN:
            plain = self._judged(task, given)
        is_open = plain.verdict.status is Status.UNKNOWN or facts.is_doubtful
        return replace(plain, verdict=applied) if is_open and (needs_lemmas or facts.is_doubtful) else plain

    def _undefined_definitions(self, task: Task) -> Iterator[Verdict]:
        """A hypothesis takes its own terms to be defined, but not a definition that it names."""
        named = [pair for hypothesis in task.hypotheses for pair in _abbreviations(hypothesis)]
        for used, fact in ((step, fact) for step in task.uses for fact in step.facts):
            shown = list(_abbreviations(fact)) if isinstance(used, Task) else []
            named += [pair for pair in _abbreviations(task.definitions.bind(fact)) if pair not in shown]
        for definition, has_value in dict.fromkeys(named):
            others = [h for h in task.hypotheses if definition not in h.walk()]
            verdict = judge(has_value, others, task.subject, self.timeout)
            if verdict.status in (Status.UNDEFINED, Status.UNKNOWN):
                message = f"The definition of {definition.text} must have a value. {verdict.message}"
                yield replace(verdict, claim=to_text(task.claim), message=message)

    def _judged(self, task: Task, given: list[Node]) -> Step:
        try:
            verdict = judge(task.claim, [*given, *task.point], task.subject, self.timeout, task.regime)
            if task.keyword == "refute":
                verdict = replace(verdict, refuted=None)  # A known fault needs no search for a repair.
            if not task.point or verdict.status is not Status.PROVED:
                return Step(task, verdict, _outcome(task, verdict))
            reason = "The claim holds at the named point."
        except BoundkitError:
            if not task.point:
                raise
            reason = "The named point does not meet the hypotheses."
        anywhere = judge(task.claim, given, task.subject, self.timeout, task.regime)
        if anywhere.status is not Status.PROVED:
            elsewhere = f" Elsewhere: {anywhere.message}" if anywhere.status is Status.REFUTED else ""
            anywhere = Verdict(Status.UNKNOWN, anywhere.claim, reason + elsewhere)
        return Step(task, anywhere, Outcome.NOT_AS_STATED)
