"""A run whose options have been checked, so that bad ones are refused before any work is done."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from boundkit.compression.scheme import Scheme, Trials
from boundkit.data.arrays import SIGNS, Floats
from boundkit.data.distributions import Distribution, Mixture, Population
from boundkit.data.learners import Learner
from boundkit.data.parameters import MAX_ROUNDS, error_floor, probability, whole
from boundkit.errors import BoundkitError
from boundkit.logic import terms
from boundkit.runs.execution import Workers, observations
from boundkit.simulation import enumeration, estimators
from boundkit.simulation.estimators import Found
from boundkit.simulation.experiment import Experiment
from boundkit.simulation.measurements import LEVEL, Kind, Measurements, Sampling, to_float
from boundkit.simulation.models.families import Model, adaboost_model, largest_cost
from boundkit.simulation.quantities import OF_A_BOOSTED_RUN, OF_A_RUN
from boundkit.simulation.refits import BoostedLearner, BoostedStumps, PlainLearner, Refitting

MAX_N = 2_000_000
MAX_SAMPLES = 100_000_000
MAX_REPLACEMENTS = 100_000
MAX_VALUES = 20_000_000  # Features in one sample, and rounds in its refits.
_MAX_COST = 1e100
_ROWS_AT_ONCE = 256

Progress = Callable[[int, int], None]


def listener(progress: Progress | None) -> Progress:
    if progress is not None and not callable(progress):
        raise BoundkitError(
            f"progress must be a function of the samples done and their total; got {progress!r}."
        )
    return progress or (lambda done, total: None)


@dataclass(frozen=True)
class Plan:
    """`blank` is the result without its estimates. `measure` takes the workers, and is told of progress."""

    blank: Measurements
    problem: Distribution | Scheme
    learner: Learner | None
    measure: Callable[[Workers, Progress], Found]
    names: tuple[str, ...]

    @property
    def steps(self) -> int:
        return self.blank.sampling.samples if self.blank.sampling else 1

    def run(self, pool: Workers, progress: Progress | None) -> Measurements:
        tell = listener(progress)
        estimates, tail = self.measure(pool, tell)
        if self.blank.exact:
            tell(1, 1)
        return replace(self.blank, estimates={name: estimates[name] for name in self.names}, tail_at=tail)


def _sampled(
    experiment: Experiment,
    sampling: Sampling,
    estimate: Callable[[Iterable[Floats]], Found],
    pool: Workers,
    progress: Progress,
) -> Found:
    def gathered(tables: Iterable[Floats]) -> Iterator[Floats]:
        """Tallying a few rows takes as long as tallying many, and holds the workers up meanwhile."""
        done, waiting = 0, []
        progress(done, sampling.samples)
        for table in tables:
            waiting.append(table)
            progress(done := done + len(table), sampling.samples)
            if done == sampling.samples or len(waiting) * len(table) >= _ROWS_AT_ONCE:
                yield np.concatenate(waiting)
                waiting.clear()

    with closing(observations(experiment, sampling, pool)) as tables:
        return estimate(gathered(tables))


def _refuse(subject: str, **options: object) -> None:
    for name in (name for name, value in options.items() if value is not None):
        raise BoundkitError(f"{name} has no meaning for {subject}. Leave it out.")


def _require_room(count: int, what: str, remedy: str) -> None:
    if count > MAX_VALUES:
        raise BoundkitError(f"{what} is {count:,}, and the limit is {MAX_VALUES:,}. {remedy}.")


def plan(
    problem: Distribution | Scheme,
    *,
    n: object,
    T: object = None,
    gamma: object = None,
    base: object = None,
    learner: object = None,
    delta: object = None,
    exact: bool = False,
    samples: object = None,
    replacements: object = None,
    seed: object = 0,
    level: object = LEVEL,
) -> Plan:
    if not isinstance(problem, Population | Mixture | Scheme):
        raise BoundkitError(
            "The problem must come from boundkit.problems or boundkit.schemes, as problems.finite(X, y) does."
        )
    size, is_users = whole(n, "n", MAX_N), base is not None or learner is not None
    is_slow = is_users or (isinstance(problem, Scheme) and problem.is_slow)
    sampling = Sampling(
        whole((200 if is_slow else 2_000) if samples is None else samples, "samples", MAX_SAMPLES),
        whole(
            (16 if is_slow else 256) if replacements is None else replacements,
            "replacements",
            MAX_REPLACEMENTS,
        ),
        whole(seed, "seed", 2**64, least=0),
        float(probability(level, "level", is_open=True)),
    )
    if isinstance(problem, Scheme):
        unused = {"T": T, "gamma": gamma, "base": base, "learner": learner, "replacements": replacements}
        _refuse("a compression scheme", exact=exact or None, **unused)
        return _of_scheme(problem, size, delta, replace(sampling, replacements=None))
    _refuse("a learner's stability", delta=delta)
    if is_users and isinstance(problem, Mixture) and not exact:
        problem = problem.population()
    assert sampling.replacements
    _require_room(
        (size + sampling.replacements) * problem.width, "(n + replacements) times the features", "Lower n"
    )
    if learner is not None:
        _refuse("a learner that is not boosted (to boost it, give it as base)", T=T, gamma=gamma, base=base)
        return _of_learner(problem, size, learner, None if exact else sampling)
    if T is None:
        raise BoundkitError("Give T, the number of rounds of AdaBoost, or a learner to measure.")
    return _of_adaboost(
        problem, size, T, "1/10" if gamma is None else gamma, base, None if exact else sampling
    )


def _learner(source: object, problem: Distribution) -> Learner:
    return Learner.of(source, problem.classes if isinstance(problem, Population) else SIGNS)


def _enumerated(build: Callable[[], Model], names: tuple[str, ...]) -> Callable[[Workers, Progress], Found]:
    return lambda *_: enumeration.exactly(build(), names)


def _refitted(experiment: Refitting, sampling: Sampling, span: float) -> Callable[[Workers, Progress], Found]:
    estimate = partial(estimators.of_stability, experiment=experiment, sampling=sampling, span=span)
    return partial(_sampled, experiment, sampling, estimate)


def _of_learner(problem: Distribution, n: int, source: object, sampling: Sampling | None) -> Plan:
    learner = _learner(source, problem)
    blank = Measurements(
        Kind.LEARNER, problem.name, learner.name, {"n": terms.num(n), "B": terms.ONE}, sampling
    )
    if sampling and sampling.replacements:
        measure = _refitted(PlainLearner(problem, n, sampling.replacements, learner=learner), sampling, 1)
    else:
        distribution = enumeration.small_distribution(problem, n, 1)
        measure = _enumerated(partial(enumeration.classifier_model, distribution, n, learner), OF_A_RUN)
    return Plan(blank, problem, learner, measure, OF_A_RUN)


def _of_adaboost(
    problem: Distribution, n: int, T: object, gamma: object, base: object, sampling: Sampling | None
) -> Plan:
    rounds, floor = whole(T, "T", MAX_ROUNDS), error_floor(gamma)
    parameters = {"n": terms.num(n), "T": terms.num(rounds), "gamma": terms.num(floor)}
    parameters["B"] = largest_cost(rounds, floor)
    if (bound := to_float(parameters["B"])) > _MAX_COST:
        raise BoundkitError(
            f"With T = {T} and gamma = {gamma}, costs can exceed {_MAX_COST:g}. Lower T or raise gamma."
        )
    learner = None if base is None else _learner(base, problem)
    name = f"AdaBoost with {learner.name if learner else 'stumps'}"
    if sampling and sampling.replacements:
        _require_room(rounds * sampling.replacements, "T times replacements", "Lower one of them")
        settings = (problem, n, sampling.replacements, rounds, float(floor))
        experiment = BoostedLearner(*settings, learner=learner) if learner else BoostedStumps(*settings)
        measure = _refitted(experiment, sampling, bound - 1 / bound)
    else:
        build = partial(adaboost_model, enumeration.small_distribution(problem, n, rounds), n, rounds, floor)
        measure = _enumerated(
            partial(build, base=learner.on_examples) if learner else build, OF_A_BOOSTED_RUN
        )
    blank = Measurements(Kind.ADABOOST, problem.name, name, parameters, sampling)
    return Plan(blank, problem, learner, measure, OF_A_BOOSTED_RUN)


def _of_scheme(scheme: Scheme, n: int, delta: object, sampling: Sampling) -> Plan:
    chance = probability("1/20" if delta is None else delta, "delta", is_open=True)
    _require_room(n * scheme.width, "n times the features", "Lower n")
    parameters = {
        name: terms.as_term(value)
        for name, value in {"n": n, "delta": chance, **scheme.parameters(n)}.items()
    }
    epsilons = scheme.epsilons(parameters)
    met = {number: epsilon for number, epsilon in epsilons.items() if epsilon is not None}
    estimate = partial(estimators.of_compression, epsilons=met, delta=float(chance), sampling=sampling)
    blank = Measurements(Kind.COMPRESSION, scheme.target, scheme.name, parameters, sampling, epsilons)
    names = ("risk", "risk_quantile", *(f"failure_{number}" for number in met), "inconsistent")
    return Plan(blank, scheme, None, partial(_sampled, Trials(scheme, n), sampling, estimate), names)
