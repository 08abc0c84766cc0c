"""The hunt for an instance on which a claim with sums, expectations, vectors or functions is false.

Each attempt takes a shape, writes the question out on it, solves the equations, and searches the other
unknowns in floating point. What it finds is rounded, and then has to pass the check.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from random import Random

from boundkit.certified import balls
from boundkit.certified.point import Point
from boundkit.logic import terms
from boundkit.logic.terms import ZERO, Term
from boundkit.refuter.check.certificate import Certifier, Proves
from boundkit.refuter.check.question import Finding, Question, examine
from boundkit.refuter.check.values import Instance, UnsupportedError, negated
from boundkit.refuter.search import equations
from boundkit.refuter.search.drafting import draft, filled_in
from boundkit.refuter.search.evolution import Landscape, Population
from boundkit.refuter.search.floats import Array
from boundkit.refuter.search.members import exactly, suggestions
from boundkit.refuter.search.outline import Outline
from boundkit.refuter.search.shapes import Shape
from boundkit.refuter.search.shrinking import as_fraction, shrunk

# Work is counted in steps of the grounder, which take about as long as ten operations on a population.
_FIRST_WORK, _OPERATIONS_A_STEP, _WORK_A_CLIMB, _WORK_A_CHECK = 1_500, 5, 25, 600
_SIZES = (1, 2, 3, 3, 5, 7, 12)  # The highest rank of a size, by round.
_UNDEFINED_AFTER = 2  # A false link says more than a term without a value, so it gets some rounds first.
_CLEAR_MISS = 0.02
_MAX_SMALLER, _ROUNDS_TO_MEET = 12, 7


@dataclass(frozen=True)
class Counterexample:
    """An instance that passed the check, with what fails on it."""

    question: Question
    instance: Instance
    finding: Finding
    certifier: Certifier


class Attempt:
    """The search on one shape."""

    def __init__(self, outline: Outline, shape: Shape, steps: int, seed: int) -> None:
        self.shape, self.draft = shape, draft(outline, shape, steps)
        solved, rest = equations.solved(self.draft.hypotheses, self.draft.sketch.unknowns, Random(seed))
        if ZERO in rest:
            raise UnsupportedError("the equations have no solution")
        fails = terms.junction("or", *map(negated, self.draft.links))
        self.landscape = Landscape(self.draft.sketch.unknowns, solved, rest, self.draft.conditions, fails)
        self.population = Population(self.landscape, seed)
        self.is_hopeless = fails is ZERO

    def search(self, climbs: int, deadline: float) -> Array | None:
        population = self.population
        for climb in range(climbs if self.landscape.names else 0):
            fitness = population.best[0]
            # A narrow miss may come from rounding or sampling alone, so the climb goes on for a while.
            is_found = fitness <= (0 if climb > climbs // 2 else -_CLEAR_MISS)
            if (
                is_found
                or (self.is_hopeless and population.allowed is not None)
                or time.monotonic() > deadline
            ):
                break
            population.climb()
        return population.best[1] if population.best[0] <= 0 else None

    def simplest(self, point: Array, deadline: float) -> Array:
        """It must fail as before: by a false link, by a condition, or not at all."""
        landscape = self.landscape
        before = landscape.scores(point[:, None])
        is_defined = before.conditions[0] <= 0
        # Near a tie an approximate value could be on either side.
        least = max(before.goal[0] / 2, -0.01) if landscape.is_sampled else 0

        def keeps(points: Array) -> Array:
            scores = landscape.scores(points)
            is_kept = (scores.hypotheses <= 0) & ((scores.conditions <= 0) == is_defined)
            is_kept &= (landscape.confined(points) == points).all(axis=0)
            return is_kept & (scores.goal <= least) if is_defined and before.goal[0] <= 0 else is_kept

        return shrunk(point, keeps, deadline)

    def instance(self, point: Array, certifier: Certifier) -> Instance:
        unknowns, definitions = self.draft.sketch.unknowns, self.landscape.definitions
        found = dict(zip(self.landscape.names, point.tolist(), strict=True))

        @cache
        def exact(term: Term) -> Term:
            if term.name in definitions:
                return exact(definitions[term.name])
            if term.name in unknowns:
                return exactly(as_fraction(found.get(term.name, float(unknowns[term.name].is_positive))))
            known = {name: exact(terms.var(name)) for name in term.variables if name in unknowns}
            term = terms.substitute(term, known) if known else term
            if term.variables or term.op == "num" or not balls.is_known(certifier.enclosure(term)):
                return term
            term = certifier.settled(term)
            return Point().simplified(term) if term.is_scalar else term

        return filled_in(self.draft.sketch.instance, exact)


class StructuredRefuter:
    """`proves` is the prover for plain numbers. It certifies what is said of infinitely many values."""

    def __init__(self, question: Question, proves: Proves) -> None:
        self.question, self._outline = question, Outline(question)
        self._certifier = Certifier(proves, suggestions)
        self.tried = 0  # How many instances were looked at.
        self.rounds = 0
        self._chance = Random(0)
        self._work_left = 0
        self._seen: dict[tuple[tuple[str, int], ...], int] = {}
        self._allowed: list[tuple[Attempt, Array]] = []
        self._undefined: list[tuple[Attempt, Array]] = []
        self._is_met = False

    def round(self, deadline: float, until_met: bool = False) -> Counterexample | None:
        """Each round does twice the work of the one before, on larger shapes."""
        self._work_left = _FIRST_WORK << min(self.rounds, 10)
        for shape in self._shapes():
            if self._work_left <= 0 or time.monotonic() > deadline or (until_met and len(self._allowed) > 2):
                break
            if found := self._try(shape, deadline):
                return self._smallest(*found, deadline)
        self.rounds += 1
        return self.undefined(deadline) if self.rounds > _UNDEFINED_AFTER else None

    def undefined(self, deadline: float) -> Counterexample | None:
        """An instance seen so far on which a term of the claim has no value."""
        waiting, self._undefined = self._undefined[:3], []
        return next(filter(None, (self._checked(*each, deadline) for each in waiting)), None)

    def meets_hypotheses(self, deadline: float) -> bool:
        """Whether some instance certainly does. Call it for a claim that is proved."""
        while not self._is_met and time.monotonic() < deadline:
            if self._allowed:
                found = self._checked(*self._allowed.pop(0), deadline)
            elif self.rounds < _ROUNDS_TO_MEET:
                found = self.round(deadline, until_met=True)
            else:
                break
            assert not found, "a claim is both proved and refuted"
        return self._is_met

    def _shapes(self) -> Iterator[Shape]:
        if not self.rounds:
            yield from (Shape(0, 0), Shape(1, 0), Shape(1, 1))
        most = _SIZES[min(self.rounds, len(_SIZES) - 1)]
        while True:
            yield Shape(self._chance.choice([min(most, 2), most]), 1 + self.rounds, self._chance)

    def _try(self, shape: Shape, deadline: float) -> tuple[Shape, Counterexample] | None:
        steps = 2_000 << min(self.rounds, 4)
        self._work_left -= _WORK_A_CLIMB
        try:
            attempt = Attempt(self._outline, shape, steps, self._chance.getrandbits(32))
            population, cost = (
                attempt.population,
                _WORK_A_CLIMB + attempt.landscape.cost // _OPERATIONS_A_STEP,
            )
            first = population.tried
            point = attempt.search(self._chance.choice([4, 6 << min(self.rounds, 5)]), deadline)
        except (UnsupportedError, RecursionError):
            self._work_left -= _FIRST_WORK // 8
            return None
        self._work_left -= attempt.draft.steps + cost * population.tried // first
        self.tried += population.tried
        for seen, kept in ((population.allowed, self._allowed), (population.undefined, self._undefined)):
            if seen is not None and len(kept) < 8:
                kept.append((attempt, seen))
        found = None if point is None else self._checked(attempt, point, deadline)
        return found and (shape, found)

    def _checked(self, attempt: Attempt, point: Array, deadline: float) -> Counterexample | None:
        self._work_left -= _WORK_A_CHECK + attempt.draft.steps
        with suppress(UnsupportedError, RecursionError):
            instance = attempt.instance(attempt.simplest(point, deadline), self._certifier)
            finding = examine(self.question, instance, self._certifier)
            self._is_met |= finding is not None
            if finding and finding.is_fault:
                return Counterexample(self.question, instance, finding, self._certifier)
        return None

    def _smallest(self, shape: Shape, found: Counterexample, deadline: float) -> Counterexample:
        failed = set()
        for _ in range(_MAX_SMALLER):
            options = ((key, each) for key, each in shape.smaller() if (key, each.rank(key)) not in failed)
            key, smaller = next(options, ("", None))
            if smaller is None or time.monotonic() > deadline:
                break
            failed.add((key, smaller.rank(key)))
            if (better := self._try(smaller, deadline)) and better[1].finding.link == found.finding.link:
                shape, found = better
        return found
