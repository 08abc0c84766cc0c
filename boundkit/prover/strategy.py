"""The order in which tactics are tried."""

from boundkit.kernel.goal import Goal
from boundkit.prover.search import Tactic
from boundkit.prover.tactics import (
    abstraction,
    descent,
    integers,
    lemmas,
    reduce,
    series,
    substitution,
    sweep,
    transform,
)

MAX_DEPTH = 5

_AS_WRITTEN: tuple[Tactic, ...] = (
    reduce.evident,
    reduce.each_part,
    reduce.try_nearest_hypotheses,
    reduce.focus,
    abstraction.by_intervals,
    abstraction.by_algebra_alone,
    reduce.give_up_if_false,
    reduce.use_equations,
    reduce.open_upper_bounds,
    series.telescope,
)
_NORMALISED: tuple[Tactic, ...] = (
    reduce.normalise,
    abstraction.by_arithmetic,
    reduce.split_cases,
    integers.few_values,
    integers.name_a_floor,
)
TACTICS = (*_AS_WRITTEN, *_NORMALISED, reduce.other_conclusions, abstraction.by_harder_arithmetic)
FOR_INEQUALITIES = (
    *_AS_WRITTEN,
    transform.free_the_radicand,
    *_NORMALISED,
    reduce.cancel_factors,
    transform.take_logs,
    integers.small_factorials,
    lemmas.bound_factorials,
    descent.push_to_boundary,
    substitution.name_a_subterm,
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
