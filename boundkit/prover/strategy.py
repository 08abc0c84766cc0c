"""The order in which tactics are tried."""

from boundkit.kernel.goal import Goal
from boundkit.prover.search import Tactic
from boundkit.prover.tactics import (
    abstraction,
    comparison,
    descent,
    holder,
    integers,
    lemmas,
    majorants,
    polynomials,
    powers,
    reduce,
    series,
    squares,
    substitution,
    sweep,
    tangents,
    transform,
)

MAX_DEPTH = 5

_OPENING: tuple[Tactic, ...] = (
    reduce.evident,
    reduce.each_part,
    series.for_each_index,
    reduce.try_nearest_hypotheses,
    reduce.focus,
    abstraction.by_intervals,
)
_AS_WRITTEN: tuple[Tactic, ...] = (
    reduce.use_equations,
    reduce.open_upper_bounds,
    series.align_ranges,
    series.simplify_nested_sums,
    series.telescope,
    comparison.compare_with_known_series,
    majorants.bound_the_logs,
    series.estimate_sums,
    majorants.bound_the_terms,
)
_NORMALISED: tuple[Tactic, ...] = (
    reduce.normalise,
    abstraction.by_arithmetic,
    reduce.split_cases,
    integers.few_values,
    integers.name_a_floor,
)
TACTICS = (
    *_OPENING,
    abstraction.by_algebra_alone,
    reduce.give_up_if_false,
    *_AS_WRITTEN,
    *_NORMALISED,
    reduce.other_conclusions,
    abstraction.by_harder_arithmetic,
)
FOR_INEQUALITIES = (
    *_OPENING,
    polynomials.subdivide,
    holder.by_minkowski,  # z3 may never return from three roots.
    abstraction.by_algebra_alone,
    reduce.give_up_if_false,
    powers.by_convex_power,
    squares.by_squares,
    # These need the symmetry that solving an equation for one variable would break.
    holder.by_holder,
    tangents.separate,
    polynomials.remove_roots_of_variables,
    tangents.bound_roots,
    polynomials.homogenise,
    reduce.open_the_conclusion,
    *_AS_WRITTEN,
    sweep.by_taylor_forms,
    polynomials.split_signs,
    transform.free_the_radicand,
    *_NORMALISED,
    reduce.cancel_factors,
    transform.take_logs,
    integers.small_factorials,
    lemmas.bound_factorials,
    lemmas.weaken_a_divergence,
    descent.push_to_boundary,
    substitution.name_a_subterm,
    transform.drop_an_exponential,
    transform.take_logs_of_sums,
    sweep.sweep,
    transform.square,
    descent.descend,
    descent.order_the_thresholds,
    lemmas.use_a_lemma,
    transform.take_logs_of_functions,
    integers.induct,
    integers.least_value_apart,
    reduce.clear_denominators,
    abstraction.by_harder_arithmetic,
    abstraction.by_bisection,
)


def tactics_for(goal: Goal) -> tuple[Tactic, ...]:
    return FOR_INEQUALITIES if goal.is_inequality else TACTICS
