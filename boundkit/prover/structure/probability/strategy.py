"""Where the tactics of probability stand among the others."""

from functools import partial

from boundkit.kernel.goal import Goal
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders
from boundkit.logic.probability import OUTCOMES
from boundkit.logic.props import variables_of
from boundkit.prover.search import Prover, first
from boundkit.prover.structure.probability import (
    chernoff,
    distributions,
    divergences,
    ghosts,
    maxima,
    moments,
    normalising,
    samples,
    symmetry,
)
from boundkit.prover.structure.probability.looking import marks, marks_of
from boundkit.prover.structure.probability.rewriting import averages
from boundkit.prover.structure.search import StructureSearch, atoms, sides

_CONCENTRATION = (chernoff.bound_tails, chernoff.bound_generating, maxima.bound_maxima)


def unwritten_symbols(goal: Goal) -> frozenset[str]:
    """The laws and sigma-algebras of the conclusion's variables. They matter, though it names none."""
    asked, found = variables_of(goal.conclusion) - {OUTCOMES.name}, set[str]()
    for term in sides(*goal.hypotheses) if any(map(averages, sides(goal.conclusion))) else ():
        if not asked.isdisjoint(term.variables) and not marks(term).isdisjoint(["@has_law", "conditional"]):
            found |= term.variables
    return frozenset(found)


def _concentrated(search: StructureSearch, depth: int, goal: Goal) -> Proof | None:
    found = marks_of(goal)
    if not goal.is_inequality or found.isdisjoint(binders.PROBABILITIES) or found.isdisjoint(["exp", "log"]):
        return None
    return first(tactic(search, goal, depth) for tactic in _CONCENTRATION)


def around(search: StructureSearch, depth: int, others: Prover, goal: Goal) -> Proof | None:
    """`others` are the tactics for a goal in normal form. They see it with its means rewritten, and as is."""
    return samples.with_stability(search, partial(_around, search, depth, others), goal)


def _around(search: StructureSearch, depth: int, others: Prover, goal: Goal) -> Proof | None:
    if proof := samples.by_replaced_term(search, goal, depth) or _concentrated(search, depth, goal):
        return proof
    if normalising.CONCERNS.isdisjoint(marks_of(goal)):
        return others(goal)
    if [(term.op, term.args[0].op) for term in sides(goal.conclusion) if term.args] == [("finite", "sup")]:
        return ghosts.is_finite_like_another(search, goal) or others(goal)
    if [term.name for term in sides(goal.conclusion)] in (["@independent"], ["@dominated"]):
        return distributions.by_law(search, goal) or others(goal)
    if not averages(*sides(goal.conclusion)):
        # Most such goals are side conditions, to which the means in the hypotheses do not matter.
        return others(goal) or (normalising.in_normal_form(search, others, goal) if depth >= 1 else None)
    # Beside an integral, it is no guess that a mean under a named law should be written as one.
    is_written_out = depth >= 1 or any(
        atom.op in ("area", "series") for atom in atoms(*sides(goal.conclusion))
    )
    return (
        (normalising.written_out(search, search.at(max(depth - 1, 0)), goal) if is_written_out else None)
        or symmetry.by_symmetry(search, others, goal)
        or divergences.by_change_of_measure(search, goal, depth)
        or normalising.in_normal_form(search, others, goal)
        or normalising.by_averaging(search, goal)
        or normalising.by_conditioning(search, goal, depth)
        or normalising.by_renaming(search, goal, depth)
        or moments.bound_by_moments(search, goal, depth)
        or ghosts.at_known_members(search, goal)
        or ghosts.by_pairing(search, goal, depth)
        or others(goal)
        or divergences.under_the_base(search, goal, depth)
    )
