"""Claims about measured quantities: searched over a family of models, or computed on one."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from flint import arb, fmpq
from hypothesis.strategies import SearchStrategy

from boundkit.certified.point import Point
from boundkit.elaborate.problem import Fault, Problem
from boundkit.errors import BoundkitError, suggestion
from boundkit.logic import terms
from boundkit.logic.terms import Term
from boundkit.messages import Message
from boundkit.numeric.evaluate import exact_value
from boundkit.numeric.hunting import hunt
from boundkit.prover.decide import decide_problem
from boundkit.prover.witness import fault_verdict
from boundkit.simulation.models import extremes, generation
from boundkit.simulation.models.examples import built_in
from boundkit.simulation.models.extremes import Focus, Ladder
from boundkit.simulation.models.families import Model
from boundkit.simulation.quantities import QUANTITIES_OF
from boundkit.simulation.stability import UndecidedError
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node
from boundkit.verdict import Status, Verdict

_FAMILIES = {
    "learners": (extremes.learners, generation.learners),
    "adaboost": (extremes.adaboost, generation.adaboost_runs),
    "functions": (extremes.functions, generation.functions),
    "pairs": (extremes.pairs, generation.pairs),
}
_MODELS_WANTED = 300
_EXAMPLES_A_ROUND = 240
_MAX_ROUNDS = 12
_NEAR = 0.1  # A round that halves the least slack, to below this, earns another.
_PARAMETERS = ("n", "T", "gamma", "B")
_GROWTH = 20  # The next rung of a ladder may take this many times as long.
_LARGEST = {"n": 300, "T": 8}  # That a hypothesis can steer the search to.

Counterexample = tuple[Model, Problem, Fault]


def _require_measured(nodes: Sequence[Node], known: Collection[str], place: str) -> None:
    for name in (name for node in nodes for name in node.names() if name not in known):
        raise BoundkitError(
            f"{name} is not a measured quantity of {place}.{suggestion(name, known)} Give it a value, or "
            f"use: {', '.join(known)}."
        )


def _on_model(claim: Node, given: Sequence[Node], model: Model) -> Problem:
    names = {name for node in (claim, *given) for name in node.names()}
    values = {name: model.quantities[name]() for name in names}

    def tail(threshold: Term) -> Term:
        if model.tail is None:
            raise BoundkitError("This model has no tail(t).")
        # An undefined threshold is reported through its own domain condition.
        return model.tail(threshold) if Point({"t": threshold}).is_real() else terms.ZERO

    return Problem(claim, given, values, tail)


def _verdict_on(model: Model, verdict: Verdict) -> Verdict:
    message = Message(verdict.message, f"\nModel: {model.description}")
    return replace(verdict, message=message, model=model.description)


def _focus(given: Sequence[Node]) -> Focus:
    """Values at and beside the numbers with which the hypotheses compare n, T, gamma and B."""
    found: dict[str, list[fmpq]] = {name: [] for name in _PARAMETERS}
    for link in given:
        for name in found.keys() & {side.text for side in link.args if side.kind == "name"}:
            for side in (side for side in link.args if not side.names()):
                with suppress(BoundkitError):
                    if (term := exact_value(side, {})).op == "num":
                        found[name] += _beside(name, term.value)
    return found


def _beside(name: str, value: fmpq) -> list[fmpq]:
    if name in _LARGEST:
        return [fmpq(whole) for step in (0, 1, -1) if 1 <= (whole := value.floor() + step) <= _LARGEST[name]]
    near = (value * fmpq(thousandths, 1000) for thousandths in (1000, 1001, 999))
    return [each for each in near if each > 0 and (name == "B" or 2 * each <= 1)]


def _meets(model: Model, hypotheses: Iterable[Node]) -> bool:
    """One by one, so that no quantity is computed for a model that is already ruled out."""
    return all(_on_model(link, [link], model).allows(Point()) for link in hypotheses)


def _slack(problem: Problem, point: Point) -> float | None:
    """How far apart the sides of the tightest inequality are, as a share of the larger.

    Equal sides do not count. They are mostly 0 and 0, and steering there leads away from any counterexample.
    """
    shares = []
    for link in problem.links:
        if link.source.kind == "relation" and link.source.text in ("<", "<=", ">", ">="):
            left, right = (arb(point.value(side)) for side in link.sides)
            shares.append(float((abs(left - right) / abs(left).max(abs(right))).mid()))
    return min((share for share in shares if share > 1e-12), default=None)


def _has_levelled(slacks: Sequence[float]) -> bool:
    """Large rungs cost more, so before them the slack must be falling fast enough to reach 0."""
    return len(slacks) > 2 and slacks[-3] - slacks[-1] <= (slacks[-1] / 6 if len(slacks) > 4 else 0)


class _Search:
    def __init__(self, claim: Node, given: Sequence[Node], seconds: float) -> None:
        self.claim, self.deadline = claim, time.monotonic() + seconds
        self.given, self.on_parameters = (
            given,
            [link for link in given if set(link.names()) <= {*_PARAMETERS}],
        )
        self.passed: dict[
            str, float | None
        ] = {}  # The slack of each distinct model that surely meets the claim.
        self.is_undecided = False
        self.new_low: float | None = None  # If the last round of Hypothesis reached one.

    @property
    def least_slack(self) -> float:
        return min(filter(None, self.passed.values()), default=1)

    def trial(self, model: Model) -> tuple[float | None, Counterexample | None]:
        if model.description not in self.passed:
            try:
                if not _meets(model, dict.fromkeys([*self.on_parameters, *self.given])):
                    return None, None
                problem, point = _on_model(self.claim, self.given, model), Point()
            except UndecidedError:
                return None, None
            if fault := problem.fault_at(point):
                return None, (model, problem, fault)
            if point.first_unmet(problem.conditions) or not point.decide(problem.conclusion):
                self.is_undecided = True
                return None, None
            self.passed[model.description] = _slack(problem, point)
        return self.passed[model.description], None

    def climb(self, ladders: Iterable[Ladder], rungs: int | None = None) -> Counterexample | None:
        """Beyond its first rungs, a ladder is left once the slack has stopped falling."""
        for ladder in ladders:
            slacks: list[float] = []
            for rung, model in enumerate(islice(ladder, rungs)):
                if (start := time.monotonic()) > self.deadline:
                    return None
                slack, found = self.trial(model)
                if found:
                    return found
                if model.description in self.passed:
                    slacks.append(slack or 1)
                elif rung >= 2 and _meets(model, self.on_parameters):
                    break  # It is the rule that the hypotheses exclude, and not its size.
                if _has_levelled(slacks) or start + _GROWTH * (time.monotonic() - start) > self.deadline:
                    break
        return None

    def hunt(self, strategy: SearchStrategy[Model], round_: int) -> Counterexample | None:
        before = self.least_slack
        found = hunt(
            strategy,
            self.trial,
            examples=_EXAMPLES_A_ROUND,
            deadline=self.deadline,
            shrink=True,
            round_=round_,
        )
        self.new_low = self.least_slack if self.least_slack < min(before / 2, _NEAR) else None
        return found

    @property
    def is_over(self) -> bool:
        is_enough = len(self.passed) >= _MODELS_WANTED and self.new_low != self.least_slack
        return is_enough or time.monotonic() > self.deadline


def search(claim: Node, given: Sequence[Node], seconds: float, family: str) -> Verdict:
    """Small extremes first, then drawn models, which Hypothesis steers and shrinks, then large extremes."""
    if family not in _FAMILIES:
        raise BoundkitError(
            f"There is no family '{family}'.{suggestion(family, _FAMILIES)} Use: {', '.join(_FAMILIES)}."
        )
    _require_measured([claim, *given], QUANTITIES_OF[family], f"'{family}'")
    (ladders, strategy), focus, run = _FAMILIES[family], _focus(given), _Search(claim, given, seconds)
    drawn, rounds = strategy(focus), 1
    # The models with plain numbers come first, since their counterexamples read best.
    found = run.climb(ladders(_focus(())), rungs=2) or run.climb(ladders(focus), rungs=2)
    found = found or run.hunt(drawn, 0) or run.climb(ladders(focus))
    while not (found or run.is_over or rounds == _MAX_ROUNDS):
        found, rounds = run.hunt(drawn, rounds), rounds + 1
    models = len(run.passed)
    if found:
        return replace(_verdict_on(found[0], fault_verdict(*found[1:])), models=models)
    if not models:
        reason = (
            "The claim could not be decided on any model."
            if run.is_undecided
            else "No model tried meets the hypotheses."
        )
        return Verdict(Status.UNKNOWN, to_text(claim), reason, models=0)
    message = f"No counterexample among {models} models of '{family}'. This is evidence, not a proof."
    return Verdict(Status.SURVIVED, to_text(claim), message, models=models)


def compute(
    claim: Node, given: Sequence[Node], seconds: float, name: str, parameters: Mapping[str, Node]
) -> Verdict:
    """The verdict on one built-in model. Its exact quantities go to the kernel as numbers."""
    deadline = time.monotonic() + seconds
    model = built_in(name, parameters)
    _require_measured([claim, *given], model.quantities, f"the model {name}")
    try:
        problem = _on_model(claim, given, model)
    except UndecidedError:
        return Verdict(
            Status.UNKNOWN, to_text(claim), "A deviation is too close to the threshold of tail(t)."
        )
    return _verdict_on(model, decide_problem(problem, deadline))
