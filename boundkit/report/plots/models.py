"""A run of AdaBoost, and the collapse of Lemma 2."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from boundkit.report.plots.canvas import BLUE, INK, RED, label, own_style, panels
from boundkit.simulation.models.collapse import MAX_N, Collapse, collapse

if TYPE_CHECKING:
    from boundkit.boosting.adaboost import Run

_SIZES = 10


@own_style()
def plot_run(run: "Run") -> Figure:
    figure, axes = panels(2)
    rounds = np.arange(1, len(run.errors) + 1)
    series = [
        ("Weighted error of each round", "error", run.errors),
        (r"Weight $\alpha$ of each round", r"$\alpha$", run.alphas),
    ]
    for ax, (title, name, values) in zip(axes, series, strict=True):
        ax.plot(rounds, values, ".-", color=BLUE)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        label(ax, title, "round", name, legend=False)
    axes[0].axhline(0.5, color=INK, linewidth=0.8, linestyle=":")
    return figure


@own_style()
def plot_collapse(found: Collapse) -> Figure:
    """Repeats the search at other sample sizes, with the same lambda."""
    figure, (ax,) = panels()
    edge = int(2 * found.lambda_)
    others = (
        n for n in range(max(1, edge - _SIZES // 2), edge + _SIZES // 2 + 1) if n <= MAX_N and n != found.n
    )
    searches = [found, *(collapse(n=n, lambda_=found.lambda_) for n in others)]
    sizes = np.linspace(min(s.n for s in searches), max(s.n for s in searches), 200)
    ax.plot(sizes, 2 * float(found.lambda_) / sizes, color=INK, linewidth=1, label=r"$2\lambda/n$")
    ax.axhline(1, color=INK, linewidth=0.8, linestyle=":", label="least change of a 0/1 cost")
    kinds = ((False, BLUE, "o", "some stable learner uses its sample"), (True, RED, "s", "all are constant"))
    for is_constant, colour, marker, words in kinds:
        if ns := [search.n for search in searches if search.constant is is_constant]:
            ax.plot(ns, [float(2 * found.lambda_ / n) for n in ns], marker, color=colour, label=words)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_ylim(bottom=0)
    label(
        ax, rf"Classifiers with $L_1$ stability $\lambda$ = {found.lambda_}", "$n$", "change of cost allowed"
    )
    return figure
