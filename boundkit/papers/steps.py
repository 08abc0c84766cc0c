"""From one task to its verdict."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from boundkit.api.checking import NUMBERS, judge, with_conditions
from boundkit.errors import BoundkitError
from boundkit.papers.derivation import Citation, Task
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node
from boundkit.verdict import Status, Verdict


class Outcome(StrEnum):
    AS_STATED = "as stated"
    NOT_AS_STATED = "not as stated"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Step:
    """One link of a derivation. `rests_on` holds the citations and searched claims that it takes on trust."""

    task: Task
    verdict: Verdict
    outcome: Outcome
    rests_on: tuple[Task | Citation, ...] = ()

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
        }


def _outcome(task: Task, verdict: Verdict) -> Outcome:
    wanted = {Status.REFUTED} if task.keyword == "refute" else {Status.PROVED, Status.SURVIVED}
    if verdict.status is Status.UNKNOWN:
        return Outcome.UNKNOWN
    return Outcome.AS_STATED if verdict.status in wanted else Outcome.NOT_AS_STATED


def bearing_on(facts: Sequence[Node], hypotheses: Sequence[Node]) -> list[Node]:
    """The hypotheses that share a variable with the facts, directly or through each other."""
    names = {name for fact in facts for name in fact.names()}
    for _ in hypotheses:
        names |= {name for h in hypotheses if names.intersection(h.names()) for name in h.names()}
    return [hypothesis for hypothesis in hypotheses if names.intersection(hypothesis.names())]


def _abbreviations(node: Node) -> list[Node]:
    """The definitions that `let` made; a catalogue name has a dot."""
    return [part for part in node.walk() if part.kind == "defined" and "." not in part.text]


@dataclass(frozen=True)
class Checker:
    """`earlier` gives the step of a task that comes before, waiting for it if need be."""

    timeout: float
    earlier: Callable[[Task], Step]

    def step(self, task: Task) -> Step:
        for undefined in self._undefined_definitions(task):
            return Step(task, undefined, _outcome(task, undefined))
        facts: list[Node] = []
        trusted: dict[Task | Citation, None] = {}
        obstacles = []
        for used in task.uses:
            basis = self._basis(used)
            trusted.update(dict.fromkeys(basis))
            if task.subject == NUMBERS:
                if obstacle := self._obstacle(used, task):
                    obstacles.append(f"The step at line {used.place.line} was not used: {obstacle}.")
                else:
                    facts += map(task.definitions.bind, used.facts)
        step = self._judged(task, [*task.hypotheses, *facts])
        if obstacles and step.verdict.status is not Status.PROVED:
            # A point that breaks what the claim was meant to rest on is no counterexample.
            is_doubtful = bool(trusted)
            verdict = Verdict(Status.UNKNOWN, step.verdict.claim, "") if is_doubtful else step.verdict
            verdict = replace(verdict, message=" ".join([*obstacles, verdict.message]).strip())
            step = Step(task, verdict, Outcome.UNKNOWN if is_doubtful else step.outcome)
        return replace(step, verdict=with_conditions(step.verdict, task.conditions), rests_on=tuple(trusted))

    def _basis(self, used: Task | Citation) -> tuple[Task | Citation, ...]:
        if isinstance(used, Citation) or used.subject != NUMBERS:
            return (used,)
        return self.earlier(used).rests_on

    def _obstacle(self, used: Task | Citation, task: Task) -> str | None:
        if isinstance(used, Task) and not self.earlier(used).ok:
            return f"it is {self.earlier(used).verdict.status}"
        # What a step rests on can tie its claim to further hypotheses.
        facts = [fact for step in (used, *self._basis(used)) for fact in step.facts]
        # Nothing shows which of its hypotheses a citation needs.
        cited = [h for step in self._basis(used) if isinstance(step, Citation) for h in step.hypotheses]
        bearing = bearing_on([*facts, *cited], used.hypotheses)
        for hypothesis in (task.definitions.bind(h) for h in used.hypotheses if h in (*bearing, *cited)):
            if hypothesis not in task.hypotheses and not judge(
                hypothesis, task.hypotheses, NUMBERS, self.timeout
            ):
                return f"its hypothesis {to_text(hypothesis)} is not proved here"
        return None

    def _undefined_definitions(self, task: Task) -> Iterator[Verdict]:
        """A hypothesis takes its own terms to be defined, but not a definition that it names."""
        named = [part for hypothesis in task.hypotheses for part in _abbreviations(hypothesis)]
        for used, fact in ((step, fact) for step in task.uses for fact in step.facts):
            shown = _abbreviations(fact) if isinstance(used, Task) else []
            named += [part for part in _abbreviations(task.definitions.bind(fact)) if part not in shown]
        for definition in dict.fromkeys(named):
            others = [h for h in task.hypotheses if definition not in _abbreviations(h)]
            verdict = judge(tree.relation(definition, "=", definition), others, task.subject, self.timeout)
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
