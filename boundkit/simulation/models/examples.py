"""The built-in models that derivations name. Each docstring is the model's description."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import permutations
from math import gcd

from flint import fmpq

from boundkit.boosting.loop import boost, shares
from boundkit.certified.point import Point
from boundkit.data.distributions import Example
from boundkit.data.parameters import error_floor, whole
from boundkit.errors import BoundkitError, suggestion
from boundkit.logic import terms
from boundkit.logic.props import ge
from boundkit.simulation.models.collapse import collapse
from boundkit.simulation.models.families import (
    Model,
    adaboost_model,
    constants,
    largest_cost,
    learner_model,
    outcome,
)
from boundkit.simulation.stability import Case, Counts, Outcome
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

_HALF = fmpq(1, 2)
_COIN: dict[Example, fmpq] = {((0.0,), 1): _HALF, ((0.0,), -1): _HALF}


def fair_coin(n: str, T: str, gamma: str) -> Model:
    """AdaBoost with clipped errors, on one value of x whose label is a fair coin"""
    return adaboost_model(_COIN, whole(n, "n", 500), whole(T, "T", 10), error_floor(gamma))


def coin_sample() -> Model:
    """labels (+, +, -) from a fair coin, one + replaced; stumps, T = 1, gamma = 1/3"""
    return adaboost_model(_COIN, 3, 1, fmpq(1, 3), Case(fmpq(1), sample=(2, 1), rest=(1, 1)))


def late_flip() -> Model:
    """(0, -), (0, +), (1, +) with the first replaced by (1, -), the only example drawn; stumps, T = 2"""
    distribution: dict[Example, fmpq] = {
        ((0.0,), -1): fmpq(0),
        ((0.0,), 1): fmpq(0),
        ((1.0,), 1): fmpq(0),
        ((1.0,), -1): fmpq(1),
    }
    return adaboost_model(
        distribution, 3, 2, fmpq(1, 4), Case(fmpq(1), sample=(1, 1, 1, 0), rest=(0, 1, 1, 0))
    )


def two_largest() -> Model:
    """x uniform on [0, 1], y = +1, n = 3, T = 1; predict +1 only at the sample's two largest points"""
    labels, gamma = (1, 1, 1, 1), fmpq(1, 3)

    def fit(sample: tuple[int, ...]) -> Outcome:
        hypothesis = tuple(1 if rank in sorted(sample)[1:] else -1 for rank in range(4))
        counts = [sample.count(rank) for rank in range(4)]
        return outcome(labels, list(boost(labels, shares(counts), lambda _: hypothesis, 1, None)))

    # Only the ranks of the three points and of the new one, u, matter, and all orders are equally likely.
    runs = [(fit((old, *rest)), fit((u, *rest)), u) for old, u, *rest in permutations(range(4))]
    changes = [old.unit * old.costs[u] - new.unit * new.costs[u] for old, new, u in runs]
    # beta_2 is the mean size of an average over u. No change is negative, so that is the mean change.
    assert all(Point().decide(ge(change)) for change in changes)
    quantities = constants(
        beta_2=terms.add(*changes) / len(runs),
        eta=sum(abs(old.round_costs[0][u] - new.round_costs[0][u]) for old, new, u in runs) / len(runs),
        zeta=sum(abs(old.errors[0] - new.errors[0]) for old, new, _ in runs) / len(runs),
        outside_band=fmpq(sum(not gamma <= old.errors[0] <= 1 - gamma for old, _, _ in runs), len(runs)),
    )
    return Model("", quantities | constants(n=3, T=1, gamma=gamma, B=largest_cost(1, gamma)))


def parity_learner(n: str) -> Model:
    """a fair coin; the majority label, but near a tie the parity of the share's numerator"""

    def choose(sample: Counts) -> int:
        above, below = (count // gcd(sample[0], sum(sample)) for count in (sample[0], sum(sample)))
        return above % 2 if (2 * above - below) ** 2 < below else int(2 * above < below)

    always = [[fmpq(0), fmpq(1)], [fmpq(1), fmpq(0)]]
    return learner_model("", [_HALF, _HALF], whole(n, "n", 5_000), fmpq(1), always, choose)


def outvoted() -> Model:
    """three examples, and five rounds that err on example 1, 2, 1, 3 and 1"""
    labels = (1, 1, 1)
    script = (tuple(-1 if example == wrong else 1 for example in range(3)) for wrong in (0, 1, 0, 2, 0))
    history = list(boost(labels, shares((1, 1, 1)), lambda _: next(script), 5, None))
    weighted = (terms.add(*(step.alpha * step.predictions[j] for step in history)) for j in range(3))
    quantities = constants(
        weighted_margin=-terms.maximum(*(-margin for margin in weighted)),
        simple_margin=min(sum(step.predictions[j] for step in history) for j in range(3)),
        error_max=max(step.error for step in history),
    )
    return Model("", quantities)


def stable_classifiers(n: str, lambda_: str) -> Model:
    """all classifiers with L1 stability lambda on samples of size n from a small space"""
    found = collapse(n=n, lambda_=lambda_)
    multiples = [multiple for multiple in found.boosted if multiple is not None] or [0]
    quantities = constants(
        n=found.n,
        nonconstant=int(not found.constant),
        stump_lambda=fmpq(*found.stump_lambda.as_integer_ratio()),
        mean_lambda=fmpq(*found.mean_lambda.as_integer_ratio()),
        mean_outputs=found.mean_outputs,
        multiple_min=min(multiples),
        multiple_max=max(multiples),
        later_rounds_vote=int(found.later_rounds_vote),
    )
    return Model("", quantities | constants(**{"lambda": fmpq(*found.lambda_.as_integer_ratio())}))


_BUILDERS: tuple[Callable[..., Model], ...] = (
    fair_coin,
    coin_sample,
    late_flip,
    two_largest,
    parity_learner,
    outvoted,
    stable_classifiers,
)
MODELS = {builder.__name__: builder for builder in _BUILDERS}


def parameters_of(name: str) -> list[str]:
    if name not in MODELS:
        raise BoundkitError(
            f"There is no model '{name}'.{suggestion(name, MODELS)} Use: {', '.join(MODELS)}."
        )
    return [parameter.rstrip("_") for parameter in inspect.signature(MODELS[name]).parameters]


def built_in(name: str, parameters: Mapping[str, Node]) -> Model:
    wanted = parameters_of(name)
    if set(wanted) != parameters.keys():
        usage = f"{name}({', '.join(f'{parameter}=...' for parameter in wanted)})" if wanted else name
        raise BoundkitError(f"Write this model as: model {usage}")
    return _build(name, tuple(to_text(parameters[parameter]) for parameter in wanted))


@lru_cache(maxsize=8)
def _build(name: str, values: tuple[str, ...]) -> Model:
    settings = ", ".join(map("=".join, zip(parameters_of(name), values, strict=True)))
    title = f"{name}({settings})" if settings else name
    return replace(MODELS[name](*values), description=f"{title}: {MODELS[name].__doc__}.")
