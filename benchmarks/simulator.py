"""The simulator against other libraries' boosted stumps, as Markdown tables. Needs the `bench` extra.

Peers fit each sample from scratch, on one thread and through their fastest interface. boundkit's refits
share all rows but one. Each time is the median of turns in which all take part: CPU time, or for two cores
and new processes the time on the clock. Peak memory is read as Linux gives it.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import cycle
from statistics import median
from typing import Any

import cv2
import lightgbm
import numpy as np
import xgboost
from sklearn.ensemble import AdaBoostClassifier

import boundkit as bk
from boundkit.boosting.stumps import lanes

SIZES = [(20, 1, 5), (200, 5, 20), (2_000, 10, 50), (100_000, 20, 100)]
SIMULATED = [(50, 1, 1), (50, 5, 10), (200, 5, 20), (1_000, 10, 20), (5_000, 5, 1), (5_000, 10, 50)]
REFITS = 256
TURN_SECONDS, TURNS = 0.04, 9
Job = Callable[[], object]


def opencv(X: Any, y: Any, T: int) -> None:
    model = cv2.ml.Boost.create()
    model.setBoostType(cv2.ml.BOOST_DISCRETE)
    model.setWeakCount(T)
    model.setMaxDepth(1)
    model.setMinSampleCount(1)
    model.setWeightTrimRate(0)
    model.setUseSurrogates(False)
    model.train(X, cv2.ml.ROW_SAMPLE, y)


def light(X: Any, y: Any, T: int) -> None:
    options = {"objective": "binary", "num_leaves": 2, "min_data_in_leaf": 1, "num_threads": 1, "verbose": -1}
    lightgbm.train(options | {"learning_rate": 1}, lightgbm.Dataset(X, y > 0), T)


def extreme(X: Any, y: Any, T: int) -> None:
    options = {"objective": "binary:logistic", "max_depth": 1, "eta": 1, "nthread": 1}
    xgboost.train(options, xgboost.DMatrix(X, y > 0, nthread=1), T)


def scikit(X: Any, y: Any, T: int) -> None:
    AdaBoostClassifier(n_estimators=T).fit(X, y)


PEERS = {"OpenCV": opencv, "LightGBM": light, "XGBoost": extreme, "scikit-learn": scikit}


def seconds(jobs: dict[str, Job], clock: Callable[[], float] = time.process_time) -> dict[str, float]:
    """A job that takes seconds is run less often."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(TURNS):
        for name, job in jobs.items():
            if sum(times[name]) < 15:
                start, calls = clock(), 0
                while not calls or clock() - start < TURN_SECONDS:
                    for _ in range(1 + calls):
                        job()
                    calls += 1 + calls
                times[name].append((clock() - start) / calls)
    return {name: median(each) for name, each in times.items()}


def on_samples(fit: Callable[..., object], n: int, d: int, T: int, kinds: tuple[type, type]) -> Job:
    """Each call gets another sample than the last, as a refit would."""
    X, y = bk.problems.gaussian(d).draw(np.random.default_rng(1), 1 + min(50, 100_000 // n), n)
    samples = cycle(zip(X.astype(kinds[0]), y.astype(kinds[1]), strict=True))
    return lambda: fit(*next(samples), T=T)


def peers(n: int, d: int, T: int, names: Iterable[str] = PEERS) -> dict[str, Job]:
    return {name: on_samples(PEERS[name], n, d, T, (np.float32, np.int32)) for name in names}


def shown(time_: float) -> str:
    scale, unit = next(
        pair for pair in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")) if time_ >= pair[0]
    )
    return f"{time_ / scale:.3g} {unit}"


def table(title: str, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def refit_row(n: int, d: int, T: int) -> list[object]:
    samples = 1 + 8_000 // (n * d * T + 100)
    X, y = bk.problems.gaussian(d).draw(np.random.default_rng(0), samples, n - 1 + REFITS)
    ours = {
        "refit": partial(lanes.fit, X.transpose(0, 2, 1).copy(), y, n - 1, T, 0.1),
        "single": on_samples(bk.adaboost, n, d, T, (np.float64, np.int64)),
    }
    times = seconds(ours | peers(n, d, T))
    refit, best = times["refit"] / samples / REFITS, min(times[name] for name in PEERS)
    theirs = (shown(times[name]) for name in PEERS)
    return [
        (n, d, T),
        *theirs,
        shown(refit),
        f"{best / refit:.0f}×",
        shown(times["single"]),
        f"{best / times['single']:.2g}×",
    ]


def simulation_row(n: int, d: int, T: int) -> list[object]:
    samples = int(np.clip(2e6 // (n * d * T), 10, 500))
    problems = {"gaussian": bk.problems.gaussian(d), "rows": bk.problems.halfspace(d, population=50_000)}
    ours = {name: partial(bk.simulate, each, n=n, T=T, samples=samples) for name, each in problems.items()}
    times = seconds(ours | peers(n, d, T, ["OpenCV", "LightGBM", "XGBoost"]))
    refits = [times.pop(name) / samples / REFITS for name in problems]
    name = min(times, key=times.__getitem__)
    cells = (f"{shown(refit)}, {times[name] / refit:.0f}×" for refit in refits)
    return [(n, d, T), samples, f"{shown(times[name])} ({name})", *cells]


def cores_row(n: int, d: int, T: int, samples: int) -> list[object]:
    run = partial(bk.simulate, bk.problems.gaussian(d), n=n, T=T, samples=samples)
    one, two = seconds({f"{jobs}": partial(run, jobs=jobs) for jobs in (1, 2)}, time.perf_counter).values()
    return [(n, d, T), f"{samples:,}", shown(one), shown(two), f"{one / two:.2f}×"]


def process_row(title: str, samples: int, cache: str) -> list[object]:
    code = (
        "import boundkit as bk; "
        f"bk.simulate(bk.problems.gaussian(), n=50, T=3, samples={samples}, replacements=15); "
        "print(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1])"
    )
    start = time.perf_counter()
    kilobytes = int(
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"NUMBA_CACHE_DIR": cache})
    )
    return [title, f"{samples:,}", shown(time.perf_counter() - start), f"{kilobytes / 1024:.0f} MB"]


def main() -> None:
    cv2.setNumThreads(1)
    bk.simulate(bk.problems.gaussian(), n=9, T=1)  # Compiles, if need be.
    ratio = "fastest peer / that"
    header = ["(n, d, T)", *PEERS, "boundkit, a refit", ratio, "boundkit, a single fit", ratio]
    table("One fit", header, (refit_row(*size) for size in SIZES))
    header = ["(n, d, T)", "samples", "fastest peer", "`gaussian`", "a population of 50,000 rows"]
    table("One refit through `simulate`", header, (simulation_row(*size) for size in SIMULATED))
    runs = [(50, 5, 10, 4_000), (200, 5, 20, 800), (2_000, 10, 50, 40)]
    table(
        "Two cores", ["(n, d, T)", "samples", "jobs=1", "jobs=2", "ratio"], (cores_row(*run) for run in runs)
    )
    with tempfile.TemporaryDirectory() as cache:
        starts = [("first, compiling", 10_000), ("later", 10_000), ("later", 1_000_000)]
        table(
            "A new process",
            ["run", "samples", "time", "peak memory"],
            (process_row(*each, cache) for each in starts),
        )


if __name__ == "__main__":
    main()
