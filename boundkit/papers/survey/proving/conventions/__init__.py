"""Notation that papers use without a word: E_t for a mean given the past, p(x) for a probability, and so on.

Each convention is a guess at the kind of a symbol. A proof that needs one lists it.
"""

from collections.abc import Callable, Iterable, Sequence

from boundkit.papers.survey.proving.conventions import (
    draws,
    functions,
    masses,
    matrices,
    oracles,
    rounds,
    sections,
    spaces,
)
from boundkit.papers.survey.proving.conventions.convention import Convention
from boundkit.syntax.tree import Node

# Each sees the link as those before it have rewritten it.
_FINDERS = (
    oracles.fresh_draws,
    sections.one_argument_at_a_time,
    sections.estimated_gradients,
    functions.nearest_points,
    functions.stationary_points,
    functions.centred_noise,
    draws.as_sums,
    rounds.fixed_start,
    rounds.within_one_round,
    rounds.given_the_past,
    masses.densities,
    spaces.pointwise,
    spaces.applied_vectors,
    spaces.coordinates,
    spaces.euclidean_norms,
    spaces.tables,
    masses.masses,
    spaces.hilbert_space,
    spaces.counted_from_one,
    spaces.unstated_ranges,
    functions.divergence_of_coins,
    functions.metric,
    functions.bregman_divergences,
    functions.extreme_eigenvalues,
    matrices.matrix_kinds,
    matrices.quadratic_forms,
    matrices.identities,
    matrices.inverses_and_norms,
)


def applied(conventions: Iterable[Convention], claim: Node, given: Sequence[Node]) -> tuple[Node, list[Node]]:
    for convention in conventions:
        hypotheses = convention.hypotheses if all(fact in given for fact in convention.rest_on) else ()
        claim, given = convention.rewrite(claim), [*map(convention.rewrite, given), *hypotheses]
    return claim, list(dict.fromkeys(given))


def conventions_for(claim: Node, given: Sequence[Node], allows: Callable[[Node], bool]) -> list[Convention]:
    """In the order in which they are to be applied."""
    found: list[Convention] = []
    for finder in _FINDERS:
        new = [each for each in finder(claim, given) if allows(each.guess)]
        claim, given = applied(new, claim, given)
        found += new
    return found
