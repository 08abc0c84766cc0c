"""The main job: what holds in the two sources, and how their bounds compare with simulated runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from boundkit import worker
from boundkit.compression import schemes
from boundkit.data import problems
from boundkit.papers.derivation import Citation, Place, Task
from boundkit.papers.verification import Report, Step, verify
from boundkit.runs.simulate import simulate
from boundkit.showing import Reported
from boundkit.simulation.comparison import Row, Standing
from boundkit.simulation.measurements import Measurements
from boundkit.verdict import Status

Progress = Callable[[str, int, int], None]

_STEP_SECONDS = 120  # Far more than a step takes, so that a busy machine gives the same audit.


class Finding(StrEnum):
    HOLDS = "holds"
    FAULTY_STEP = "has a faulty step"
    FALSE_BY_WITNESS = "false, by a witness"
    FALSE_BY_CITATION = "false, by a cited argument"
    NOT_REPRODUCED = "not reproduced"


@dataclass(frozen=True)
class Result:
    """One numbered result: a second-level section of the proofs."""

    source: str
    name: str
    finding: Finding
    steps: tuple[Step, ...]
    citations: tuple[Citation, ...]

    @property
    def faults(self) -> list[Step]:
        return [step for step in self.steps if step.task.keyword == "refute" and step.ok]

    def count(self, status: Status) -> int:
        return sum(step.verdict.status is status for step in self.steps)

    def to_json(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "result": self.name,
            "status": self.finding,
            **{status: self.count(status) for status in (Status.PROVED, Status.SURVIVED)},
            "cited": len(self.citations),
            "faults": [{"title": step.task.place.section[-1][1], **step.to_json()} for step in self.faults],
        }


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


def _result_of(place: Place) -> tuple[str, ...]:
    """The names of the source and of the result: their titles, up to a colon."""
    return tuple(title.partition(":")[0] for _, title in place.section[:2])


def results_in(report: Report) -> Iterator[Result]:
    by_task = {step.task: step for step in report.steps}
    for key in dict.fromkeys(_result_of(step.task.place) for step in report.steps):
        steps = tuple(step for step in report.steps if _result_of(step.task.place) == key)
        own = [citation for citation in report.citations if _result_of(citation.place) == key]
        borrowed = [basis for step in steps for basis in step.rests_on if isinstance(basis, Citation)]
        disproofs = [disproof.reasons for disproof in report.disproofs if _result_of(disproof.place) == key]
        grounds = [
            [by_task[reason] for reason in reasons if isinstance(reason, Task)] for reasons in disproofs
        ]
        if not all(step.ok for step in (*steps, *(step for ground in grounds for step in ground))):
            finding = Finding.NOT_REPRODUCED
        elif any(
            len(g) == len(r) and not any(s.rests_on for s in g)
            for g, r in zip(grounds, disproofs, strict=True)
        ):
            finding = Finding.FALSE_BY_WITNESS
        elif disproofs:
            finding = Finding.FALSE_BY_CITATION
        else:
            finding = (
                Finding.FAULTY_STEP if any(step.task.keyword == "refute" for step in steps) else Finding.HOLDS
            )
        yield Result(key[0], key[-1], finding, steps, tuple(dict.fromkeys([*own, *borrowed])))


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
    return Audit(report, tuple(results_in(report)), tuple(_runs(progress)))
