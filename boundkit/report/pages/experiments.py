"""The audit's chapter on simulations: its own runs, and small sweeps that only the report needs."""

from collections.abc import Iterator
from functools import partial

from boundkit import worker
from boundkit.compression import schemes
from boundkit.data import problems
from boundkit.papers.audit import Audit
from boundkit.report.pages.blocks import Block, Heading, Paragraph, Picture
from boundkit.report.pages.simulations import (
    STANDINGS,
    comparison,
    sampling,
    setting,
    tail_picture,
    trend_pictures,
)
from boundkit.report.plots.canvas import panel
from boundkit.report.plots.coin import draw_failing_region
from boundkit.report.plots.models import plot_collapse
from boundkit.runs.sweep import Sweep, sweep
from boundkit.simulation.measurements import Kind, Measurements
from boundkit.simulation.models.collapse import collapse

_REGION = (
    "With n = T = 1 and clipped errors, the exact validation stability exceeds the printed bound in the "
    "shaded region. The corrected bound holds throughout."
)
_COLLAPSE = (
    "Lemma 2. Each mark is a search through all classifiers on a small space. Once a replaced example may "
    "move a cost by less than 1, only constant ones are stable."
)


class Experiments:
    def __init__(self, audit: Audit) -> None:
        self._runs = audit.runs
        boosted = partial(
            sweep, problems.gaussian(), gamma="1/4", samples=1000, replacements=63, jobs=worker.cores()
        )
        self._sweeps: dict[str, Sweep] = {
            "AdaBoost as the sample grows": boosted(n=[50, 100, 200, 400, 800], T=2),
            "AdaBoost as the rounds grow": boosted(n=200, T=[1, 2, 3, 5, 8]),
            "Compression of rectangles": sweep(
                schemes.rectangles(), n=[30, 100, 300, 1000, 3000], delta="1/20"
            ),
        }

    def seeds(self) -> Iterator[tuple[str, str]]:
        yield from ((f"Run: {run.title}", sampling(run.measurements)) for run in self._runs)
        yield from ((title, sampling(runs[0])) for title, runs in self._sweeps.items())

    def _tails(self) -> Iterator[Measurements]:
        """The largest exact run of AdaBoost, and the largest sampled one."""
        boosted = [run.measurements for run in self._runs if run.measurements.kind is Kind.ADABOOST]
        for is_exact in (True, False):
            yield from sorted((m for m in boosted if m.exact is is_exact), key=lambda m: m["n"].value)[-1:]

    def chapter(self) -> Iterator[Block]:
        yield Heading(1, ["Simulations"], "simulations")
        yield Picture(panel(draw_failing_region), _REGION)
        yield Picture(plot_collapse(collapse(n=5, lambda_=2)), _COLLAPSE)
        yield Heading(2, ["Runs"])
        yield Paragraph([STANDINGS])
        for run in self._runs:
            yield from (Heading(3, [run.title]), setting(run.measurements), comparison([run.measurements]))
        yield Heading(2, ["Tails"])
        yield from map(tail_picture, self._tails())
        for title, runs in self._sweeps.items():
            yield from (Heading(2, [title]), setting(runs[0], runs.varied))
            yield from trend_pictures(runs, runs.varied)
