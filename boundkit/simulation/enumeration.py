"""The measured quantities of a run on a small population, by going through every sample."""

from math import comb

from flint import fmpq

from boundkit.data.distributions import Distribution, Example, Population
from boundkit.data.learners import Learner
from boundkit.errors import BoundkitError
from boundkit.logic.terms import Term
from boundkit.simulation.estimators import Found
from boundkit.simulation.measurements import Estimate
from boundkit.simulation.models.families import Model
from boundkit.simulation.quantities import OF_ANY_LEARNER
from boundkit.simulation.stability import Counts, Outcome, Stability, UndecidedError, all_cases

MAX_WORK = 1_000_000


def small_distribution(problem: Distribution, n: int, rounds: int) -> dict[Example, fmpq]:
    if not isinstance(problem, Population):
        raise BoundkitError(
            f"{problem.name} has too many samples to enumerate. Use problems.finite, or sample."
        )
    distribution = problem.distinct()
    kinds = len(distribution)
    if (
        max(kinds**2, n) > MAX_WORK
        or comb(n + kinds - 2, kinds - 1) * kinds**2 * (rounds + n // 20) > MAX_WORK
    ):
        raise BoundkitError(
            f"{kinds:,} distinct examples make too many samples of size {n:,} to enumerate. Use fewer "
            "examples, a smaller n or fewer rounds, or sample."
        )
    return distribution


def classifier_model(distribution: dict[Example, fmpq], n: int, learner: Learner) -> Model:
    examples, probabilities = list(distribution), list(distribution.values())

    def learn(sample: Counts) -> Outcome:
        predictions = learner.on_examples(examples, sample)(None)
        costs = [fmpq(int(prediction != y)) for prediction, (_, y) in zip(predictions, examples, strict=True)]
        return Outcome(costs, [costs])

    stability = Stability(probabilities, learn, all_cases(probabilities, n))
    return Model(learner.name, {name: getattr(stability, name) for name in OF_ANY_LEARNER}, stability.tail)


def exactly(model: Model, names: tuple[str, ...]) -> Found:
    def tail(threshold: Term) -> Estimate:
        assert model.tail
        try:
            return Estimate.exactly(model.tail(threshold))
        except UndecidedError:
            raise BoundkitError(
                "A deviation is too close to this threshold to be compared with it."
            ) from None

    return {name: Estimate.exactly(model.quantities[name]()) for name in names}, tail
