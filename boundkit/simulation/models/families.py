"""Models whose quantities are exact: a learner on a finite space, and AdaBoost on a finite distribution."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from math import prod
from typing import TYPE_CHECKING

from flint import fmpq

from boundkit.boosting import loop
from boundkit.boosting.loop import BaseLearner
from boundkit.certified.point import Point
from boundkit.data.distributions import Example, described
from boundkit.elaborate.display import term_tree
from boundkit.logic import terms
from boundkit.logic.terms import Term
from boundkit.numeric.evaluate import constant
from boundkit.simulation.quantities import OF_ANY_LEARNER, OF_BOOSTING, not_measured, tail_threshold
from boundkit.simulation.stability import Case, Counts, Outcome, Stability, all_cases, average, multisets

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True, repr=False)
class Model:
    """`model["gap"]` and `model["tail(1/2)"]` are exact SymPy numbers, computed when they are asked for."""

    description: str
    quantities: Mapping[str, Callable[[], Term]]
    tail: Callable[[Term], Term] | None = None

    def __repr__(self) -> str:
        return f"<Model {self.description}>"

    def __getitem__(self, name: str) -> "sympy.Expr":
        from boundkit.syntax.to_sympy import to_sympy

        if self.tail and (threshold := tail_threshold(name)):
            term = self.tail(constant(threshold, "t"))
        elif name in self.quantities:
            term = self.quantities[name]()
        else:
            raise not_measured(name, self.quantities)
        return to_sympy(term_tree(Point().simplified(term)))


def constants(**values: int | fmpq | Term) -> dict[str, Callable[[], Term]]:
    return {name: partial(terms.as_term, value) for name, value in values.items()}


def listed(values: Sequence[object]) -> str:
    return f"({', '.join(map(str, values))})"


def learner_model(
    description: str,
    probabilities: Sequence[fmpq],
    n: int,
    bound: fmpq,
    hypotheses: Sequence[Sequence[fmpq]],
    choose: Callable[[Counts], int],
) -> Model:
    """A hypothesis is its cost at each example. `choose` picks one for a sample."""

    def learn(sample: Counts) -> Outcome:
        costs = hypotheses[choose(sample)]
        return Outcome(costs, [costs])

    stability = Stability(probabilities, learn, all_cases(probabilities, n))

    def excess(weights_for: Callable[[Counts], Sequence[fmpq]]) -> Term:
        def over_best(sample: Counts) -> fmpq:
            risks = [average(weights_for(sample), costs) for costs in hypotheses]
            return risks[choose(sample)] - min(risks)

        return terms.num(average(stability.law.values(), map(over_best, stability.law)))

    quantities = {name: getattr(stability, name) for name in OF_ANY_LEARNER} | constants(n=n, B=bound)
    quantities["epsilon_erm"] = partial(excess, lambda sample: [fmpq(count, n) for count in sample])
    quantities["epsilon_cons"] = partial(excess, lambda _: probabilities)
    return Model(description, quantities, stability.tail)


def table_learner(
    probabilities: Sequence[fmpq],
    n: int,
    bound: fmpq,
    hypotheses: Sequence[Sequence[fmpq]],
    choices: Sequence[int],
) -> Model:
    """`choices` names a hypothesis for each sample, in the order of `multisets`."""
    table = dict(zip(multisets(n, len(probabilities)), choices, strict=True))
    samples = (
        "{" + ", ".join(f"z{j + 1}" for j, count in enumerate(s) for _ in range(count)) + "}" for s in table
    )
    description = (
        f"Examples {listed([f'z{j + 1}' for j in range(len(probabilities))])} with probabilities "
        f"{listed(probabilities)}; n = {n}, B = {bound}. "
        f"Costs: {', '.join(f'h{i + 1} = {listed(costs)}' for i, costs in enumerate(hypotheses))}. "
        f"Learner: {', '.join(f'{sample} -> h{i + 1}' for sample, i in zip(samples, choices, strict=True))}."
    )
    return learner_model(description, probabilities, n, bound, hypotheses, table.__getitem__)


def largest_cost(rounds: int, gamma: fmpq) -> Term:
    return terms.num((1 - gamma) / gamma) ** terms.num(rounds, 2)


def adaboost_stability(
    distribution: Mapping[Example, fmpq],
    n: int,
    rounds: int,
    gamma: fmpq,
    case: Case | None = None,
    base: Callable[[Sequence[Example], Counts], BaseLearner] = loop.stump_learner,
) -> Stability:
    examples, probabilities = list(distribution), list(distribution.values())
    labels = [y for _, y in examples]

    def learn(sample: Counts) -> Outcome:
        history = loop.boost(labels, loop.shares(sample), base(examples, sample), rounds, gamma)
        return outcome(labels, list(history))

    return Stability(probabilities, learn, [case] if case else all_cases(probabilities, n), gamma)


def adaboost_model(
    distribution: Mapping[Example, fmpq], n: int, rounds: int, gamma: fmpq, case: Case | None = None
) -> Model:
    """With `case`, the quantities are those of that one sample and replacement."""
    stability = adaboost_stability(distribution, n, rounds, gamma, case)
    quantities = {name: getattr(stability, name) for name in (*OF_ANY_LEARNER, *OF_BOOSTING, "outside_band")}
    quantities |= constants(n=n, T=rounds, gamma=gamma, B=largest_cost(rounds, gamma))
    settings = f"n = {n}, T = {rounds}, gamma = {gamma}"
    description = f"AdaBoost with stumps; {settings}. {described(distribution)}."
    return Model(description, quantities, stability.tail)


def outcome(labels: Sequence[int], history: Sequence[loop.Round]) -> Outcome:
    """The costs exp(-y*H(x)): one square root, times the odds of the rounds that err."""
    mistakes = [
        [fmpq(int(h != y)) for h, y in zip(step.predictions, labels, strict=True)] for step in history
    ]
    all_odds = [step.odds for step in history]
    return Outcome(
        costs=[prod(compress(all_odds, wrong), start=fmpq(1)) for wrong in zip(*mistakes, strict=True)],
        unit=terms.num(1 / prod(all_odds)) ** terms.HALF,
        round_costs=mistakes,
        errors=[step.error for step in history],
    )
