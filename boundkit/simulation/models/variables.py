"""Models without a learner: a function of independent draws, and two variables with X <= Y."""

from collections.abc import Callable, Sequence
from functools import cache

from flint import fmpq

from boundkit.logic import terms
from boundkit.logic.terms import Term
from boundkit.simulation.models.families import Model, constants, listed
from boundkit.simulation.stability import Counts, all_cases, average, law_of, plus, tail_of


def function_model(
    probabilities: Sequence[fmpq], values: Sequence[fmpq], n: int, words: str, f: Callable[[Counts], fmpq]
) -> Model:
    """f is symmetric: it is told how often each value was drawn. `words` describe it."""
    bound, cases, f = max(map(abs, values)), cache(lambda: all_cases(probabilities, n)), cache(f)

    @cache
    def deviations(function: Callable[[Counts], fmpq]) -> list[tuple[fmpq, Term]]:
        law = law_of(cases())
        mean = average(law.values(), map(function, law))
        return [(chance, terms.num(abs(function(sample) - mean))) for sample, chance in law.items()]

    def moment(function: Callable[[Counts], fmpq], power: int) -> Term:
        return terms.add(*(chance * size**power for chance, size in deviations(function)))

    def largest_change() -> Term:
        swaps = ((case.sample, plus(case.rest, new)) for case in cases() for new in range(len(values)))
        return terms.num(max(abs(f(old) - f(new)) for old, new in swaps))

    quantities = constants(n=n, B=bound) | {
        "mean_deviation": lambda: moment(lambda sample: average(sample, values) / n, 1),
        "f_variance": lambda: moment(f, 2),
        "f_deviation_max": lambda: terms.maximum(*(size for _, size in deviations(f))),
        "f_change_max": largest_change,
    }
    description = (
        f"n = {n} draws of {listed(values)} with probabilities {listed(probabilities)}; f is {words}."
    )
    return Model(description, quantities, lambda threshold: tail_of(deviations(f), threshold))


def pair_model(probabilities: Sequence[fmpq], first: Sequence[fmpq], second: Sequence[fmpq]) -> Model:
    """At each outcome, X is the smaller of the two values and Y the larger."""
    X, Y = (list(map(pick, first, second)) for pick in (min, max))
    quantities = constants(
        X_mean=average(probabilities, X),
        Y_mean=average(probabilities, Y),
        X_size=average(probabilities, map(abs, X)),
        Y_size=average(probabilities, map(abs, Y)),
    )
    return Model(
        f"X = {listed(X)} and Y = {listed(Y)} with probabilities {listed(probabilities)}.", quantities
    )
