"""Runs an experiment's samples in threads, in processes or on a cluster, with one result for all of them.

Samples come in batches whose size depends on the experiment alone. Each batch has its own random numbers,
and batches are handed back in order.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import islice
from time import monotonic
from typing import Any

import numpy as np

from boundkit import worker
from boundkit.data.arrays import Floats
from boundkit.data.parameters import whole
from boundkit.errors import BoundkitError
from boundkit.simulation.experiment import Experiment, Stop
from boundkit.simulation.measurements import Sampling

_BATCHES_A_TASK = 100  # At most. Other processes get the experiment with each task.
_UNKNOWN_WORKERS = 16
_START_SECONDS = 0.5  # A shorter run would be over before processes had started.
_CONNECT_SECONDS, _TASK_SECONDS = 10, 1_000_000


@dataclass(frozen=True)
class Workers:
    """Without an executor, they are on this machine."""

    count: int
    executor: Executor | None = None


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise BoundkitError("A scheduler needs Dask. Install it with: pip install 'boundkit[dask]'") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BoundkitError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
        except TimeoutError:
            raise BoundkitError(
                f"The cluster has no workers. Start one with `dask worker {address}`."
            ) from None
        yield Workers(max(sum(client.nthreads().values()), 1), client.get_executor(pure=False))


@contextmanager
def workers(jobs: int | None, executor: Any, scheduler: str | None) -> Iterator[Workers]:
    """With an executor, `jobs` says how many workers it has to keep busy."""
    count = None if jobs is None else whole(jobs, "jobs", 4096)
    if scheduler is not None and executor is not None:
        raise BoundkitError("Give an executor or a scheduler, and not both.")
    if executor is not None and (
        isinstance(executor, type) or not callable(getattr(executor, "submit", None))
    ):
        raise BoundkitError(
            f"executor must be an instance of a concurrent.futures executor; got {executor!r}."
        )
    if scheduler is None:
        yield Workers(count or (1 if executor is None else _UNKNOWN_WORKERS), executor)
    else:
        with _cluster(str(scheduler)) as cluster:
            yield cluster


def observe_batches(experiment: Experiment, sampling: Sampling, numbers: range, stop: Stop) -> list[Floats]:
    size, seed = experiment.batch_size, sampling.seed
    return [
        experiment.observe(
            np.random.default_rng([number, seed]), min(size, sampling.samples - number * size), stop
        )
        for number in numbers
    ]


def _in_a_process(*arguments: object) -> list[Floats]:
    found: list[Floats] = worker.run(f"{__name__}:observe_batches", *arguments, seconds=_TASK_SECONDS)
    return found


def _submitted(executor: Executor, task: Callable[[], list[Floats]]) -> "Future[list[Floats]]":
    try:
        return executor.submit(task)
    except RuntimeError as error:
        raise BoundkitError(f"The executor takes no more work ({error}). Start a new one.") from error


def _result(future: "Future[list[Floats]]") -> list[Floats]:
    try:
        return future.result()
    except (BoundkitError, MemoryError):
        raise
    except Exception as error:
        is_lost = isinstance(error, BrokenExecutor | worker.StoppedError)
        if not (is_lost or type(error).__module__.startswith(("distributed", "concurrent"))):
            raise
        raise BoundkitError(
            f"The workers ended before the run did ({type(error).__name__}). See that they have the memory "
            "that it needs, and run it again."
        ) from error


def observations(experiment: Experiment, sampling: Sampling, pool: Workers) -> Generator[Floats, None, None]:
    """Close it to end the work early."""
    batches, stop = range(-(-sampling.samples // experiment.batch_size)), np.zeros(1, np.bool_)
    run: Callable[..., list[Floats]] = observe_batches
    is_here = pool.executor is None and not experiment.holds_the_lock
    if pool.executor is None and experiment.holds_the_lock:
        run, start_processes = _in_a_process, monotonic() + _START_SECONDS
        while batches and (pool.count == 1 or monotonic() < start_processes):
            yield from observe_batches(experiment, sampling, batches[:1], stop)
            batches = batches[1:]
    step = 1 if is_here else min(1 + len(batches) // (16 * pool.count), _BATCHES_A_TASK)
    tasks = (
        partial(run, experiment, sampling, batches[at : at + step], stop)
        for at in range(0, len(batches), step)
    )
    pending: deque[Future[list[Floats]]] = deque()
    with ExitStack() as stack:
        # Even one job gets a thread, so that Ctrl-C is heard while compiled code runs.
        executor = pool.executor or stack.enter_context(ThreadPoolExecutor(pool.count))
        try:
            while True:
                pending.extend(
                    _submitted(executor, task) for task in islice(tasks, 4 * pool.count - len(pending))
                )
                if not pending:
                    return
                yield from _result(pending[0])
                pending.popleft()
        finally:
            stop[0] = True
            for future in pending:
                future.cancel()
            if pending and run is _in_a_process:
                worker.interrupt()
