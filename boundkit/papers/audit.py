"""The main job: what holds in the two sources, and how their bounds compare with simulated runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from boundkit import worker
from boundkit.compression import schemes
from boundkit.data import problems
from boundkit.papers.derivation import Place
from boundkit.papers.results import Home, Result, results_of
from boundkit.papers.verification import Report, verify
from boundkit.runs.simulate import simulate
from boundkit.showing import Reported
from boundkit.simulation.measurements import Measurements
from boundkit.simulation.standings import Row, Standing

Progress = Callable[[str, int, int], None]

_STEP_SECONDS = 120  # Far more than a step takes, so that a busy machine gives the same audit.


@dataclass(frozen=True)
class Run:
    title: str
    measurements: Measurements
    rows: list[Row]


@dataclass(frozen=True)
class Audit(Reported):
    report: Report
    results: tuple[Result, ...]
    runs: tuple[Run, ...]

    @property
    def exit_code(self) -> int:
        """The printed bounds may fail in a run; those that boundkit stands behind may not."""
        ours = (
            held for run in self.runs for row in run.rows for v, held in row.bounds.items() if v != "printed"
        )
        return 1 if any(held.standing is Standing.VIOLATED for held in ours) else self.report.exit_code

    def to_json(self) -> dict[str, Any]:
        runs = [{"title": run.title, **run.measurements.to_json()} for run in self.runs]
        results = [result.to_json() for result in self.results]
        return self.report.to_json() | {"ok": not self.exit_code, "results": results, "simulations": runs}


def bundled_proofs() -> Path:
    """Inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "proofs" if (package / "proofs").is_dir() else package.parent / "proofs"


def _numbered_result(place: Place) -> Home:
    """A second-level section of the proofs. It and its source are named by their titles, up to a colon."""
    titles = tuple(title.partition(":")[0] for _, title in place.section[:2])
    return titles[0], titles


def results_in(report: Report) -> Iterator[Result]:
    return (replace(result, finding=result.audited) for result in results_of(report, _numbered_result))


def _runs(progress: Progress) -> Iterator[Run]:
    coin = problems.finite([0, 0], [1, -1])
    threshold = problems.finite([0, 0, 1, 1], [-1, 1, -1, 1], [9, 1, 1, 9])
    settings: dict[str, Callable[..., Measurements]] = {
        "fair coin": partial(simulate, coin, n=1, T=1, gamma="1/3", exact=True),
        "noisy threshold": partial(simulate, threshold, n=14, T=2, gamma="1/4", exact=True),
        "Gaussian": partial(
            simulate, problems.gaussian(), n=200, T=1, gamma="2/5", samples=20_000, replacements=63
        ),
        "rectangles": partial(simulate, schemes.rectangles(), n=200),
        "rays": partial(simulate, schemes.rays(), n=200),
        "resampling": partial(simulate, schemes.resampling(), n=20_000, delta="1/4", samples=22),
    }
    for done, (title, measure) in enumerate(settings.items()):
        progress("Simulating", done, len(settings))
        measurements = measure(jobs=worker.cores())
        yield Run(title, measurements, measurements.compare())


def audit(progress: Progress = lambda stage, done, total: None) -> Audit:
    report = verify(
        bundled_proofs(),
        timeout=_STEP_SECONDS,
        cache=False,
        progress=partial(progress, "Checking the proofs"),
    )
    results = tuple(results_in(report))
    # The sections below a result hold its parts, and are no results of their own.
    unclaimed = (each.name for each in results if all(step.task.keyword != "claim" for step in each.steps))
    return Audit(replace(report, unclaimed=tuple(unclaimed)), results, tuple(_runs(progress)))
