"""Stability, generalisation and risk, measured by sampling or by exact enumeration."""

from concurrent.futures import Executor

from boundkit.compression.scheme import Scheme
from boundkit.data.distributions import Distribution
from boundkit.runs.execution import workers
from boundkit.runs.plans import Progress, plan
from boundkit.simulation.measurements import LEVEL, Measurements


def simulate(
    problem: Distribution | Scheme,
    *,
    n: int,
    T: int | None = None,
    gamma: object = None,
    base: object = None,
    learner: object = None,
    delta: object = None,
    exact: bool = False,
    samples: int | None = None,
    replacements: int | None = None,
    seed: int = 0,
    level: object = LEVEL,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Measurements:
    """Measures one of these on samples of size n:

    - AdaBoost with T rounds of stumps or of `base`, its errors clipped to [gamma, 1 - gamma] (default 1/10);
    - a `learner`, in the 0/1 cost;
    - a compression scheme from `boundkit.schemes`, given as the problem, against `delta` (default 1/20).

    Each of `samples` samples is refitted with `replacements` new examples in place of one of its own.
    `exact` enumerates all samples instead. A seed gives one result for any `jobs`, `executor` or Dask
    `scheduler`. `progress` is called with the samples done and their total.
    """
    checked = plan(
        problem,
        n=n,
        T=T,
        gamma=gamma,
        base=base,
        learner=learner,
        delta=delta,
        exact=exact,
        samples=samples,
        replacements=replacements,
        seed=seed,
        level=level,
    )
    with workers(jobs, executor, scheduler) as pool:
        return checked.run(pool, progress)
