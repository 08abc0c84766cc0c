"""Measured quantities, with their intervals, against the bounds on them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter, ScalarFormatter

from boundkit.errors import BoundkitError, suggestion
from boundkit.report.pages.quantities import quantity_latex
from boundkit.report.plots.canvas import (
    INK,
    RED,
    VARIANT_STYLES,
    as_text,
    captioned,
    label,
    line_styles,
    own_style,
    panels,
    shortened,
)
from boundkit.report.simulations import fixed_names, heading, setting, subject
from boundkit.simulation.comparison import compare, compare_tail
from boundkit.simulation.measurements import Estimate, Kind, Measurements
from boundkit.simulation.standings import Row, Standing

if TYPE_CHECKING:
    from boundkit.runs.sweep import Sweep

_THRESHOLDS = 24
_MARKERS = {"printed": "v", "corrected": "s", "sharp": "^"}


def _reach(estimates: Sequence[Estimate]) -> list[list[float]]:
    return [[max(0, e.value - e.low) for e in estimates], [max(0, e.high - e.value) for e in estimates]]


def _draw_bounds(ax: Axes, x: Sequence[float], rows: Sequence[Sequence[Row]], marker: str) -> None:
    """`rows` has, for each x, the rows of one quantity."""
    others = line_styles()
    drawn: dict[bytes, Line2D] = {}
    results = list(dict.fromkeys(row.result for at in rows for row in at))
    for result, variant in dict.fromkeys((row.result, v) for at in rows for row in at for v in row.bounds):
        held = [next((row.bounds[variant] for row in at if row.result == result), None) for at in rows]
        value, low, high = np.array([(h.value, h.low, h.high) if h else (None,) * 3 for h in held], float).T
        if np.isnan(value).all():
            continue
        is_alone = len(results) == 1 and variant in VARIANT_STYLES
        colour, dash = VARIANT_STYLES[variant] if is_alone else next(others)
        name = shortened(result, 40)
        if variant in VARIANT_STYLES:
            name = f"{name}, {variant}" if len(results) > 1 else variant
        if same := drawn.get(value.tobytes()):
            same.set_label(f"{same.get_label()} = {name}")
            continue
        (drawn[value.tobytes()],) = ax.plot(
            x, value, ls=dash, marker=marker, color=colour, lw=1.3, label=name
        )
        ax.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
        if broken := [place for place, h in enumerate(held) if h and h.standing is Standing.VIOLATED]:
            ax.plot(np.take(x, broken), value[broken], "x", color=RED, label=f"{name}: violated")


def _main_rows(m: Measurements, quantity: str) -> list[Row]:
    """Of results that each come in several variants, only the first, or the lines could not be told apart."""
    found = [row for row in compare(m) if row.quantity == quantity]
    return found[:1] if found and len(found[0].bounds) > 1 and not m.against else found


def _values(m: Measurements, varied: Sequence[str] = ()) -> str:
    return ", ".join(filter(None, [setting(m, fixed_names(m, varied)), str(m.against or "")]))


def draw_trend(ax: Axes, runs: Sequence[Measurements], along: str, quantity: str) -> None:
    if all(along in m for m in runs):
        runs = sorted(runs, key=lambda m: m[along].value)
        x = [m[along].value for m in runs]
    else:  # A learner's parameter that is no number.
        x = list(map(float, range(len(runs))))
        ax.set_xticks(x, [shortened(m.shown(along), 16) for m in runs])
    estimates, rows = [m[quantity] for m in runs], [_main_rows(m, quantity) for m in runs]
    _draw_bounds(ax, x, rows, ".")
    values = [estimate.value for estimate in estimates]
    ax.errorbar(x, values, _reach(estimates), fmt="o", ms=3.5, capsize=2, color=INK, label=heading(runs[0]))
    if x[-1] >= 10 * x[0] > 0:
        ax.set_xscale("log")
    if along in ("n", "T") and len(x) <= 8:
        ax.set_xticks(x)
        ax.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    if min(values) > 0 and ax.dataLim.ymax > 10 * min(values):
        ax.set_yscale("log")
    results = " and ".join(dict.fromkeys(row.result for at in rows for row in at))
    symbol = f"${quantity_latex(quantity)}$"
    title = f"{symbol} against {shortened(results, 44)}" if results else symbol
    across = as_text(along) if along in runs[0].settings else f"${quantity_latex(along)}$"
    label(ax, captioned(title, _values(runs[0], [along])), across, symbol)


def draw_tail(ax: Axes, m: Measurements) -> None:
    quantity = "risk" if m.kind is Kind.COMPRESSION else "gap"
    title = r"P(risk $\geq t$)" if quantity == "risk" else r"P($|R - R_S| \geq t$)"
    reach = 5 * m[quantity].value or 1
    thresholds = [f"{reach * step / _THRESHOLDS:.3g}" for step in range(1, _THRESHOLDS + 1)]
    x, tails = list(map(float, thresholds)), [m.tail(t) for t in thresholds]
    if m.exact and m.kind is not Kind.COMPRESSION and not m.against:
        rows = [compare_tail(m, t)[:1] for t in thresholds]
        _draw_bounds(ax, x, rows, "")
        title += f" against {rows[0][0].result}"
    ax.plot(x, [tail.value for tail in tails], ".-", color=INK, linewidth=1, label=heading(m))
    ax.fill_between(
        x, [tail.low for tail in tails], [tail.high for tail in tails], color=INK, alpha=0.12, lw=0
    )
    ax.set_ylim(bottom=0)
    label(ax, captioned(title, _values(m)), "$t$", "probability")


def draw_rows(ax: Axes, m: Measurements) -> None:
    """One line to a result: what was measured, and to its right each bound that holds."""
    rows = [row for row in compare(m) if any(held.value is not None for held in row.bounds.values())]
    places, estimates = np.arange(len(rows)), [row.measured for row in rows]
    values = [estimate.value for estimate in estimates]
    ax.errorbar(values, places, xerr=_reach(estimates), fmt="o", ms=4, capsize=2, color=INK, label=heading(m))
    for variant in dict.fromkeys(variant for row in rows for variant in row.bounds):
        bounds = np.array(
            [row.bounds[variant].value if variant in row.bounds else None for row in rows], float
        )
        colour, _ = VARIANT_STYLES.get(variant, VARIANT_STYLES["corrected"])
        ax.plot(bounds, places, _MARKERS.get(variant, "s"), color=colour, mfc="none", label=variant)
    if ax.dataLim.xmax > 0:
        ax.set_xscale("log")
        for place in places[np.equal(values, 0)]:
            ax.text(0.01, float(place), "0", transform=ax.get_yaxis_transform(), va="center", weight="bold")
    ax.set_yticks(
        places, [f"{shortened(row.result, 28)}\n${quantity_latex(row.quantity)}$" for row in rows], fontsize=8
    )
    ax.set_ylim(len(rows) - 0.5, -1.5)
    label(ax, captioned(shortened(m.problem, 44), _values(m)), "value", legend=False)
    ax.legend(fontsize=8, ncols=2, loc="upper left", frameon=False, columnspacing=1, handletextpad=0.3)


@own_style()
def plot_measurements(m: Measurements) -> Figure:
    drawers = [draw_rows, draw_tail] if m.tail_at else [draw_rows]
    figure, axes = panels(len(drawers))
    for draw, ax in zip(drawers, axes, strict=True):
        draw(ax, m)
    figure.suptitle(shortened(subject(m), 60 * len(axes)), fontsize=10)
    return figure


def headline_quantities(m: Measurements) -> list[str]:
    """Those that a result bounds, apart from tails and rates of failure."""
    return list(
        dict.fromkeys(row.quantity for row in compare(m) if not row.quantity.startswith(("tail", "fail")))
    )


def slice_along(runs: Sequence[Measurements], varied: Sequence[str], along: str) -> list[Measurements]:
    """The runs in which every other varied parameter is as in the last run."""
    return [m for m in runs if all(m.shown(name) == runs[-1].shown(name) for name in varied if name != along)]


@own_style()
def plot_sweep(sweep: "Sweep", quantity: str | None = None, *, along: str | None = None) -> Figure:
    varied = list(sweep.varied) or ["n"]
    if (along := along or varied[0]) not in varied:
        raise BoundkitError(
            f"The sweep does not vary {along}.{suggestion(along, varied)} Use: {', '.join(varied)}."
        )
    runs = slice_along(sweep, varied, along)
    quantities = [quantity] if quantity else headline_quantities(runs[0])
    figure, axes = panels(len(quantities))
    for ax, name in zip(axes, quantities, strict=True):
        draw_trend(ax, runs, along, name)
    figure.suptitle(shortened(f"{subject(runs[0])}; {runs[0].problem}", 60 * len(axes)), fontsize=10)
    return figure
