"""The order in which structured tactics are tried."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from boundkit.kernel.goal import Goal
from boundkit.kernel.theorem import Proof
from boundkit.logic.probability import OUTCOMES
from boundkit.logic.props import Prop, variables_of
from boundkit.logic.ring import TooLargeError
from boundkit.logic.terms import Term
from boundkit.prover.search import DIRECT, Prover, Search
from boundkit.prover.structure import (
    cases,
    differing,
    events,
    gram,
    integrating,
    merging,
    minimising,
    norms,
    preparing,
    ranges,
    suprema,
    written,
)
from boundkit.prover.structure.analysis import comparing, existence
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.descending import by_descent
from boundkit.prover.structure.matrices.arrays import has_matrix
from boundkit.prover.structure.matrices.tactics import by_words
from boundkit.prover.structure.probability.averaging import by_total_mean, by_tower
from boundkit.prover.structure.probability.distributions import with_supports
from boundkit.prover.structure.probability.strategy import around, unwritten_symbols
from boundkit.prover.structure.search import StructureSearch, StructureTactic, atoms, sides

MAX_LEVEL = 3
_MAX_CONGRUENCES = 8


def _first(
    tactics: tuple[StructureTactic, ...], search: StructureSearch, depth: int, goal: Goal
) -> Proof | None:
    for tactic in tactics:
        search.keep_time()
        # No one guess may use up the time that the others need.
        with suppress(TooLargeError), search.limited(search.budget if depth >= 1 else math.inf):
            if proof := tactic(search, goal, depth):
                return proof
    return None


def _with_integrated_facts(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """The integrals that the first facts bring in may have bounds of their own."""

    def with_facts(old: list[Term], then: Prover, rest: Goal) -> Proof | None:
        laws = integrating.facts(search, rest, old)
        instantiated = partial(preparing.instantiate, search, partial(preparing.expand, search, then))
        return search.using(laws, rest, partial(preparing.expand, search, instantiated)) if laws else None

    def finish(tactics: tuple[StructureTactic, ...], rest: Goal) -> Proof | None:
        return _first(tactics, search, 0, rest)

    def once_more(rest: Goal) -> Proof | None:
        old = atoms(*sides(goal.conclusion, *goal.hypotheses))
        return (
            finish((close, ranges.align), rest)
            or with_facts(old, partial(finish, (close,)), rest)
            or finish((gram.in_coordinates,), rest)
        )

    return with_facts([], once_more, goal) if depth >= 1 else None


def _with_congruences(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    laws = (
        search.usable(
            islice(cases.congruences(goal, depth), _MAX_CONGRUENCES), goal, partial(preparing.at_once, search)
        )
        if depth >= 1
        else []
    )
    pairs = [(law.right, law.left) for law in laws]
    return search.using(laws, goal, partial(search.replacing, pairs, search.at(depth - 1))) if laws else None


# These see the goal in normal form, with the instances of its hypotheses.
_ON_NORMAL_FORM: tuple[StructureTactic, ...] = (
    existence.is_finite,
    comparing.evaluate,
    close,
    norms.by_scaling,
    cases.split_conditions,
    suprema.bound_each_point,
    merging.pointwise,
    ranges.empty_telescope,
    ranges.align,
    comparing.compare,
    merging.by_cancelling,
    norms.by_triangle,
    gram.in_coordinates,
    cases.by_inclusion,
    cases.open_absolute_values,
    merging.by_power_tangent,
    suprema.attain,
    cases.both_ways,
    suprema.at_maximisers,
    minimising.by_gradient_step,
    minimising.from_minimiser,
    events.by_cells,
    merging.isolated,
    merging.linearised,
    _with_integrated_facts,
    cases.null_integrals,
    merging.by_tangent,
    merging.other_order,
    _with_congruences,
    merging.with_hypotheses,
    ranges.induct,
    ranges.empty_range,
    merging.pointwise_with_guesses,
)


def _normalised(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    if depth == DIRECT:
        return with_supports(search, partial(close, search, depth=DIRECT), goal)
    then: Prover = partial(around, search, depth, partial(_first, _ON_NORMAL_FORM, search, depth))
    steps = (
        preparing.vector_definitions,
        preparing.expand,
        with_supports,
        preparing.instantiate,
        preparing.vector_definitions,
        preparing.value_definitions,
        preparing.expand,
    )
    for step in reversed(steps):
        then = partial(step, search, then)
    return then(goal)


TACTICS = (
    preparing.evident,
    preparing.open_quantifiers,
    preparing.focus,
    preparing.put_in_definitions,
    ranges.exchange,
    by_tower,
    differing.by_what_differs,
    by_total_mean,
    ranges.by_recursion,
    by_descent,
    ranges.unroll,
    norms.by_holder,
    by_words,
    _normalised,
)


def _nearest_first(goal: Goal) -> Iterator[list[Prop]]:
    """In a paper, most hypotheses in force have no bearing on a step, and would only drown the search."""
    plain = [prop for prop in goal.hypotheses if all(term.is_scalar for term in sides(prop))]
    asked = variables_of(goal.conclusion, *plain) | {OUTCOMES.name} | unwritten_symbols(goal)
    near = [prop for prop in goal.hypotheses if variables_of(prop) <= asked]
    if len(near) < len(goal.hypotheses):
        # An inverse, a root and an operator norm mean nothing without the facts that define them.
        yield from [] if any(map(has_matrix, sides(goal.conclusion))) else [near]
        # What nobody wrote, such as a gradient, is as near as what it belongs to.
        new = [prop for prop in goal.hypotheses if all("#" in name for name in variables_of(prop) - asked)]
        yield from [new] if len(near) < len(new) < len(goal.hypotheses) else []


def prove(goal: Goal, level: int, scalar: Search, deadline: float) -> Proof | None:
    """A proof that stacks at most `level` guesses."""
    search = StructureSearch(TACTICS, scalar, level, deadline)
    if level == 0 and (proof := written.by_matching_parts(search, goal)):
        return proof
    for hypotheses in list(_nearest_first(goal))[-2 if level == 0 else -1 :] if level < 2 else ():
        with search.limited(search.budget / 2):
            if proof := search.keeping(hypotheses, goal, search.at(level)):
                return proof
    return search.prove(goal, level)
